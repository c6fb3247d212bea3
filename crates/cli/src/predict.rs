//! `fallscope predict`: a label for each frame.

use std::{
    io::{self, Write},
    path::PathBuf,
    process::ExitCode,
};

use anyhow::{Result, bail, ensure};
use fallscope_core::Annotations;
use fallscope_pipeline::{
    evaluate::{ModelRun, Protocol, ProtocolName, Roles, Settings},
    open::Library,
    predict::{FRAME_HEADER, Shard, probabilities_npy, result_pickle, write_frame_rows},
};

use crate::{
    model::RunFlags,
    output::{spare, write_whole},
    score::chosen_split,
};

/// Label each frame of pose files
#[derive(clap::Args, Debug)]
#[command(after_help = "\
Examples:
  fallscope predict walk.npy --fps 30 --size 1280x720 --out labels.csv
  fallscope predict data.pkl --model CNN1D_kp.pt --protocol safer --out result.pkl")]
pub struct Args {
    /// `safer` or `imvia` for the benchmark's rows, one a window, in place of one a frame
    #[arg(long, value_name = "P", default_value_t)]
    protocol: ProtocolName,
    /// Only the recordings of one split: a file that lists them, or its name in the poses
    #[arg(long, value_name = "FILE|NAME")]
    split: Option<String>,
    /// Only the I-th of N parts, from 1, for a job scheduler. `score` takes the parts together
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    #[command(flatten)]
    files: PredictionFiles,
    #[command(flatten)]
    run: RunFlags,
}

/// Where predictions go.
#[derive(clap::Args, Debug)]
pub struct PredictionFiles {
    /// Write the labels here, as CSV. A name that ends in .pkl gives the benchmark's result.pkl
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Write one row of class probabilities for each row of labels
    #[arg(long, value_name = "FILE.npy")]
    probs: Option<PathBuf>,
}

fn write_rows(predictions: &Annotations, out: &mut dyn Write) -> io::Result<()> {
    predictions.recordings.iter().try_for_each(|entry| write_frame_rows(entry, &predictions.classes, &mut *out))
}

impl PredictionFiles {
    fn wants_pickle(&self) -> bool {
        self.out.as_ref().and_then(|path| path.extension()).is_some_and(|end| end == "pkl" || end == "pickle")
    }

    /// Fails now on what would fail, or do harm, after a long run.
    pub fn check(&self, inputs: &[PathBuf], protocol: ProtocolName) -> Result<()> {
        ensure!(!self.wants_pickle() || protocol == ProtocolName::Safer, "a result.pkl needs `--protocol safer`");
        ensure!(self.out.is_none() || self.out != self.probs, "--out and --probs name the same file");
        spare(self.out.iter().chain(&self.probs), inputs)
    }

    /// Writes those that were asked for.
    pub fn write(&self, run: &ModelRun, library: &Library, roles: &Roles, settings: &Settings) -> Result<()> {
        match &self.out {
            Some(path) if self.wants_pickle() => {
                let bytes = result_pickle(run, library, roles, settings)?;
                write_whole(path, |out| out.write_all(&bytes))?;
            }
            Some(path) => {
                write_whole(path, |out| writeln!(out, "{FRAME_HEADER}").and(write_rows(&run.predictions, out)))?
            }
            None => {}
        }
        let Some(path) = &self.probs else { return Ok(()) };
        let rows = run.predictions.recordings.iter().flat_map(|entry| &entry.probabilities);
        let values = rows.map(|rows| &rows.values[..]).collect::<Vec<_>>().concat();
        write_whole(path, |out| out.write_all(&probabilities_npy(&values, run.predictions.classes.len())))
    }
}

/// Prints each recording's rows as they are made, unless they go to a file.
pub fn run(args: &Args) -> Result<ExitCode> {
    let (split, file) = chosen_split(args.split.as_deref())?;
    let roles = Roles { split: file, ..Roles::default() };
    let mut settings = Settings { protocol: Protocol::named(args.protocol), split, ..Settings::default() };
    args.files.check(&args.run.paths(&[]), args.protocol)?;
    let mut runner = args.run.start(&[], &roles, &mut settings)?;
    if let Some(shard) = args.shard {
        runner.batch = runner.batch.shard(&runner.library, shard);
    }

    let PredictionFiles { out, probs } = &args.files;
    let (mut kept, mut count, mut stdout) = (Vec::new(), 0, io::stdout().lock());
    runner.each(|prediction| {
        kept.extend((out.is_some() || probs.is_some()).then(|| prediction.clone()));
        if out.is_none() {
            if count == 0 {
                writeln!(stdout, "{FRAME_HEADER}")?;
            }
            let classes = prediction.classes.clone();
            write_frame_rows(&prediction.into_annotated(), &classes, &mut stdout)?;
        }
        count += 1;
        Ok(())
    })?;
    match (count, runner.batch.recordings.len()) {
        (0, 1..) => bail!("no recording could be labelled"),
        (0, 0) if out.is_none() => writeln!(stdout, "{FRAME_HEADER}")?,
        _ => {}
    }
    args.files.write(&runner.predictor.run(kept, runner.options), &runner.library, &roles, &settings)?;
    Ok(runner.status())
}
