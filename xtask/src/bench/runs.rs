//! Whole runs, as users make them: from a pose file and its truth to the scores, in the command-line tool and in the page.

use std::fs;

use anyhow::Result;
use clap::{Parser, ValueEnum};
use serde::Deserialize;

use super::{
    Bench, Timing, in_browser,
    subject::Subject,
    table::{self, rounded},
    usage,
};
use crate::page;

const FPS: f64 = 25.0;
/// Classes that every bundled model of camera poses has, each true for four seconds in turn.
const TRUTH: [&str; 5] = ["walk", "fall", "lie_down", "getting_up", "stand"];

/// What runs the model, on the CPU with all its cores.
#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Program {
    /// `fallscope eval`
    Cli,
    /// The page, from choosing the files until the scores show
    Page,
}

#[derive(Parser)]
pub struct Options {
    /// As for `models`
    #[arg(
        long,
        value_delimiter = ',',
        default_value = "tcn,cnn1d,activity-map-2d,safer-stgcnpp,safer-dgstgcn,safer-msg3d,safer-posec3d"
    )]
    model: Vec<String>,
    /// Only these
    #[arg(long, value_delimiter = ',', default_value = "cli,page")]
    on: Vec<Program>,
    /// Lengths of recording, at 25 frames a second
    #[arg(long, value_delimiter = ',', default_value = "125,90000,900000")]
    frames: Vec<usize>,
    /// Recordings are cut to what one native thread labels in about this many seconds
    #[arg(long, default_value_t = 8.0)]
    limit: f64,
}

impl Default for Options {
    fn default() -> Self {
        Self::parse_from([""])
    }
}

/// What `bench/runs.bench.ts` writes.
#[derive(Deserialize)]
struct InPage {
    seconds: Vec<f64>,
    peak: f64,
    /// Repaints a second while the timeline zooms.
    repaints: f64,
}

pub fn run(bench: &Bench, options: &Options) -> Result<()> {
    let cli = bench.cli()?;
    if options.on.contains(&Program::Page) && !bench.no_build {
        page::build()?;
    }
    let columns = ["Model", "Frames", "Program", "Seconds", "Peak memory, MB", "Timeline's repaints a second"];
    table::heading("From files to scores", &columns);
    for name in &options.model {
        let subject = Subject::new(bench, &cli, name)?;
        let pace = subject.pace * FPS / subject.fps;
        let mut lengths: Vec<_> =
            options.frames.iter().map(|&own| own.min((pace * options.limit) as usize + 1)).collect();
        lengths.dedup();
        for frames in lengths {
            subject.record(frames)?;
            let truth = subject.folder().join("truth.txt");
            fs::write(
                &truth,
                (0..frames).flat_map(|frame| [TRUTH[frame / 100 % TRUTH.len()], "\n"]).collect::<String>(),
            )?;
            let repeats = if (frames as f64) < 1.5 * pace { 3 } else { 1 };
            let row = |program: &str, seconds: Vec<f64>, peak: f64, repaints: String| {
                let seconds = rounded(Timing::new(seconds)?.median()).to_string();
                let peak = format!("{:.0}", peak / 1e6);
                table::cells(&[name.clone(), frames.to_string(), program.into(), seconds, peak, repaints]);
                anyhow::Ok(())
            };
            if options.on.contains(&Program::Cli) {
                let mut arguments = subject.arguments("eval", &subject.model, "cpu", FPS);
                arguments.extend(["--truth".into(), truth.display().to_string()]);
                let runs = (0..repeats).map(|_| usage(&subject.python, &cli, &arguments));
                let (seconds, peaks): (Vec<f64>, Vec<f64>) = runs.collect::<Result<_>>()?;
                row("Command line", seconds, peaks.into_iter().fold(0.0, f64::max), String::new())?;
            }
            if options.on.contains(&Program::Page) {
                let variables = [("FALLSCOPE_MODEL", &*subject.model), ("FALLSCOPE_REPEATS", &repeats.to_string())];
                let InPage { seconds, peak, repaints } = in_browser("runs.bench.ts", subject.folder(), &variables)?;
                row("Page", seconds, peak, format!("{repaints:.0}"))?;
            }
        }
    }
    Ok(())
}
