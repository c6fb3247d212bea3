//! `fallscope eval`: `predict`, then `score`.

use std::{path::PathBuf, process::ExitCode};

use anyhow::{Result, ensure};
use fallscope_pipeline::evaluate::{self, Roles};

use crate::{
    model::RunFlags,
    predict::PredictionFiles,
    score::{ReportFlags, ScoreFlags, role_paths},
};

/// Label pose files and score the labels against the truth
#[derive(clap::Args, Debug)]
#[command(after_help = "\
Examples:
  fallscope eval walk.npy --truth labels.csv --html report.html
  fallscope eval dataset/ --model cnn1d --json")]
pub struct Args {
    /// The truth: a file, folder or zip. Without it, the labels that come with the poses are used
    #[arg(long, value_name = "PATH")]
    truth: Vec<PathBuf>,
    #[command(flatten)]
    files: PredictionFiles,
    #[command(flatten)]
    run: RunFlags,
    #[command(flatten)]
    reports: ReportFlags,
    #[command(flatten)]
    scoring: ScoreFlags,
}

/// Prints the scores and writes the reports.
pub fn run(args: &Args) -> Result<ExitCode> {
    let (mut settings, roles) = args.scoring.settings()?;
    let roles = Roles { truth: role_paths(&args.truth), ..roles };
    // The truth may cover more recordings than there are poses for.
    settings.common = true;
    let inputs = args.run.paths(&args.truth);
    args.reports.spare(&inputs)?;
    args.files.check(&inputs, settings.protocol.name)?;

    let mut runner = args.run.start(&args.truth, &roles, &mut settings)?;
    ensure!(
        !runner.library.labels().is_empty(),
        "these poses come with no labels; --truth names the file that has them"
    );
    // A fault in the truth shows before the run, not after it.
    evaluate::check_truth(&runner.library, &roles, &settings)?;
    let predictions = runner.all()?;
    ensure!(!predictions.is_empty(), "no recording could be labelled");

    let run = runner.predictor.run(predictions, runner.options);
    args.files.write(&run, &runner.library, &roles, &settings)?;
    args.reports.deliver(evaluate::preview(&runner.library, &roles, [run], &settings)?, &runner.library, &roles)?;
    Ok(runner.status())
}
