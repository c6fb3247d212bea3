//! The scorer beside scikit-learn, on the size of SAFER's in-lab test split and on ten times that.
//!
//! Our side makes its whole report: frames, segments, edit score and falls, under every protocol and for each
//! recording. The peer gives the confusion matrix and the classes' frame scores.

use anyhow::{Result, ensure};
use serde::Deserialize;

use super::{Bench, Timing, in_browser, table::Table};
use crate::{
    page,
    shell::{Run, built, command},
};

const RECORDINGS: usize = 96;
const REPEATS: usize = 7;

#[derive(Deserialize)]
struct Scores {
    accuracy: f64,
    macro_f1: f64,
}

/// What `bench/scikit_learn.py` prints.
#[derive(Deserialize)]
struct Peer {
    version: String,
    frames: usize,
    #[serde(flatten)]
    scores: Scores,
    in_memory: Vec<f64>,
    from_files: Vec<f64>,
}

/// What the `timing` example prints and `bench/scorer.bench.ts` writes.
#[derive(Deserialize)]
struct Ours {
    #[serde(flatten)]
    scores: Scores,
    seconds: Vec<f64>,
}

pub fn run(bench: &Bench) -> Result<()> {
    let (cli, python) = (bench.cli()?, bench.python()?);
    if !bench.no_build {
        command("cargo")
            .args(["build", "--locked", "--release", "-p", "fallscope-score", "--example", "timing"])
            .run()?;
        page::build()?;
    }
    let table = Table::new("Scoring", "million frames a second");
    for recordings in [RECORDINGS, 10 * RECORDINGS].map(|count| count.to_string()) {
        let scratch = bench.scratch()?;
        let file = |name: &str| scratch.path().join(name);
        let peer = command(&python).arg("bench/scikit_learn.py").arg(scratch.path()).arg(&recordings).read()?;
        let peer: Peer = serde_json::from_str(&peer)?;
        let row = |case: &str, scores: Scores, ours: Timing, theirs: &[f64]| {
            let gap =
                (scores.accuracy - peer.scores.accuracy).abs().max((scores.macro_f1 - peer.scores.macro_f1).abs());
            ensure!(gap < 1e-12, "{case}: the scores differ from scikit-learn's by {gap}");
            let rate = |timing: Timing| peer.frames as f64 / 1e6 / timing.median();
            let case = format!("{case}, {recordings} recordings: {:.0} ms", ours.median() * 1e3);
            table.row(
                &case,
                rate(ours),
                &format!("scikit-learn {}", peer.version),
                rate(Timing::new(theirs.to_vec())?),
            );
            Ok(())
        };

        let mut timing = command(built("release/examples/timing"));
        let ours: Ours =
            serde_json::from_str(&timing.args([file("truth.bin"), file("results.bin")]).arg(&recordings).read()?)?;
        row("Labels in memory", ours.scores, Timing::new(ours.seconds)?, &peer.in_memory)?;

        let score = |flags: &[&str]| {
            command(&cli)
                .args(["score", "--pred"])
                .arg(file("files/results"))
                .arg("--truth")
                .arg(file("files/truth"))
                .args(flags)
                .read()
        };
        let scores = serde_json::from_str(&score(&["--json"])?)?;
        row(
            "`fallscope score` on `.npy` files",
            scores,
            Timing::of(REPEATS, || score(&[]).map(drop))?,
            &peer.from_files,
        )?;

        for (case, zipped) in [("The page on two zips of them", "yes"), ("The page on their folder", "")] {
            let ours: Ours = in_browser("scorer.bench.ts", scratch.path(), &[("FALLSCOPE_ZIPPED", zipped)])?;
            row(case, ours.scores, Timing::new(ours.seconds)?, &peer.from_files)?;
        }
    }
    Ok(())
}
