//! `fallscope score`: how right predictions are.

mod flags;
pub mod keypoints;
mod reports;

use std::{path::PathBuf, process::ExitCode};

use anyhow::Result;
use fallscope_pipeline::{
    evaluate::{self, Roles},
    open::Library,
};
pub use flags::{ScoreFlags, chosen_split};
pub use reports::{ReportFlags, note};

use crate::input::InputArgs;

/// Score predictions against the truth
#[derive(clap::Args, Debug)]
#[command(after_help = "\
Examples:
  fallscope score --pred labels.csv --truth truth.csv
  fallscope score --pred results/ --truth groundTruth/ --protocol ms-tcn")]
pub struct Args {
    /// The predictions: files, folders or zips. Those with the same recordings are rival submissions. Without any, the
    /// truth's classes are described
    #[arg(long, value_name = "PATH", num_args = 1.., required_unless_present = "truth")]
    pred: Vec<PathBuf>,
    /// The truth: a file, folder or zip. Without it, the truth inside the predictions is used, as in SAFER's result.pkl
    #[arg(long, value_name = "PATH", num_args = 1..)]
    truth: Vec<PathBuf>,
    #[command(flatten)]
    reports: ReportFlags,
    #[command(flatten)]
    scoring: ScoreFlags,
    #[command(flatten)]
    input: InputArgs,
}

/// Paths as the library writes them.
pub fn role_paths(paths: &[PathBuf]) -> Vec<String> {
    paths.iter().map(|path| path.to_string_lossy().into()).collect()
}

/// Fails on a file that cannot be read. Faults in the poses beside a truth do not touch its labels.
fn check(library: &Library) -> Result<()> {
    let with_poses: Vec<_> = library.labels().iter().filter(|file| file.embedded).map(|file| &file.path).collect();
    for file in library.files().iter().filter(|file| !with_poses.contains(&&file.path)) {
        if let Some(error) = file.errors.first() {
            return Err(error.clone().into());
        }
        file.warnings.iter().for_each(|warning| reports::note(&format!("{}: {warning}", file.path)));
    }
    Ok(())
}

/// Prints the scores and writes the reports.
pub fn run(args: &Args) -> Result<ExitCode> {
    if let Some(outcome) = keypoints::take_over(&args.truth, &args.pred, &args.reports) {
        return outcome;
    }
    let (settings, roles) = args.scoring.settings()?;
    let roles = Roles { truth: role_paths(&args.truth), predictions: role_paths(&args.pred), ..roles };
    // A file that is named keeps its own role even if it lies in a folder that is named too.
    let mut paths = [&args.truth[..], &args.pred].concat();
    paths.sort_by_key(|path| path.is_dir());
    let library = args.input.open(&paths);
    check(&library)?;
    args.reports.spare(&paths)?;

    if args.pred.is_empty() {
        let evaluation = evaluate::describe_truth(&library, &roles, &settings)?;
        args.reports.describe(&evaluation)?;
    } else {
        args.reports.deliver(evaluate::preview(&library, &roles, [], &settings)?, &library, &roles)?;
    }
    Ok(ExitCode::SUCCESS)
}
