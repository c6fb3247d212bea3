//! Set-up, builds, tests and benchmarks. Each task installs the tools that it lacks.

mod bench;
mod checks;
mod deferred;
mod estimator;
mod install;
mod notices;
mod package;
mod page;
mod relaxed;
mod shell;
mod single_file;
mod tools;

use anyhow::Result;
use clap::Parser;

use crate::shell::Run;

#[derive(Parser)]
#[command(bin_name = "cargo xtask", about)]
enum Task {
    /// Build the page, serve it, and build it again after each change
    Serve {
        /// The port to listen on, at 127.0.0.1
        #[arg(long, default_value_t = 8080)]
        port: u16,
        /// Build faster, and run slower
        #[arg(long)]
        debug: bool,
    },
    /// Write dist/ (the page, and fallscope.html for offline use) and target/release/fallscope
    Build {
        /// Only dist/
        #[arg(long)]
        page: bool,
    },
    /// Build, and write the site, the single HTML file and the command-line tool's archive to packages/
    Package,
    /// Run the tests
    Test {
        /// Only these
        part: Option<checks::Tests>,
        /// Also run the tests that take minutes
        #[arg(long)]
        slow: bool,
    },
    /// Run the formatters' checks, the linters and the type checkers
    Lint {
        /// Only for this language
        language: Option<checks::Language>,
    },
    /// Time Fallscope beside its peers
    Bench(bench::Bench),
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Serve { port, debug } => page::serve(port, debug),
        Task::Build { page: true } => page::build(),
        Task::Build { page: false } => {
            page::build()?;
            build_cli().map(drop)
        }
        Task::Package => {
            page::build()?;
            package::write(&build_cli()?)
        }
        Task::Test { part, slow } => checks::test(part, slow),
        Task::Lint { language } => checks::lint(language),
        Task::Bench(bench) => bench.run(),
    }
}

/// Builds the optimised command-line tool and returns its path.
fn build_cli() -> Result<std::path::PathBuf> {
    shell::command("cargo").args(["build", "--locked", "--release", "--package", "fallscope"]).run()?;
    Ok(shell::built("release/fallscope"))
}
