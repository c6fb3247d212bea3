//! Times Fallscope beside its peers. A suite is one file here and one line in [`Suite`].
//!
//! A suite checks that both sides give the same result before it times them.

mod maps;
mod models;
mod readers;
mod runs;
mod scorer;
mod subject;
mod table;

use std::{
    ffi::OsStr,
    fs,
    path::{Path, PathBuf},
    time::Instant,
};

use anyhow::{Result, ensure};
use clap::{Args, Subcommand};
use serde::de::DeserializeOwned;

use crate::{
    shell::{self, Run, root},
    tools::{self, Tools},
};

/// What `cargo xtask bench` takes.
#[derive(Args)]
pub struct Bench {
    #[command(subcommand)]
    suite: Option<Suite>,
    /// Time the programs as they were last built
    #[arg(long, global = true)]
    no_build: bool,
}

#[derive(Subcommand)]
enum Suite {
    /// Networks beside ONNX Runtime, natively and in the browser, and beside PyTorch on a GPU
    Models(models::Options),
    /// Whole runs from files to scores, with their peak memory, in the command-line tool and the page
    Runs(runs::Options),
    /// Activity maps and their basis beside NumPy
    Maps,
    /// The scorer beside scikit-learn, natively and in the browser
    Scorer,
    /// Opening pose files beside pickle.load, json.load and pandas
    Readers(readers::Options),
}

impl Bench {
    /// Runs the chosen suite, or all with their defaults, and prints Markdown tables.
    pub fn run(&self) -> Result<()> {
        let all = [
            Suite::Models(models::Options::default()),
            Suite::Runs(runs::Options::default()),
            Suite::Maps,
            Suite::Scorer,
            Suite::Readers(readers::Options::default()),
        ];
        self.suite.as_ref().map_or(&all[..], std::slice::from_ref).iter().try_for_each(|suite| match suite {
            Suite::Models(options) => models::run(self, options),
            Suite::Runs(options) => runs::run(self, options),
            Suite::Maps => maps::run(self),
            Suite::Scorer => scorer::run(self),
            Suite::Readers(options) => readers::run(self, options),
        })
    }

    /// The optimised command-line tool.
    fn cli(&self) -> Result<PathBuf> {
        if self.no_build { Ok(shell::built("release/fallscope")) } else { crate::build_cli() }
    }

    /// An empty folder for a suite's generated inputs, which is removed when it is dropped.
    fn scratch(&self) -> Result<tempfile::TempDir> {
        fs::create_dir_all(shell::target())?;
        Ok(tempfile::Builder::new().prefix("bench-").tempdir_in(shell::target())?)
    }

    /// A Python that has the peers of `bench/requirements.txt`.
    fn python(&self) -> Result<PathBuf> {
        tools::python()
    }
}

/// Runs one of `bench/*.bench.ts`, which finds its inputs in `folder` and leaves `result.json` there.
fn in_browser<T: DeserializeOwned>(script: &str, folder: &Path, variables: &[(&str, &str)]) -> Result<T> {
    Tools::node(root())?
        .command("npx")
        .args(["playwright", "test", "--config", "bench/playwright.config.ts", script])
        .env("FALLSCOPE_CHROMIUM", tools::chromium()?)
        .env("FALLSCOPE_JOB", folder)
        .envs(variables.iter().copied())
        .stdout(std::io::stderr())
        .run()?;
    Ok(serde_json::from_slice(&fs::read(folder.join("result.json"))?)?)
}

/// Runs a program, and gives its seconds and its peak memory in bytes.
fn usage(python: &Path, program: &Path, arguments: &[impl AsRef<OsStr>]) -> Result<(f64, f64)> {
    // Linux counts KiB.
    const SCRIPT: &str = "import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == 'darwin' else 1024)
print([time.perf_counter() - start, peak])";
    Ok(serde_json::from_str(&shell::command(python).args(["-c", SCRIPT]).arg(program).args(arguments).read()?)?)
}

/// The seconds that each of several runs took.
struct Timing(Vec<f64>);

impl Timing {
    /// Times `repeats` runs, after one that fills the caches.
    fn of(repeats: usize, mut work: impl FnMut() -> Result<()>) -> Result<Self> {
        work()?;
        let timed = |_| {
            let start = Instant::now();
            work().map(|()| start.elapsed().as_secs_f64())
        };
        Self::new((0..repeats).map(timed).collect::<Result<_>>()?)
    }

    fn new(mut seconds: Vec<f64>) -> Result<Self> {
        ensure!(!seconds.is_empty(), "nothing was timed");
        seconds.sort_by(f64::total_cmp);
        Ok(Self(seconds))
    }

    fn median(&self) -> f64 {
        (self.0[(self.0.len() - 1) / 2] + self.0[self.0.len() / 2]) / 2.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_slow_run_does_not_move_the_median() {
        assert_eq!(Timing::new(vec![90.0, 1.0, 2.0]).unwrap().median(), 2.0);
        assert_eq!(Timing::new(vec![90.0, 1.0, 2.0, 3.0]).unwrap().median(), 2.5);
    }
}
