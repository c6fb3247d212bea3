//! Runs other programs from the repository's root.

use std::{
    env,
    ffi::OsStr,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use anyhow::{Context, Result, ensure};

/// The repository's root.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is a folder of the repository")
}

/// Cargo's folder for native builds.
pub fn target() -> PathBuf {
    root().join(env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()))
}

/// A program that Cargo built, such as `release/fallscope`.
pub fn built(program: &str) -> PathBuf {
    target().join(program).with_extension(env::consts::EXE_EXTENSION)
}

/// A command as it would run from a shell in the repository's root.
pub fn command(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    command.current_dir(root());
    // `cargo run` sets these for xtask. Passed on, they would name the wrong Cargo and rerun build scripts.
    for name in env::vars_os().filter_map(|(name, _)| name.into_string().ok()) {
        if name == "CARGO" || name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_") {
            command.env_remove(name);
        }
    }
    command
}

/// Ways to run a command that make its failure an error.
pub trait Run {
    /// Prints the command and runs it.
    fn run(&mut self) -> Result<()>;

    /// Runs it and returns its standard output.
    fn read(&mut self) -> Result<String>;
}

impl Run for Command {
    fn run(&mut self) -> Result<()> {
        eprintln!("$ {}", spelled(self));
        let status = self.status().with_context(|| format!("could not start `{}`", spelled(self)))?;
        ensure!(status.success(), "`{}` failed ({status})", spelled(self));
        Ok(())
    }

    fn read(&mut self) -> Result<String> {
        let output = self.stderr(Stdio::inherit()).output();
        let output = output.with_context(|| format!("could not start `{}`", spelled(self)))?;
        ensure!(output.status.success(), "`{}` failed ({})", spelled(self), output.status);
        Ok(String::from_utf8(output.stdout)?.trim_end().to_owned())
    }
}

fn spelled(command: &Command) -> String {
    let program = Path::new(command.get_program()).file_name();
    program.into_iter().chain(command.get_args()).map(OsStr::to_string_lossy).collect::<Vec<_>>().join(" ")
}
