//! Finds each tool on `PATH`, or installs it, or says what to install.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result};

use crate::{
    install,
    shell::{self, Run, command, root},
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
    /// A Rust toolchain that has the wasm target.
    pub fn wasm() -> Result<Self> {
        let mut tools = Self::default();
        let libraries = command("rustc").args(["--print", "target-libdir", "--target", WASM]).read()?;
        if Path::new(&libraries).exists() {
            return Ok(tools);
        }
        let installed_before = install::cache()?.join("rust").exists();
        if installed_before || command("rustup").args(["target", "add", WASM]).run().is_err() {
            // conda-forge has no wasm target for 1.95.
            let folder = install::conda("rust", &["rust=1.96", &format!("rust-std-{WASM}=1.96")]);
            tools.folders.push(folder.with_context(|| format!("install Rust's {WASM} target"))?);
        }
        Ok(tools)
    }

    /// All that building the page takes: the wasm toolchain, Trunk, wasm-opt and wasm-bindgen.
    pub fn page() -> Result<Self> {
        let mut tools = Self::wasm()?;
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
            tools.folders.push(install::conda("node", &["nodejs=22"]).context("install Node.js 20 or later")?);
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

    /// The same, building into a folder of its own: two toolchains that share one rebuild each other's work.
    pub fn wasm_command(&self, program: &str) -> Command {
        let mut command = self.command(program);
        command.env("CARGO_TARGET_DIR", shell::target().join("wasm"));
        command
    }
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
