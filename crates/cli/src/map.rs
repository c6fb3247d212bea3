//! `fallscope map`: activity maps as files that hold no poses.

use std::{
    collections::HashSet,
    fs,
    io::{self, Write},
    path::PathBuf,
    process::ExitCode,
    time::Instant,
};

use anyhow::{Context, Result, ensure};
use fallscope_pipeline::{
    evaluate::{Roles, Settings},
    maps::{self, Map, Picture, Posture},
    predict::{Choice, Dims, Engine, EngineOptions},
};
use pollster::block_on;

use crate::{
    complain,
    model::{RunFlags, Runner},
    output::{spare, write_whole},
    score::note,
};

/// Write each recording's activity map, as NAME.map.png and as NAME.map.npy, which `predict` and `eval` can label
#[derive(clap::Args, Debug)]
#[command(after_help = "\
Examples:
  fallscope map walk.npy --fps 30 --out maps/
  fallscope predict maps/walk.map.npy

A map is not anonymous: distances to known poses can reveal the pose.")]
pub struct Args {
    /// The folder to write to
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    run: RunFlags,
}

fn start(run: &RunFlags) -> Result<Runner> {
    let runner = run.start_with(maps::bundled_for, &[], &Roles::default(), &mut Settings::default())?;
    let card = runner.predictor.card();
    ensure!(card.architecture.is_map(), "{} makes no activity map; leave out --model for one that does", card.name);
    Ok(runner)
}

fn map_of(runner: &Runner, index: usize) -> Result<(Map, Vec<String>)> {
    let recording = runner.library.load(index)?;
    block_on(runner.predictor.map(&recording, runner.batch.features(&recording.name), 0))?.context("there is no map")
}

fn write_png(picture: &Picture, out: &mut dyn Write) -> io::Result<()> {
    let mut encoder = png::Encoder::new(out, picture.size[0] as u32, picture.size[1] as u32);
    encoder.set_color(png::ColorType::Grayscale);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&picture.pixels())?;
    Ok(writer.finish()?)
}

/// Prints the path of each file that it writes. A recording that fails is reported and costs no other.
pub fn run(args: &Args) -> Result<ExitCode> {
    let (runner, mut said, mut stems) = (start(&args.run)?, HashSet::new(), HashSet::new());
    fs::create_dir_all(&args.out).with_context(|| format!("cannot make the folder {}", args.out.display()))?;
    let (mut status, inputs) = (runner.status(), args.run.paths(&[]));
    for &index in &runner.batch.recordings {
        let summary = &runner.library.recordings()[index];
        let mut write = || -> Result<[PathBuf; 2]> {
            let stem = maps::file_stem(&summary.name);
            ensure!(stems.insert(stem.to_lowercase()), "another recording's map is named {stem}; map it by itself");
            let paths = ["npy", "png"].map(|end| args.out.join(format!("{stem}.{end}")));
            spare(&paths, &inputs)?;
            let (map, notes) = map_of(&runner, index)?;
            let assumed = summary.assumptions.iter().map(|assumption| format!("assumed {assumption}"));
            assumed.chain(notes).filter(|text| said.insert(text.clone())).for_each(|text| note(&text));
            write_whole(&paths[0], |out| out.write_all(&maps::to_npy(&map, runner.predictor.model())))?;
            write_whole(&paths[1], |out| write_png(&Picture::of(&map), out))?;
            Ok(paths)
        };
        match write() {
            Ok([numbers, picture]) => writeln!(io::stdout(), "{}\n{}", numbers.display(), picture.display())?,
            Err(error) => {
                complain(error.context(summary.name.clone()));
                status = ExitCode::FAILURE;
            }
        }
    }
    note(&format!("{} ran on {}", runner.predictor.card().name, runner.predictor.backend()));
    Ok(status)
}

/// Time the map of a 3D recording, and the choice of a basis from its first frames, and print JSON
#[derive(clap::Args, Debug)]
pub struct Measure {
    /// The frames over which 162 candidates are correlated
    #[arg(long, value_name = "N")]
    correlated: usize,
    #[command(flatten)]
    run: RunFlags,
}

/// Our side of `cargo xtask bench maps`.
pub fn measure(args: &Measure) -> Result<ExitCode> {
    fn timed<T>(mut work: impl FnMut() -> Result<T>) -> Result<(T, Vec<f64>)> {
        let first = work()?;
        let once = |_| {
            let start = Instant::now();
            work().map(|_| start.elapsed().as_secs_f64())
        };
        Ok((first, (0..5).map(once).collect::<Result<_>>()?))
    }
    let runner = start(&args.run)?;
    let recording = runner.library.load(runner.batch.recordings[0])?;
    let (map, map_seconds) = timed(|| block_on(runner.predictor.map(&recording, None, 0))?.context("there is no map"))?;

    let mut frames = maps::aligned(&recording, 0, Dims::Three)?.0;
    frames.truncate(args.correlated);
    let options = EngineOptions { choice: Choice::Cpu, threads: 1.try_into().ok(), ..EngineOptions::default() };
    let (engine, candidates) = (block_on(Engine::with(options))?, maps::centres(&frames, 162));
    let postures: Vec<_> = candidates.iter().map(Posture::of).collect();
    let choose = || Ok(block_on(maps::choose_basis(&engine, (candidates.clone(), postures.clone()), &frames))?);
    let (chosen, basis_seconds) = timed(choose)?;
    let report = serde_json::json!({
        "map_seconds": map_seconds, "basis_seconds": basis_seconds, "chosen": chosen,
        "basis": runner.predictor.model().basis().map(|basis| basis.poses()),
        "every_1000th": map.0.columns().iter().step_by(1000).map(|column| &column[..]).collect::<Vec<_>>(),
    });
    println!("{report}");
    Ok(ExitCode::SUCCESS)
}
