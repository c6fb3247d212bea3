//! Networks beside ONNX Runtime, natively and in the browser, and beside PyTorch on a GPU, on the same weights.
//!
//! Our side starts from a recording in memory, so it includes preprocessing. The peer is handed finished windows, at
//! whichever batch size suits it best. Peers read a `job.json` ([`Job`]), and check their logits against ours before they
//! time anything.

use std::{fs, thread};

use anyhow::Result;
use clap::{Parser, ValueEnum};
use serde::{Deserialize, Serialize};

use super::{
    Bench, Timing, in_browser,
    subject::Subject,
    table::{self, rounded},
};
use crate::{
    page,
    shell::{Run, command, root},
    tools::Tools,
};

/// An hour at 25 frames a second.
const MOST_WINDOWS: f64 = 90_000.0;
/// Above this many multiply-adds a window, onnxruntime-web needs minutes for each on a software adapter.
const MOST_ON_WEBGPU: f64 = 4e9;

/// Where both sides run.
#[derive(Clone, Copy, PartialEq, ValueEnum, Serialize)]
#[serde(rename_all = "lowercase")]
enum Place {
    /// The command-line tool's CPU kernels, beside native ONNX Runtime
    Native,
    /// The page's CPU kernels, beside onnxruntime-web's
    Wasm,
    /// The page's shaders, beside onnxruntime-web's
    Webgpu,
    /// The command-line tool's shaders, beside PyTorch on CUDA. FALLSCOPE_PYTHON must have torch and onnx
    Gpu,
}

#[derive(Parser)]
pub struct Options {
    /// Bundled models, model files, SAFER checkpoints, or safer-FAMILY for SAFER's sizes with formula weights
    #[arg(
        long,
        value_delimiter = ',',
        default_value = "cnn1d,safer-stgcnpp,safer-dgstgcn,safer-msg3d,safer-posec3d,activity-map-2d"
    )]
    model: Vec<String>,
    /// Only these
    #[arg(long, value_delimiter = ',', default_value = "native,wasm,webgpu")]
    on: Vec<Place>,
    /// Threads of each side on the CPU [default: 1, and one a core]
    #[arg(long, value_delimiter = ',')]
    threads: Vec<usize>,
    /// Windows in the recording [default: an hour's, or as many as take us about a second]
    #[arg(long)]
    windows: Option<usize>,
    /// Timed runs of ours
    #[arg(long, default_value_t = 3)]
    repeats: usize,
    /// On WebGPU, also PoseC3D and the graphs for one person, which take a software adapter many minutes
    #[arg(long)]
    slow: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self::parse_from([""])
    }
}

/// An exported network, `NAME.onnx`, with its first window in `NAME.f32`.
#[derive(Serialize, Deserialize)]
struct Exported {
    #[serde(skip_deserializing)]
    name: &'static str,
    /// Of one window.
    shape: Vec<usize>,
    /// Ours for that window, natively on the CPU.
    logits: Vec<f32>,
    multiply_adds: f64,
    /// The runs of it that one window takes.
    views: usize,
}

#[derive(Serialize)]
struct Job<'a> {
    /// The network, and perhaps its form for one person.
    graphs: &'a [Exported],
    threads: usize,
    /// Absolute and relative.
    tolerance: f64,
    /// The batch sizes to try, in order, until one call would take more than `longest_call` seconds.
    batches: [usize; 8],
    longest_call: f64,
    /// The least time spent on each.
    seconds: f64,
    /// For the page.
    place: Place,
    model: &'a str,
    fps: f64,
    repeats: usize,
}

/// The peer at its best, on one graph.
#[derive(Deserialize)]
struct Peer {
    version: String,
    batch: usize,
    rate: f64,
}

/// One case. It is also what `bench/browser.bench.ts` writes.
#[derive(Deserialize)]
struct Both {
    backend: String,
    windows: usize,
    seconds: Vec<f64>,
    peers: Vec<Peer>,
}

pub fn run(bench: &Bench, options: &Options) -> Result<()> {
    let cli = bench.cli()?;
    if options.on.iter().any(|place| matches!(place, Place::Wasm | Place::Webgpu)) {
        Tools::node(&root().join("bench"))?;
        if !bench.no_build {
            page::build()?;
        }
    }
    let mut counts = options.threads.clone();
    if counts.is_empty() {
        counts = vec![1, thread::available_parallelism()?.get()];
        counts.dedup();
    }
    table::heading(
        "Networks, in windows a second; GFLOP/s count the work that each side does",
        &["Model", "Case", "Fallscope", "GFLOP/s", "Peer", "Rate", "GFLOP/s", "Ratio", "Rate for one person", "Ratio"],
    );
    for name in &options.model {
        let subject = Subject::new(bench, &cli, name)?;
        let mut graphs = vec![export(&subject, &subject.model, "whole")?];
        if let Some(model) = subject.one_person()? {
            graphs.push(export(&subject, &model, "one-person")?);
        }
        for &place in &options.on {
            if place == Place::Gpu {
                compare(&subject, &graphs, place, 1, options)?;
            } else if place != Place::Webgpu {
                counts.iter().try_for_each(|&threads| compare(&subject, &graphs, place, threads, options))?;
            } else if options.slow || graphs[0].multiply_adds <= MOST_ON_WEBGPU {
                compare(&subject, if options.slow { &graphs } else { &graphs[..1] }, place, 1, options)?;
            } else {
                eprintln!("{name} is left out on WebGPU; --slow times it");
            }
        }
    }
    Ok(())
}

fn export(subject: &Subject, model: &str, name: &'static str) -> Result<Exported> {
    let file = |extension: &str| subject.folder().join(name).with_extension(extension);
    command(&subject.cli).args(["export", "--model", model, "--onnx"]).arg(file("onnx")).read()?;
    subject.record_windows(1)?;
    let printed = subject.measuring(model, "cpu", 1, 0).arg("--first-window").arg(file("f32")).read()?;
    let mut printed: serde_json::Value = serde_json::from_str(&printed)?;
    Ok(Exported { name, ..serde_json::from_value(printed["exported"].take())? })
}

/// Times both sides, and prints their row.
fn compare(subject: &Subject, graphs: &[Exported], place: Place, threads: usize, options: &Options) -> Result<()> {
    let (folder, repeats) = (subject.folder(), options.repeats);
    let slower = [1.0, 2.0, 40.0, 0.01][place as usize];
    let fitting = (subject.pace / slower).ceil() * threads as f64;
    subject.record_windows(options.windows.unwrap_or(fitting.min(MOST_WINDOWS) as usize))?;
    let job = Job {
        graphs,
        threads,
        tolerance: 1e-3,
        batches: [1, 4, 16, 64, 256, 1024, 4096, 16_384],
        longest_call: if place == Place::Gpu { 0.2 } else { 0.7 },
        seconds: 0.3,
        place,
        model: &subject.model,
        fps: subject.fps,
        repeats,
    };
    fs::write(folder.join("job.json"), serde_json::to_vec(&job)?)?;

    let in_page = matches!(place, Place::Wasm | Place::Webgpu);
    let native =
        subject.measure(if place == Place::Gpu { "gpu" } else { "cpu" }, threads, if in_page { 0 } else { repeats })?;
    let beside = |script: &str| -> Result<Both> {
        let peers = serde_json::from_str(&command(&subject.python).arg(script).arg(folder).read()?)?;
        Ok(Both { backend: native.backend.clone(), windows: native.windows, seconds: native.seconds.clone(), peers })
    };
    let (both, peer, peak) = match place {
        Place::Native => (beside("bench/onnxruntime_native.py")?, "ONNX Runtime", Some(native.peaks[0])),
        Place::Gpu => (beside("bench/torch_cuda.py")?, "PyTorch", None),
        Place::Wasm | Place::Webgpu => {
            let peak = (place == Place::Wasm).then_some(native.peaks[1]);
            (in_browser("browser.bench.ts", folder, &[])?, "onnxruntime-web", peak)
        }
    };

    let ours = both.windows as f64 / Timing::new(both.seconds)?.median();
    let flops = |multiply_adds: f64| {
        let of_peak = peak.map(|peak| format!(" of {:.0}", 2.0 * peak * threads as f64 / 1e9));
        format!("{}{}", rounded(2.0 * multiply_adds / 1e9), of_peak.unwrap_or_default())
    };
    let [theirs, alone] = [0, 1].map(|graph| both.peers.get(graph).map(|peer| peer.rate / graphs[graph].views as f64));
    let rate = |rate: Option<f64>| rate.map_or_default(|rate| rounded(rate).to_string());
    let ratio = |rate: Option<f64>| rate.map_or_default(|rate| format!("{:.1}x", ours / rate));
    let Peer { version, batch, rate: calls } = &both.peers[0];
    table::cells(&[
        subject.name.clone(),
        format!("{}, {} windows", both.backend, both.windows),
        rate(Some(ours)),
        flops(ours * native.multiply_adds),
        format!("{peer} {version}, batch {batch}"),
        rate(theirs),
        flops(calls * graphs[0].multiply_adds),
        ratio(theirs),
        rate(alone),
        ratio(alone),
    ]);
    Ok(())
}
