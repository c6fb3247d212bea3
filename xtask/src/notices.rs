//! The licences of the libraries that are compiled into a program, from their own files.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt::Write,
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use serde::Deserialize;

use crate::{
    shell::{Run, command, root},
    tools::WASM,
};

/// The file's name, in the site and in the archive.
pub const FILE: &str = "THIRD-PARTY-NOTICES.txt";

#[derive(Deserialize)]
struct Metadata {
    packages: Vec<Package>,
}

#[derive(Deserialize)]
struct Package {
    name: String,
    version: String,
    license: Option<String>,
    repository: Option<String>,
    /// `None` for our own.
    source: Option<String>,
    manifest_path: PathBuf,
}

/// `NOTICE.md`, then each library of `package` as it is built for `target`, then each distinct licence text once.
pub fn text(package: &str, target: &str) -> Result<String> {
    let tree = command("cargo")
        .args(["tree", "--locked", "--package", package, "--target", target])
        .args(["--edges", "normal,no-proc-macro", "--prefix", "none"])
        .read()?;
    let used: BTreeSet<_> = tree.lines().filter_map(|line| line.split(" (").next()).collect();
    let metadata =
        command("cargo").args(["metadata", "--locked", "--format-version=1", "--filter-platform", target]).read()?;
    let Metadata { packages } = serde_json::from_str(&metadata)?;

    let mut notices = fs::read_to_string(root().join("NOTICE.md"))? + "\n## Libraries\n\n";
    let mut users = BTreeMap::<String, Vec<String>>::new();
    for library in packages.iter().filter(|library| library.source.is_some()) {
        let name = format!("{} v{}", library.name, library.version);
        if used.contains(name.as_str()) {
            let licence = library.license.as_ref().with_context(|| format!("{name} states no licence"))?;
            writeln!(notices, "- {name}: {licence}. {}", library.repository.as_deref().unwrap_or_default())?;
            for text in licence_texts(library.manifest_path.parent().context("a manifest has a folder")?)? {
                users.entry(text).or_default().push(name.clone());
            }
        }
    }
    for (text, names) in users {
        write!(notices, "\n## Licence of {}\n\n{text}\n", names.join(", "))?;
    }
    Ok(notices)
}

/// Adds the page's notices to the site in `dist`, and to the end of its single file.
pub fn add_to_page(dist: &Path) -> Result<()> {
    let (notices, single_file) = (text("fallscope-page", WASM)?, dist.join("fallscope.html"));
    let (page, escaped) = (fs::read_to_string(&single_file)?, notices.replace('&', "&amp;").replace('<', "&lt;"));
    let (before, after) = page.rsplit_once("</body>").context("fallscope.html has no body")?;
    fs::write(single_file, format!("{before}<template id=\"notices\">\n{escaped}</template>\n</body>{after}"))?;
    Ok(fs::write(dist.join(FILE), notices)?)
}

fn licence_texts(folder: &Path) -> Result<BTreeSet<String>> {
    let mut texts = BTreeSet::new();
    for entry in fs::read_dir(folder)? {
        let (path, name) = entry.map(|entry| (entry.path(), entry.file_name().to_string_lossy().to_lowercase()))?;
        if path.is_file() && ["licen", "copying", "copyright", "notice"].iter().any(|start| name.starts_with(start)) {
            texts.insert(String::from_utf8_lossy(&fs::read(path)?).trim().replace("\r\n", "\n"));
        }
    }
    Ok(texts)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_pages_notices_have_its_libraries_and_not_the_trainers() {
        let notices = text("fallscope-page", WASM).unwrap();
        assert!(notices.contains("\n- leptos v") && notices.contains("Permission is hereby granted"));
        assert!(!notices.contains("- burn v") && !notices.contains("- fallscope-core"));
    }
}
