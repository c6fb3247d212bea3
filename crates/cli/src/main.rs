//! Label pose files frame by frame, and score the labels.

mod completions;
mod convert;
mod eval;
mod export;
mod input;
mod inspect;
mod map;
mod measure;
mod model;
mod models;
mod output;
mod predict;
mod score;

use std::{io, process::ExitCode};

use clap::Parser;
use fallscope_report::printable;

const EXAMPLES: &str = "\
Examples:
  fallscope inspect poses/
  fallscope predict walk.npy --fps 30 --size 1280x720 --out labels.csv
  fallscope eval walk.npy --truth labels.csv --html report.html
  fallscope eval dataset.pkl --model CNN1D_kp.pt --protocol safer
  fallscope score --pred results/ --truth groundTruth/ --protocol ms-tcn

Exit status: 0 done, 1 bad input, 2 bad usage.";

/// Label pose files frame by frame, and score the labels.
#[derive(Parser)]
#[command(name = "fallscope", version, after_help = EXAMPLES)]
enum Command {
    Inspect(inspect::Args),
    Predict(Box<predict::Args>),
    Score(Box<score::Args>),
    Eval(Box<eval::Args>),
    Keypoints(score::keypoints::Args),
    Models(models::Args),
    Convert(convert::Args),
    Export(export::Args),
    Completions(completions::Args),
    Map(Box<map::Args>),
    #[command(hide = true)]
    MeasureMap(Box<map::Measure>),
    #[command(hide = true)]
    Measure(Box<measure::Args>),
}

/// Tells the user what went wrong, on standard error.
fn complain(problem: impl std::fmt::Display) {
    let text = format!("{problem:#}");
    eprintln!("error: {}", text.lines().map(printable).collect::<Vec<_>>().join("\n"));
}

fn main() -> ExitCode {
    if cfg!(target_os = "linux") && std::env::var_os("XDG_RUNTIME_DIR").is_none() {
        // Mesa would look for a desktop to choose a GPU by, and print an error where there is none.
        // SAFETY: no other thread exists yet.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
    let outcome = match Command::parse() {
        Command::Inspect(args) => inspect::run(&args),
        Command::Predict(args) => predict::run(&args),
        Command::Score(args) => score::run(&args),
        Command::Eval(args) => eval::run(&args),
        Command::Keypoints(args) => score::keypoints::run(&args),
        Command::Models(args) => models::run(&args),
        Command::Convert(args) => convert::run(&args),
        Command::Export(args) => export::run(&args),
        Command::Completions(args) => completions::run(&args),
        Command::Map(args) => map::run(&args),
        Command::MeasureMap(args) => map::measure(&args),
        Command::Measure(args) => measure::run(&args),
    };
    outcome.unwrap_or_else(|error| {
        // The reader, `head` perhaps, has all that it wanted.
        if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
            return ExitCode::SUCCESS;
        }
        complain(error);
        ExitCode::FAILURE
    })
}
