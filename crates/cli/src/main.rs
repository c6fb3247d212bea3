//! Label pose files frame by frame, and score the labels.

mod input;
mod inspect;
mod output;
mod score;

use std::process::ExitCode;

use clap::Parser;

/// Label pose files frame by frame, and score the labels.
#[derive(Parser)]
#[command(name = "fallscope", version)]
enum Command {
    Inspect(inspect::Args),
    Score(Box<score::Args>),
    Keypoints(score::keypoints::Args),
}

fn main() -> anyhow::Result<ExitCode> {
    match Command::parse() {
        Command::Inspect(args) => inspect::run(&args),
        Command::Score(args) => score::run(&args),
        Command::Keypoints(args) => score::keypoints::run(&args),
    }
}
