//! Opening pose files beside `pickle.load`, `json.load` and pandas.
//!
//! Our side is a whole run of `fallscope inspect`, start-up included. The peer's is only its reading call, in a Python
//! that has already imported what it needs. Both must find the same number of frames.

use std::{fs, path::Path};

use anyhow::{Result, ensure};
use clap::Parser;
use serde::Deserialize;

use super::{Bench, Timing, table::Table, usage};
use crate::shell::{Run, command};

const TEXT_FILES: [&str; 6] =
    ["alphapose.json", "mmpose.json", "landmarks.json", "wide.csv", "wide-rounded.csv", "long.csv"];

#[derive(Parser)]
pub struct Options {
    /// Frames in each text file; 0 leaves them out
    #[arg(long, default_value_t = 45_000)]
    frames: usize,
    /// The pickles' share of SAFER's size, where 1 is 3.4 GB; 0 leaves them out
    #[arg(long, default_value_t = 0.1)]
    scale: f64,
    /// Timed runs of each side
    #[arg(long, default_value_t = 3)]
    repeats: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self::parse_from([""])
    }
}

/// What `bench/readers.py time` prints.
#[derive(Deserialize)]
struct Peer {
    name: String,
    frames: u64,
    seconds: Vec<f64>,
}

pub fn run(bench: &Bench, options: &Options) -> Result<()> {
    let (cli, python, scratch) = (bench.cli()?, bench.python()?, bench.scratch()?);
    let table = Table::new("Opening a file", "megabytes of file a second");
    let compare = |file: &Path| -> Result<()> {
        let inspect = || command(&cli).args(["inspect", "--json"]).arg(file).read();
        let ours = Timing::of(options.repeats, || inspect().map(drop))?;
        let peer =
            command(&python).args(["bench/readers.py", "time"]).arg(file).arg(options.repeats.to_string()).read()?;
        let Peer { name, frames, seconds } = serde_json::from_str(&peer)?;
        ensure!(frames_listed(&inspect()?)? == frames, "the two sides find different frames in {}", file.display());
        let (_, peak) = usage(&python, &cli, &[Path::new("inspect"), file])?;

        let megabytes = fs::metadata(file)?.len() as f64 / 1e6;
        let name_of_file = file.file_name().unwrap_or_default().display();
        let case = format!("{name_of_file}, {megabytes:.0} MB (our peak memory: {:.0} MB)", peak / 1e6);
        table.row(&case, megabytes / ours.median(), &name, megabytes / Timing::new(seconds)?.median());
        Ok(fs::remove_file(file)?)
    };
    if options.frames > 0 {
        let recording = scratch.path().join("recording.npy");
        command(&python).arg("bench/recording.py").arg(&recording).arg(options.frames.to_string()).read()?;
        command(&python).args(["bench/readers.py", "write"]).args([scratch.path(), &recording]).read()?;
        TEXT_FILES.iter().try_for_each(|name| compare(&scratch.path().join(name)))?;
    }
    for name in ["safer.pkl", "safer.zip"].iter().filter(|_| options.scale > 0.0) {
        let file = scratch.path().join(name);
        command(&python).arg("bench/safer_size.py").arg(&file).arg(options.scale.to_string()).read()?;
        compare(&file)?;
    }
    Ok(())
}

/// The frames of all the recordings in what `inspect --json` printed.
fn frames_listed(json: &str) -> Result<u64> {
    let listing: serde_json::Value = serde_json::from_str(json)?;
    let files = listing["files"].as_array().into_iter().flatten();
    let recordings = files.filter_map(|file| file["recordings"].as_array()).flatten();
    Ok(recordings.filter_map(|recording| recording["frames"].as_u64()).sum())
}
