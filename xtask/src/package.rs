//! Makes what a release hands out.

use std::{env, fs, path::Path};

use anyhow::{Context, Result, ensure};

use crate::{
    notices,
    shell::{Run, command, root},
};

const VERSION: &str = env!("CARGO_PKG_VERSION");
/// What the command-line tool's archive takes from the repository.
const PAPERS: [&str; 6] = ["README.md", "CHANGELOG.md", "LICENSE-MIT", "LICENSE-APACHE", "docs", "www/samples"];
/// Each shell, and the name under which it looks for a program's completions.
const COMPLETIONS: [(&str, &str); 4] =
    [("bash", "fallscope.bash"), ("zsh", "_fallscope"), ("fish", "fallscope.fish"), ("powershell", "_fallscope.ps1")];

/// Fills `packages/` from the built page and from `cli`.
pub fn write(cli: &Path) -> Result<()> {
    let (dist, out) = (root().join("dist"), root().join("packages"));
    fs::create_dir_all(&out)?;
    let single_file = out.join(format!("fallscope-{VERSION}.html"));
    fs::copy(dist.join("fallscope.html"), &single_file)?;
    let site = out.join(format!("fallscope-{VERSION}-site.tar.gz"));
    command("tar").arg("-czf").arg(&site).arg("-C").arg(&dist).arg(".").run()?;

    let host = command("rustc").args(["--print", "host-tuple"]).read()?;
    let (name, scratch) = (format!("fallscope-{VERSION}-{host}"), tempfile::tempdir()?);
    gather(cli, &host, &scratch.path().join(&name))?;
    let archive = out.join(format!("{name}.tar.gz"));
    command("tar").arg("-czf").arg(&archive).arg("-C").arg(scratch.path()).arg(&name).run()?;
    try_out(&archive, &name).context("the archive does not work")?;

    [site, single_file, archive].iter().for_each(|file| println!("{}", file.display()));
    Ok(())
}

fn gather(cli: &Path, host: &str, folder: &Path) -> Result<()> {
    fs::create_dir_all(folder.join("completions"))?;
    fs::copy(cli, folder.join(cli.file_name().context("the program has a name")?))?;
    PAPERS.iter().try_for_each(|name| copy(&root().join(name), &folder.join(name)))?;
    for (shell, file) in COMPLETIONS {
        fs::write(folder.join("completions").join(file), command(cli).args(["completions", shell]).read()? + "\n")?;
    }
    Ok(fs::write(folder.join(notices::FILE), notices::text("fallscope", host)?)?)
}

fn copy(from: &Path, to: &Path) -> Result<()> {
    if from.is_file() {
        return fs::copy(from, to).map(drop).with_context(|| format!("copying {}", from.display()));
    }
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from).with_context(|| format!("listing {}", from.display()))? {
        let name = entry?.file_name();
        copy(&from.join(&name), &to.join(name))?;
    }
    Ok(())
}

/// Unpacks the archive away from the repository, and scores its samples there.
fn try_out(archive: &Path, name: &str) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    command("tar").arg("-xzf").arg(archive).arg("-C").arg(scratch.path()).run()?;
    let folder = scratch.path().join(name);
    let report = command(folder.join("fallscope"))
        .args(["eval", "www/samples/gmdcsa24", "--json"])
        .current_dir(folder)
        .read()?;
    let report: serde_json::Value = serde_json::from_str(&report)?;
    ensure!(report["fall_events"]["tp"].as_u64() > Some(0), "it finds no fall in the samples");
    Ok(())
}
