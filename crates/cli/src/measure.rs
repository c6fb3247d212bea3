//! `fallscope measure`: our side of `cargo xtask bench models`.

use std::{path::PathBuf, process::ExitCode, time::Instant};

use anyhow::Result;
use fallscope_pipeline::{
    evaluate::{Roles, Settings},
    predict::{Choice, Engine, EngineOptions, exported_windows},
};
use pollster::block_on;
use serde_json::json;

use crate::{
    model::RunFlags,
    output::{spare, write_whole},
};

/// Time a model on every whole window of a recording, preprocessing included, and print JSON
#[derive(clap::Args, Debug)]
pub struct Args {
    /// Timed runs, after one that is not timed
    #[arg(long, default_value_t = 5)]
    repeats: usize,
    /// Write the first window as the exported network takes it, in little-endian f32
    #[arg(long, value_name = "FILE")]
    first_window: Option<PathBuf>,
    #[command(flatten)]
    run: RunFlags,
}

/// Times the first recording.
pub fn run(args: &Args) -> Result<ExitCode> {
    let runner = args.run.start(&[], &Roles::default(), &mut Settings::default())?;
    let (predictor, recording) = (&runner.predictor, runner.library.load(runner.batch.recordings[0])?);
    let program = block_on(predictor.logits_program())?;
    let once = || block_on(predictor.raw(&program, &recording, runner.batch.features(&recording.name)));
    let (windows, logits) = once()?;
    let multiply_adds = program.multiply_adds() as f64 / windows.max(1) as f64;
    let timed = |_| {
        let start = Instant::now();
        once().map(|_| start.elapsed().as_secs_f64())
    };
    let seconds = (0..args.repeats).map(timed).collect::<Result<Vec<_>, _>>()?;

    let mut exported = None;
    if let Some(path) = &args.first_window {
        spare([path], &args.run.paths(&[]))?;
        let first = exported_windows(predictor.model(), &recording, 1)?;
        write_whole(path, |out| first.windows.iter().try_for_each(|value| out.write_all(&value.to_le_bytes())))?;
        // PoseC3D sees each window twice, and the exported network is one of those views.
        let (views, logits) = (program.output_length() / first.outputs, logits.get(..first.outputs));
        exported =
            Some(json!({"shape": first.shape, "multiply_adds": first.multiply_adds, "views": views, "logits": logits}));
    }
    let (backend, span) = (predictor.backend().to_string(), predictor.card().span());
    let fps = predictor.card().fps;
    let peak = |vector_bits| {
        let options = EngineOptions { choice: Choice::Cpu, vector_bits, ..EngineOptions::default() };
        block_on(Engine::with(options)).map(|engine| engine.peak())
    };
    let peaks = [peak(None)?, peak(Some(128))?];
    let report = json!({
        "backend": backend, "windows": windows, "seconds": seconds, "span": span, "fps": fps,
        "multiply_adds": multiply_adds, "peaks": peaks, "exported": exported,
    });
    println!("{report}");
    Ok(ExitCode::SUCCESS)
}
