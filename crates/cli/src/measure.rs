//! `fallscope measure`: our side of `cargo xtask bench models`.

use std::{process::ExitCode, time::Instant};

use anyhow::Result;
use fallscope_pipeline::{
    evaluate::{Roles, Settings},
    predict::exported_windows,
};
use pollster::block_on;

use crate::model::RunFlags;

/// The windows whose input and logits are printed.
const SHOWN: usize = 2;

/// Time a model on every whole window of a recording, preprocessing included, and print JSON
#[derive(clap::Args, Debug)]
pub struct Args {
    /// Timed runs, after one that is not timed
    #[arg(long, default_value_t = 5)]
    repeats: usize,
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
    let timed = |_| {
        let start = Instant::now();
        once().map(|_| start.elapsed().as_secs_f64())
    };
    let seconds = (0..args.repeats).map(timed).collect::<Result<Vec<_>, _>>()?;

    let first = exported_windows(predictor.model(), &recording, SHOWN.min(windows))?;
    // PoseC3D sees each window twice, and the exported network is one of those views.
    let views = program.output_length() / first.outputs;
    let logits: Vec<_> = logits.chunks(first.outputs).step_by(views).take(SHOWN).flatten().collect();
    let (backend, span) = (predictor.backend().to_string(), predictor.card().span());
    let fps = predictor.card().fps;
    let report = serde_json::json!({
        "backend": backend, "windows": windows, "seconds": seconds, "span": span, "fps": fps, "views": views,
        "first": first, "logits": logits,
    });
    println!("{report}");
    Ok(ExitCode::SUCCESS)
}
