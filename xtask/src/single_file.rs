//! Folds Trunk's output into `fallscope.html`: the same page, which opens from `file://` and can reach no network.

use std::{fs, io::Write, path::Path};

use anyhow::{Context, Result, ensure};
use base64::{Engine, engine::general_purpose::STANDARD};
use flate2::{Compression, write::GzEncoder};
use sha2::{Digest, Sha256};

use crate::relaxed::{self, IS_SUPPORTED};

/// Starts the module, from whichever of the file's two gzipped copies the browser can run.
fn start() -> String {
    format!(
        r#"fetch(document.getElementById({IS_SUPPORTED} ? "relaxed-module" : "module").text)
.then((packed) => new Response(packed.body.pipeThrough(new DecompressionStream("gzip"))).arrayBuffer())
.then((module_or_path) => wasm_bindgen({{module_or_path}}))"#
    )
}

/// Reads the page in `dist` and writes `dist/fallscope.html`.
pub fn write(dist: &Path) -> Result<()> {
    let text = |name: &str| fs::read_to_string(dist.join(name)).with_context(|| format!("reading {name} in dist"));
    let (page, bindings) = (text("index.html")?, text("fallscope-page.js")?);
    ensure!(!bindings.contains("</script") && !bindings.contains("<!--"), "the bindings would end their script tag");

    let sheets = page.split('"').filter(|value| value.ends_with(".css"));
    let styles = sheets.map(|name| text(name.trim_start_matches(['.', '/']))).collect::<Result<String>>()?;
    let plain = fs::read(dist.join(relaxed::PLAIN)).context("reading the module in dist")?;
    let (module, relaxed, start) = (gzipped(&plain)?, gzipped(&relaxed::derive(&plain)?)?, start());
    let icon = data_url(&dist.join("icon.svg"), "image/svg+xml")?;
    let mut assets = String::new();
    for folder in ["samples", "weights"] {
        inline(dist, folder, &mut assets)?;
    }

    let policy = format!(
        "default-src 'none'; script-src 'wasm-unsafe-eval' {} {}; worker-src blob:; connect-src data:; style-src {}; \
         img-src data:; media-src blob:; base-uri 'none'; form-action 'none'",
        hash(&bindings),
        hash(&start),
        hash(&styles),
    );
    let file = format!(
        r#"<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>Fallscope</title>
<link rel="icon" href="{icon}">
<style>{styles}</style>
</head>
<body data-state="busy">
<script type="text/plain" id="module">{module}</script>
<script type="text/plain" id="relaxed-module">{relaxed}</script>
{assets}<script id="bindings">{bindings}</script>
<script>{start}</script>
</body>
</html>
"#
    );
    fs::write(dist.join("fallscope.html"), file).context("writing fallscope.html")
}

/// Appends an element for each file under `path`, with that path as its id, which is where the page looks first.
fn inline(dist: &Path, path: &str, html: &mut String) -> Result<()> {
    let place = dist.join(path);
    if place.is_file() {
        let url = data_url(&place, "application/octet-stream")?;
        *html += &format!("<script type=\"text/plain\" id=\"{path}\">{url}</script>\n");
        return Ok(());
    }
    let entries = fs::read_dir(&place).with_context(|| format!("listing {}", place.display()))?;
    let mut names = entries.map(|entry| Ok(entry?.file_name())).collect::<Result<Vec<_>>>()?;
    names.sort();
    names.iter().try_for_each(|name| inline(dist, &format!("{path}/{}", name.display()), html))
}

fn data_url(file: &Path, media_type: &str) -> Result<String> {
    let bytes = fs::read(file).with_context(|| format!("reading {}", file.display()))?;
    Ok(format!("data:{media_type};base64,{}", STANDARD.encode(bytes)))
}

fn gzipped(module: &[u8]) -> Result<String> {
    let mut packer = GzEncoder::new(Vec::new(), Compression::best());
    packer.write_all(module)?;
    Ok(format!("data:application/gzip;base64,{}", STANDARD.encode(packer.finish()?)))
}

/// The source expression that lets one inline script or style sheet run.
pub fn hash(text: &str) -> String {
    format!("'sha256-{}'", STANDARD.encode(Sha256::digest(text)))
}
