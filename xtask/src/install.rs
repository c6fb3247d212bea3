//! The places that tools come from. All but Debian's packages go in a per-user cache folder.

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};

use crate::shell::{Run, command};

/// Where installed tools are kept.
pub fn cache() -> Result<PathBuf> {
    let chosen = env::var_os("FALLSCOPE_TOOLS").map(PathBuf::from);
    let folder = chosen.or_else(|| Some(dirs::cache_dir()?.join("fallscope")));
    Ok(std::path::absolute(folder.context("found no cache folder; set FALLSCOPE_TOOLS to a folder for tools")?)?)
}

/// Fills `folder` unless that was already done for `wanted`. An interrupted attempt does not count.
pub fn once(folder: &Path, wanted: &str, fill: impl FnOnce() -> Result<()>) -> Result<()> {
    let stamp = folder.join(".installed");
    if fs::read_to_string(&stamp).is_ok_and(|installed| installed == wanted) {
        return Ok(());
    }
    if folder.exists() {
        fs::remove_dir_all(folder).with_context(|| format!("could not clear {}", folder.display()))?;
    }
    fill()?;
    Ok(fs::write(stamp, wanted)?)
}

/// Installs conda-forge packages as the environment `name` and returns its folder of programs.
pub fn conda(name: &str, packages: &[&str]) -> Result<PathBuf> {
    let prefix = cache()?.join(name);
    once(&prefix, &packages.join(" "), || {
        let client = ["micromamba", "mamba", "conda"].into_iter().find_map(|client| which::which(client).ok());
        command(client.context("found no micromamba, mamba or conda")?)
            .args(["create", "--yes", "--quiet", "--override-channels", "--channel", "conda-forge", "--prefix"])
            .arg(&prefix)
            .args(packages)
            .run()
    })?;
    Ok(prefix.join("bin"))
}

/// Compiles one program of a crate and returns its folder. It is left unoptimised, which builds far sooner.
pub fn cargo(package: &str, version: &str, program: &str) -> Result<PathBuf> {
    let prefix = cache()?.join(format!("{package}-{version}"));
    once(&prefix, version, || {
        command("cargo")
            .args(["install", package, "--version", version, "--bin", program, "--locked", "--debug", "--root"])
            .arg(&prefix)
            .env("CARGO_PROFILE_DEV_DEBUG", "false")
            .env_remove("CARGO_TARGET_DIR")
            .run()
    })?;
    Ok(prefix.join("bin"))
}

/// Installs Debian packages for the whole system, which only root may do.
pub fn debian(packages: &[&str]) -> Result<()> {
    let apt = which::which("apt-get").context("found no apt-get")?;
    ensure!(command("id").arg("-u").read()? == "0", "run `sudo apt-get install {}`", packages.join(" "));
    command(&apt).args(["update", "--quiet"]).run()?;
    command(&apt)
        .args(["install", "--yes", "--quiet", "--no-install-recommends"])
        .args(packages)
        .env("DEBIAN_FRONTEND", "noninteractive")
        .run()
}

/// Installs packages from PyPI as the virtual environment `name` and returns its Python.
pub fn python(name: &str, packages: &[&str]) -> Result<PathBuf> {
    let prefix = cache()?.join(name);
    let python = prefix.join(if cfg!(windows) { "Scripts/python.exe" } else { "bin/python" });
    once(&prefix, &packages.join(" "), || {
        let system = which::which("python3").context("install Python 3.11 or later")?;
        command(system).args(["-m", "venv"]).arg(&prefix).run()?;
        command(&python).args(["-m", "pip", "install", "--quiet"]).args(packages).run()
    })?;
    Ok(python)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_install_is_repeated_only_after_a_failure_or_for_another_version() {
        let parent = tempfile::tempdir().unwrap();
        let folder = parent.path().join("tool");
        let mut attempts = Vec::new();
        for (version, works) in [("1", false), ("1", true), ("1", true), ("2", true)] {
            let result = once(&folder, version, || {
                attempts.push(version);
                fs::create_dir(&folder)?;
                ensure!(works, "cut short");
                Ok(())
            });
            assert_eq!(result.is_ok(), works);
        }
        assert_eq!(attempts, ["1", "1", "2"]);
    }
}
