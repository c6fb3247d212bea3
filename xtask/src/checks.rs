//! Tests and linters.

use std::env;

use anyhow::{Context, Result};
use clap::ValueEnum;

use crate::{
    install, page,
    shell::{self, Run, command, root},
    tools::{self, Tools, WASM},
};

/// Every native build names the same packages. Another choice would change the features of shared dependencies, and
/// so compile burn again.
const NATIVE: [&str; 2] = ["--locked", "--workspace"];

/// A group of tests.
#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Tests {
    /// The crates' tests
    Native,
    /// The page, in Chromium
    Browser,
}

/// A language that has linters.
#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Language {
    /// rustfmt and clippy
    Rust,
    /// `npm run lint` and `npm run typecheck`
    Typescript,
    /// ruff and mypy
    Python,
    /// actionlint
    Workflows,
}

/// Runs one group of tests, or all.
pub fn test(only: Option<Tests>, slow: bool) -> Result<()> {
    if only != Some(Tests::Browser) {
        tools::vulkan()?;
        let mut cargo = command("cargo");
        cargo.args(["test", "--no-fail-fast"]).args(NATIVE).arg("--").args(slow.then_some("--include-ignored"));
        match tools::python() {
            Ok(python) => _ = cargo.env("FALLSCOPE_PYTHON", python),
            Err(cause) if env::var_os("CI").is_some() => return Err(cause),
            Err(cause) => eprintln!("The comparison with ONNX Runtime will be skipped: {cause:#}"),
        }
        cargo.run()?;
    }
    if only != Some(Tests::Native) {
        let (node, chromium) = (Tools::node(root())?, tools::chromium()?);
        // The page is compared with the command-line tool, which the native tests have already built.
        if only.is_some() {
            command("cargo").args(["build", "--locked", "--package", "fallscope"]).run()?;
        }
        page::build()?;
        let cli = shell::built("debug/fallscope");
        let mut npm = node.command("npm");
        npm.arg("test").env("FALLSCOPE_CHROMIUM", chromium).env("FALLSCOPE_CLI", cli);
        npm.envs(slow.then_some(("FALLSCOPE_SLOW", "1"))).run()?;
    }
    Ok(())
}

/// Lints one language, or all, the quickest first.
pub fn lint(only: Option<Language>) -> Result<()> {
    let wanted = |language| only.is_none_or(|only| only == language);
    if wanted(Language::Typescript) {
        let node = Tools::node(root())?;
        node.command("npm").args(["run", "lint"]).run()?;
        node.command("npm").args(["run", "typecheck"]).run()?;
    }
    if wanted(Language::Python) {
        lint_python()?;
    }
    if wanted(Language::Workflows) {
        lint_workflows()?;
    }
    if wanted(Language::Rust) {
        lint_rust()?;
    }
    Ok(())
}

fn lint_workflows() -> Result<()> {
    let installed = || install::conda("actionlint", &["actionlint"]).map(|folder| folder.join("actionlint"));
    let actionlint = which::which("actionlint").or_else(|_| installed()).context("install actionlint")?;
    command(actionlint).arg(".github/workflows/pages.yml").run()
}

fn lint_python() -> Result<()> {
    let python = install::python("python-lint", &["ruff==0.17.8", "mypy==2.5.0"])?;
    let files = command(&python).args(["-m", "ruff", "check", "--show-files"]).read()?;
    let files: Vec<_> = files.lines().filter(|file| file.ends_with(".py")).collect();
    if !files.is_empty() {
        for tool in [&["ruff", "check"][..], &["ruff", "format", "--check"], &["mypy"]] {
            command(&python).arg("-m").args(tool).args(&files).run()?;
        }
    }
    Ok(())
}

fn lint_rust() -> Result<()> {
    command("cargo").args(["fmt", "--all", "--check"]).run()?;
    // This is `cargo clippy --all-targets -- -D warnings` with `build` in the place of `check`, so that the tests
    // reuse its dependencies. `check` would go through burn a second time.
    command("cargo")
        .args(["build", "--all-targets", "--keep-going"])
        .args(NATIVE)
        .env("RUSTC_WORKSPACE_WRAPPER", "clippy-driver")
        .env("CLIPPY_ARGS", "-Dwarnings")
        .run()?;
    // This lints the page and each of our crates that it uses. `--release` shares the macros with the page's build.
    tools::wasm_target()?;
    command("cargo")
        .args(["clippy", "--locked", "--release", "--package", "fallscope-page", "--all-targets", "--target", WASM])
        .args(["--", "-D", "warnings"])
        .run()
}
