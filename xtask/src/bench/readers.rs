//! Opening pose files beside `pickle.load`, `json.load` and pandas.
//!
//! Our side is a whole run of `fallscope inspect`, start-up included. The peer's is only its reading call, in a Python
//! that has already imported what it needs: its first call, and a later one that reuses the first's memory. Both sides
//! must find the same number of frames.

use std::{fs, path::Path};

use anyhow::{Result, ensure};
use clap::Parser;
use serde::Deserialize;

use super::{
    Bench, Timing,
    table::{self, rounded},
    usage,
};
use crate::shell::{Run, command};

const TEXT_FILES: [&str; 6] =
    ["alphapose.json", "mmpose.json", "landmarks.json", "wide.csv", "wide-rounded.csv", "long.csv"];

/// The peer's calls in each of its processes. Its time stops falling after the second.
const CALLS: usize = 3;

#[derive(Parser)]
pub struct Options {
    /// Frames in each text file; 0 leaves them out
    #[arg(long, default_value_t = 45_000)]
    frames: usize,
    /// The pickles' share of SAFER's size, where 1 is 3.4 GB; 0 leaves them out
    #[arg(long, default_value_t = 0.1)]
    scale: f64,
    /// Timed processes of each side
    #[arg(long, default_value_t = 5)]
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
    let columns = ["File", "Fallscope", "Peak memory", "Peer", "First call", "Ratio", "Third call", "Ratio"];
    table::heading("Opening a file, in megabytes of file a second", &columns);
    let compare = |file: &Path| -> Result<()> {
        let inspect = || command(&cli).args(["inspect", "--json"]).arg(file).read();
        let ours = Timing::of(options.repeats, || inspect().map(drop))?;
        let peer = |_| {
            let printed =
                command(&python).args(["bench/readers.py", "time"]).arg(file).arg(CALLS.to_string()).read()?;
            Ok(serde_json::from_str(&printed)?)
        };
        let peers: Vec<Peer> = (0..options.repeats).map(peer).collect::<Result<_>>()?;
        let same = frames_listed(&inspect()?)? == peers[0].frames;
        ensure!(same, "the two sides find different frames in {}", file.display());
        let (_, peak) = usage(&python, &cli, &[Path::new("inspect"), file])?;

        let megabytes = fs::metadata(file)?.len() as f64 / 1e6;
        let rate = |timing: &Timing| rounded(megabytes / timing.median()).to_string();
        let case = format!("{}, {megabytes:.0} MB", file.file_name().unwrap_or_default().display());
        let mut cells = vec![case, rate(&ours), format!("{:.0} MB", peak / 1e6), peers[0].name.clone()];
        for call in [0, CALLS - 1] {
            let theirs = Timing::new(peers.iter().map(|peer| peer.seconds[call]).collect())?;
            cells.extend([rate(&theirs), format!("{:.1}x", theirs.median() / ours.median())]);
        }
        table::cells(&cells);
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
