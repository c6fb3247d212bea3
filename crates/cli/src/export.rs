//! `fallscope export`: a network for other runtimes.

use std::{path::PathBuf, process::ExitCode};

use anyhow::Result;
use fallscope_core::Vocabulary;
use fallscope_pipeline::predict::onnx;

use crate::{
    model::ModelFlags,
    output::{spare, write_whole},
};

/// Write a model's network as ONNX
#[derive(clap::Args, Debug)]
#[command(after_help = "\
Example:
  fallscope export --model cnn1d --onnx cnn1d.onnx")]
pub struct Args {
    /// The file to write. Its batch axis is dynamic, and its output is the logits
    #[arg(long, value_name = "FILE")]
    onnx: PathBuf,
    #[command(flatten)]
    model: ModelFlags,
    /// SAFER's class list, where a checkpoint does not show it: normal or wheelchair
    #[arg(long, value_name = "SUBSET")]
    labels: Option<Vocabulary>,
}

/// Writes the file.
pub fn run(args: &Args) -> Result<ExitCode> {
    spare([&args.onnx], &args.model.files())?;
    let bytes = onnx(&args.model.open(args.labels)?);
    write_whole(&args.onnx, |out| out.write_all(&bytes))?;
    Ok(ExitCode::SUCCESS)
}
