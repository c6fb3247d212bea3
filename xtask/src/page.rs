//! Builds and serves the page.

use std::process::Command;

use anyhow::Result;

use crate::{
    relaxed,
    shell::{Run, root},
    single_file,
    tools::Tools,
};

fn trunk(task: &str) -> Result<Command> {
    let tools = Tools::page()?;
    crate::estimator::gather()?;
    let mut trunk = tools.command("trunk");
    trunk.args([task, "--locked"]);
    if tools.find("wasm-opt").is_some() {
        // Trunk hands `--offline` on to Cargo.
        tools.command("cargo").args(["fetch", "--locked"]).run()?;
        trunk.arg("--offline");
    }
    Ok(trunk)
}

/// Writes `dist/`.
pub fn build() -> Result<()> {
    trunk("build")?.arg("--release").run()?;
    let (dist, tools) = (root().join("dist"), Tools::page()?);
    let named = crate::deferred::Named::take(&dist, &tools)?;
    single_file::write(&dist)?;
    named.map_or(Ok(()), |module| module.split(&dist, &tools))?;
    relaxed::add_to(&dist)?;
    crate::notices::add_to_page(&dist)
}

/// Serves the page until interrupted.
pub fn serve(port: u16, debug: bool) -> Result<()> {
    trunk("serve")?.args(["--port", &port.to_string()]).args((!debug).then_some("--release")).run()
}
