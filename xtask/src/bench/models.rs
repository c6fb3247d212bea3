//! A network beside ONNX Runtime, natively and in the browser, on the same weights.
//!
//! Our side starts from a recording in memory, so it includes preprocessing. The peer is handed finished windows, at
//! whichever batch size suits it best. Peers read a `job.json` ([`Job`]) and a `model.onnx`, and check their logits
//! against ours before they time anything.

use std::{fs, path::Path, thread};

use anyhow::{Result, ensure};
use clap::{Parser, ValueEnum};
use serde::{Deserialize, Serialize};

use super::{Bench, Timing, table::Table};
use crate::{
    page,
    shell::{Run, command, root},
    tools::Tools,
};

/// An hour at 25 frames a second.
const MOST_WINDOWS: f64 = 90_000.0;

/// Where both sides run.
#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Place {
    /// The command-line tool's CPU kernels, beside native ONNX Runtime
    Native,
    /// The page's CPU kernels, beside onnxruntime-web's
    Wasm,
    /// The page's shaders, beside onnxruntime-web's
    Webgpu,
}

#[derive(Parser)]
pub struct Options {
    /// A bundled model, a model file or a SAFER checkpoint
    #[arg(long, default_value = "cnn1d")]
    model: String,
    /// Only these
    #[arg(long, value_delimiter = ',', default_value = "native,wasm,webgpu")]
    on: Vec<Place>,
    /// Windows in the recording [default: an hour's, or fewer for a large model or WebGPU]
    #[arg(long)]
    windows: Option<usize>,
    /// Timed runs of ours
    #[arg(long, default_value_t = 5)]
    repeats: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self::parse_from([""])
    }
}

/// What `fallscope measure` prints.
#[derive(Deserialize)]
struct Measured {
    backend: String,
    windows: usize,
    seconds: Vec<f64>,
    /// Frames of the recording that a window spans.
    span: usize,
    /// The model's own rate, at which each frame starts a window.
    fps: f64,
    /// The runs of the exported network that one window takes.
    views: usize,
    first: Windows,
    /// Of those, natively on the CPU.
    logits: Vec<f32>,
}

/// A recording's first few windows.
#[derive(Serialize, Deserialize)]
struct Windows {
    /// Of one, as the exported network takes it.
    shape: Vec<usize>,
    windows: Vec<f32>,
    multiply_adds: f64,
}

#[derive(Serialize)]
struct Job<'a> {
    #[serde(flatten)]
    first: &'a Windows,
    logits: &'a [f32],
    /// Absolute and relative.
    tolerance: f64,
    /// The batch sizes to try, in order, until one call would take more than `longest_call` seconds.
    batches: [usize; 7],
    longest_call: f64,
    /// The least time spent on each.
    seconds: f64,
    /// For the page.
    model: &'a str,
    fps: f64,
    views: usize,
    repeats: usize,
}

/// The peer at its best.
#[derive(Deserialize)]
struct Peer {
    version: String,
    batch: usize,
    rate: f64,
}

/// What `bench/browser.bench.ts` writes.
#[derive(Deserialize)]
struct InBrowser {
    backend: String,
    windows: usize,
    seconds: Vec<f64>,
    peer: Peer,
}

pub fn run(bench: &Bench, options: &Options) -> Result<()> {
    let (cli, python, scratch) = (bench.cli()?, bench.python()?, bench.scratch()?);
    let folder = scratch.path();
    let model =
        Path::new(&options.model).canonicalize().map_or(options.model.clone(), |file| file.display().to_string());
    let poses = folder.join("poses.npy");
    let record = |frames: usize| command(&python).arg("bench/recording.py").arg(&poses).arg(frames.to_string()).read();
    let measure = |threads: usize, repeats: usize, fps: f64| -> Result<Measured> {
        let flags = ["--backend", "cpu", "--threads", &threads.to_string(), "--repeats", &repeats.to_string()];
        let printed = command(&cli)
            .arg("measure")
            .arg(&poses)
            .args(["--model", &model, "--fps", &fps.to_string(), "--size", "1920x1080"])
            .args(flags)
            .read()?;
        Ok(serde_json::from_str(&printed)?)
    };

    command(&cli).args(["export", "--model", &model, "--onnx"]).arg(folder.join("model.onnx")).read()?;
    record(150)?;
    let fps = measure(1, 0, 25.0)?.fps;
    let sample = measure(1, 0, fps)?;
    ensure!(sample.windows > 0, "the model's window is longer than the benchmark allows for");
    let batches = [1, 4, 16, 64, 256, 1024, 4096];
    let (first, logits, views, repeats) = (&sample.first, &sample.logits, sample.views, options.repeats);
    let job = Job {
        first,
        logits,
        fps,
        views,
        tolerance: 1e-3,
        batches,
        longest_call: 1.5,
        seconds: 0.5,
        model: &model,
        repeats,
    };
    fs::write(folder.join("job.json"), serde_json::to_vec(&job)?)?;

    if options.on.iter().any(|&place| place != Place::Native) && !bench.no_build {
        page::build()?;
    }
    let table = Table::new(&options.model, "windows a second");
    for &place in &options.on {
        let budget = if place == Place::Webgpu { 5e9 } else { 1e11 };
        let windows = options.windows.unwrap_or((budget / first.multiply_adds).clamp(8.0, MOST_WINDOWS) as usize);
        record(windows + sample.span - 1)?;
        let row = |case: &str, windows: usize, seconds, name: &str, peer: Peer| {
            let name = format!("{name} {}, batch {}", peer.version, peer.batch);
            let case = format!("{case}, {windows} windows");
            Timing::new(seconds)
                .map(|timing| table.row(&case, windows as f64 / timing.median(), &name, peer.rate / views as f64))
        };
        if place == Place::Native {
            let mut counts = vec![1, thread::available_parallelism()?.get()];
            counts.dedup();
            for threads in counts {
                let mut peer = command(&python);
                let peer = peer.arg("bench/onnxruntime_native.py").arg(folder).arg(threads.to_string()).read()?;
                let ours = measure(threads, repeats, fps)?;
                row(&ours.backend, ours.windows, ours.seconds, "ONNX Runtime", serde_json::from_str(&peer)?)?;
            }
        } else {
            let both = in_browser(folder, place)?;
            row(&both.backend, both.windows, both.seconds, "onnxruntime-web", both.peer)?;
        }
    }
    Ok(())
}

fn in_browser(folder: &Path, place: Place) -> Result<InBrowser> {
    Tools::node(&root().join("bench"))?;
    let place = if place == Place::Wasm { "wasm" } else { "webgpu" };
    super::in_browser("browser.bench.ts", folder, &[("FALLSCOPE_PLACE", place)])
}
