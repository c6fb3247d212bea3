//! `basis`: chooses the 32 poses of an activity map.

use std::{
    fs,
    io::{Write, stdout},
    path::{Path, PathBuf},
    time::Instant,
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::Args;
use fallscope_core::FrameRate;
use fallscope_formats::{Input, joint_list};
use fallscope_pipeline::{
    maps::{self, Basis, JOINTS, MOST_CANDIDATES, Pose, Posture, SIDE},
    open::{HintFlags, Library},
    predict::{Choice, Dims, Engine},
};
use pollster::block_on;
use serde::{Deserialize, Serialize};

use crate::{data, resume::write_whole};

/// The version of a basis file's format.
const VERSION: u32 = 1;

/// Choose and order the 32 poses that an activity map measures frames against
#[derive(Args)]
pub struct Choose {
    /// Pose files or dataset folders, over whose frames the candidates are correlated
    #[arg(required = true)]
    data: Vec<PathBuf>,
    /// The basis file to write, such as basis.json, which `fit --basis` takes
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Take each frame of this pose file as a candidate, instead of the data's cluster centres
    #[arg(long, value_name = "FILE")]
    candidates: Option<PathBuf>,
    /// The posture of some candidates, counted from 0, such as standing=0-31,chair=32-59 [default: by their shape]
    #[arg(long, value_name = "POSTURE=A-B", value_delimiter = ',', requires = "candidates")]
    postures: Vec<String>,
    /// How many cluster centres are candidates
    #[arg(long, value_name = "N", default_value_t = 162, conflicts_with = "candidates")]
    clusters: usize,
    /// Whether the basis is for poses in a picture or in space
    #[arg(long, value_name = "2|3", default_value = "3")]
    dims: Dims,
    /// Replace FILE if it exists
    #[arg(long)]
    overwrite: bool,
    #[command(flatten)]
    flags: HintFlags,
}

#[derive(Serialize, Deserialize)]
struct BasisFile {
    version: u32,
    #[serde(flatten)]
    basis: Basis,
}

/// Reads what the command wrote.
pub fn read(path: &Path) -> Result<Basis> {
    let read = || -> Result<Basis> {
        let text = fs::read_to_string(path)?;
        let file: serde_json::Value = serde_json::from_str(text.trim_start_matches('\u{feff}'))?;
        ensure!(file["version"] == VERSION, "it must say `\"version\": {VERSION}`, as `fallscope-train basis` writes");
        let BasisFile { basis, .. } = serde_json::from_value(file)?;
        basis.check().map_err(|problem| anyhow!(problem))?;
        Ok(basis)
    };
    read().with_context(|| format!("could not use the basis {}", path.display()))
}

/// The basis, if it is of poses with these coordinates.
pub fn of_dims(basis: Basis, dims: Dims) -> Result<Basis> {
    let is_flat = basis.candidates.as_flattened().iter().all(|joint| joint[2] == 0.0);
    ensure!(is_flat == (dims == Dims::Two), "the basis is not of {dims}D poses; `basis --dims {dims}` makes one");
    Ok(basis)
}

/// Cluster centres of aligned poses, with their postures.
pub fn clustered(frames: &[Pose], count: usize) -> (Vec<Pose>, Vec<Posture>) {
    with_postures(maps::centres(frames, count))
}

fn with_postures(candidates: Vec<Pose>) -> (Vec<Pose>, Vec<Posture>) {
    let postures = candidates.iter().map(Posture::of).collect();
    (candidates, postures)
}

/// Applies a statement such as `chair=32-59` or `lying=7`.
fn state_posture(postures: &mut [Posture], statement: &str) -> Result<()> {
    let (name, range) = statement.split_once('=').context("it has no `=`")?;
    let (first, last) = range.split_once('-').unwrap_or((range, range));
    let (count, range) = (postures.len(), first.trim().parse::<usize>()?..=last.trim().parse()?);
    let stated = postures.get_mut(range).filter(|stated| !stated.is_empty());
    stated.with_context(|| format!("that is no range within the {count} candidates"))?.fill(name.trim().parse()?);
    Ok(())
}

impl Choose {
    /// Each frame of each recording's main person, in body heights.
    fn poses(&self, library: &Library) -> Result<Vec<Pose>> {
        let mut poses = Vec::new();
        for index in 0..library.recordings().len() {
            let recording = library.load(index)?;
            poses.extend(maps::person(&recording, 0, self.dims).with_context(|| format!("`{}`", recording.name))?.0);
        }
        Ok(poses)
    }

    /// The frames of a file are of any people, so each has its own height.
    fn read_candidates(&self, path: &Path) -> Result<(Vec<Pose>, Vec<Posture>)> {
        let mut poses = match path.is_file().then(|| joint_list::read(&Input::open(path)?, JOINTS.len())).transpose()? {
            Some(Some(_)) if self.dims == Dims::Two => bail!("its poses are 3D; leave out --dims 2"),
            Some(Some(joints)) => joints.as_chunks().0.to_vec(),
            _ => self.poses(&data::open(path, self.flags.hints())?)?,
        };
        for (number, pose) in poses.iter_mut().enumerate() {
            maps::in_heights(std::slice::from_mut(pose), Dims::Three, FrameRate::ASSUMED);
            *pose = maps::placed(pose);
            ensure!(pose.as_flattened().iter().all(|value| value.is_finite()), "frame {number} lacks a joint");
        }
        let (poses, mut postures) = with_postures(poses);
        for statement in &self.postures {
            state_posture(&mut postures, statement).with_context(|| format!("--postures {statement}"))?;
        }
        Ok((poses, postures))
    }

    /// Writes the basis, and prints what the reduction and the ordering achieved.
    pub fn run(&self) -> Result<()> {
        ensure!(
            self.overwrite || !self.out.exists(),
            "{} exists; name another file, or pass --overwrite",
            self.out.display()
        );
        ensure!(
            (SIDE..=MOST_CANDIDATES).contains(&self.clusters),
            "--clusters must be from {SIDE} to {MOST_CANDIDATES}"
        );
        let mut frames = Vec::new();
        for path in &self.data {
            let poses = data::open(path, self.flags.hints()).and_then(|library| self.poses(&library));
            frames.extend(poses.with_context(|| format!("cannot use {}", path.display()))?.iter().map(maps::placed));
        }
        let candidates = match &self.candidates {
            Some(path) => self.read_candidates(path).with_context(|| format!("cannot use {}", path.display()))?,
            None => clustered(&frames, self.clusters),
        };
        let (engine, started) = (block_on(Engine::new(Choice::Cpu))?, Instant::now());
        let basis = block_on(maps::choose_basis(&engine, candidates, &frames))?;
        let seconds = started.elapsed().as_secs_f64();
        write_whole(&self.out, &serde_json::to_vec(&BasisFile { version: VERSION, basis: basis.clone() })?)?;

        let counts = |chosen: &[Posture]| {
            Posture::ALL.map(|own| format!("{} {own}", chosen.iter().filter(|&&other| other == own).count())).join(", ")
        };
        let ([all, kept, ordered], rows) = (basis.stages(), basis.rows.iter());
        writeln!(stdout(), "{} candidates: {}", all.count, counts(&basis.postures))?;
        writeln!(stdout(), "{SIDE} kept: {}", counts(&rows.map(|&row| basis.postures[row]).collect::<Vec<_>>()))?;
        writeln!(
            stdout(),
            "mean correlation: {:.3} before, {:.3} after",
            all.mean_correlation(),
            kept.mean_correlation()
        )?;
        writeln!(stdout(), "path length: {:.3} before, {:.3} after", kept.path_length(), ordered.path_length())?;
        writeln!(stdout(), "correlated over {} frames, reduced and ordered in {seconds:.2} s", frames.len())?;
        Ok(())
    }
}
