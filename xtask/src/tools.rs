//! Finds each tool on `PATH`, or installs it, or says what to install.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result};

use crate::{
    install,
    shell::{Run, command, root},
};

/// The target that the page is built for.
pub const WASM: &str = "wasm32-unknown-unknown";
const TRUNK: &str = "0.21.14";

/// Folders that are searched for programs ahead of `PATH`.
#[derive(Default)]
pub struct Tools {
    folders: Vec<PathBuf>,
}

impl Tools {
    /// All that building the page takes: the wasm target, Trunk, wasm-opt and wasm-bindgen.
    pub fn page() -> Result<Self> {
        wasm_target()?;
        let mut tools = Self::default();
        if tools.find("trunk").is_none() {
            let folder = install::conda("trunk", &[&format!("trunk={TRUNK}")]);
            let folder = folder.or_else(|_| install::cargo("trunk", TRUNK, "trunk"));
            tools.folders.push(folder.context("install Trunk: https://trunkrs.dev")?);
        }
        if tools.find("wasm-opt").is_none() {
            match install::conda("binaryen", &["binaryen=121"]) {
                Ok(folder) => tools.folders.push(folder),
                Err(cause) => eprintln!("Trunk will download wasm-opt ({cause:#}); or install Binaryen 121 or later"),
            }
        }
        // The program must be of exactly the library's version.
        let package = command("cargo").args(["pkgid", "wasm-bindgen"]).read()?;
        let (_, version) = package.rsplit_once('@').context("Cargo.lock has no wasm-bindgen")?;
        let found = tools.command("wasm-bindgen").arg("--version").read();
        if !found.is_ok_and(|found| found.split(' ').nth(1) == Some(version)) {
            tools.folders.push(install::cargo("wasm-bindgen-cli", version, "wasm-bindgen")?);
        }
        Ok(tools)
    }

    /// Node.js, with the packages of the `package.json` in `folder` installed.
    pub fn node(folder: &Path) -> Result<Self> {
        let mut tools = Self::default();
        if tools.find("npm").is_none() {
            tools.folders.push(install::conda("node", &["nodejs=26"]).context("install Node.js 26 or later")?);
        }
        let lock = fs::read_to_string(folder.join("package-lock.json"))?;
        install::once(&folder.join("node_modules"), &lock, || {
            tools.command("npm").args(["ci", "--no-audit", "--no-fund"]).current_dir(folder).run()
        })?;
        Ok(tools)
    }

    fn path(&self) -> std::ffi::OsString {
        let system = env::var_os("PATH").unwrap_or_default();
        env::join_paths(self.folders.iter().cloned().chain(env::split_paths(&system))).unwrap_or(system)
    }

    /// Where a program is.
    pub fn find(&self, program: &str) -> Option<PathBuf> {
        which::which_in(program, Some(self.path()), root()).ok()
    }

    /// A command that sees these tools.
    pub fn command(&self, program: &str) -> Command {
        let mut command = command(self.find(program).unwrap_or(program.into()));
        command.env("PATH", self.path());
        command
    }
}

/// Sees that Rust has the wasm target.
pub fn wasm_target() -> Result<()> {
    let libraries = command("rustc").args(["--print", "target-libdir", "--target", WASM]).read()?;
    if Path::new(&libraries).exists() {
        return Ok(());
    }
    command("rustup").args(["target", "add", WASM]).run().with_context(|| format!("install Rust's {WASM} target"))
}

/// The browser that tests and benchmarks drive.
pub fn chromium() -> Result<PathBuf> {
    let installed = || {
        [
            "chromium",
            "chromium-browser",
            "google-chrome",
            "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
        ]
        .into_iter()
        .find_map(|name| which::which(name).ok())
    };
    if let Some(path) = env::var_os("FALLSCOPE_CHROMIUM").map(PathBuf::from).or_else(installed) {
        return Ok(path);
    }
    let remedy = "install Chromium or Chrome, or set FALLSCOPE_CHROMIUM to its path";
    install::debian(&["chromium", "fonts-dejavu-core"]).context(remedy)?;
    installed().context(remedy)
}

/// A Python with the peers of `bench/requirements.txt`.
pub fn python() -> Result<PathBuf> {
    if let Some(python) = env::var_os("FALLSCOPE_PYTHON") {
        return Ok(python.into());
    }
    let requirements = fs::read_to_string(root().join("bench/requirements.txt"))?;
    install::python("python-peers", &requirements.split_whitespace().collect::<Vec<_>>())
}

/// Sees that wgpu will find an adapter. Windows and macOS always have one; Linux needs a Vulkan driver.
pub fn vulkan() -> Result<()> {
    let has_driver = ["/usr/share/vulkan/icd.d", "/etc/vulkan/icd.d"]
        .into_iter()
        .any(|folder| fs::read_dir(folder).is_ok_and(|mut drivers| drivers.next().is_some()));
    if !cfg!(target_os = "linux") || has_driver || env::var_os("VK_DRIVER_FILES").is_some() {
        return Ok(());
    }
    install::debian(&["mesa-vulkan-drivers", "libvulkan1"])
        .context("install a Vulkan driver; Mesa's lavapipe needs no GPU")
}
