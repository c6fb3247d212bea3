//! The activity map of an hour of poses, and the choice of a basis, beside NumPy.

use std::fs;

use anyhow::Result;
use serde::Deserialize;

use super::{Bench, Timing, table::Table};
use crate::shell::{Run, command};

/// An hour at 30 frames a second.
const FRAMES: usize = 108_000;
/// About the frames of TST's eleven actors, over which the paper correlates its 162 candidates.
const CORRELATED: usize = 40_000;

/// What `fallscope measure-map` and `bench/activity_map.py` print.
#[derive(Deserialize)]
struct Times {
    #[serde(default)]
    version: String,
    map_seconds: Vec<f64>,
    basis_seconds: Vec<f64>,
}

pub fn run(bench: &Bench) -> Result<()> {
    let (cli, python, scratch) = (bench.cli()?, bench.python()?, bench.scratch()?);
    let (poses, results) = (scratch.path().join("hour.npy"), scratch.path().join("ours.json"));
    let script = |task: &str| {
        let mut script = command(&python);
        script.args(["bench/activity_map.py", task]).arg(&poses).env("OPENBLAS_NUM_THREADS", "1");
        script
    };
    script("write").arg(FRAMES.to_string()).read()?;
    let flags = "--fps 30 --layout kinect25 --up y --units m --backend cpu --threads 1 --correlated";
    let ours = command(cli).arg("measure-map").arg(&poses).args(flags.split(' ')).arg(CORRELATED.to_string()).read()?;
    fs::write(&results, &ours)?;
    let peer = script("time").arg(&results).arg(CORRELATED.to_string()).read()?;
    let (ours, peer): (Times, Times) = (serde_json::from_str(&ours)?, serde_json::from_str(&peer)?);

    let table = Table::new("Activity maps on one thread", "frames a second");
    for (case, frames, own, theirs) in [
        ("The map of an hour", FRAMES, ours.map_seconds, peer.map_seconds),
        ("A basis from 162 candidates", CORRELATED, ours.basis_seconds, peer.basis_seconds),
    ] {
        let (own, theirs) = (Timing::new(own)?.median(), Timing::new(theirs)?.median());
        let (case, name) = (format!("{case}: {own:.3} s"), format!("NumPy {}", peer.version));
        table.row(&case, frames as f64 / own, &name, frames as f64 / theirs);
    }
    Ok(())
}
