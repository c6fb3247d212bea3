//! A model to time, with made-up recordings of the lengths that suit it.

use std::{
    collections::HashMap,
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Result, ensure};
use fallscope_testkit::golden_weights;
use safetensors::{Dtype, tensor::TensorView};
use serde::Deserialize;
use serde_json::json;

use super::Bench;
use crate::shell::{Run, command};

/// The benchmark's networks, whose real weights are gated: the family, the golden folder whose formula gives weights of
/// the same shapes, and the width of those that have a second person.
const FORMULAS: [(&str, &str, Option<usize>); 4] = [
    ("stgcnpp", "stgcnpp_2d", Some(64)),
    ("dgstgcn", "dgstgcn_3d", Some(64)),
    ("msg3d", "msg3d_2d", Some(96)),
    ("posec3d", "posec3d", None),
];

/// The entry for a name such as `safer-msg3d`. A bare family can be a bundled model's name.
fn formula(name: &str) -> Option<&'static (&'static str, &'static str, Option<usize>)> {
    FORMULAS.iter().find(|own| name.strip_prefix("safer-") == Some(own.0))
}

/// What `fallscope measure` prints.
#[derive(Deserialize)]
pub struct Measured {
    pub backend: String,
    pub windows: usize,
    pub seconds: Vec<f64>,
    /// Frames of the recording that a window spans.
    span: usize,
    /// The model's own rate, at which each frame starts a window.
    fps: f64,
    /// Those of a window, after the engine's rewrites.
    pub multiply_adds: f64,
    /// The most multiply-adds a second of one core: with its widest vectors, and with 128 bits.
    pub peaks: [f64; 2],
}

/// The programs, and a folder with the model and `poses.npy`.
pub struct Subject {
    pub name: String,
    /// As `--model` takes it.
    pub model: String,
    pub cli: PathBuf,
    pub python: PathBuf,
    scratch: tempfile::TempDir,
    pub fps: f64,
    span: usize,
    /// About how many windows a second one native thread runs.
    pub pace: f64,
}

impl Subject {
    /// `name` is a bundled model, a [`formula`]'s name or a file.
    pub fn new(bench: &Bench, cli: &Path, name: &str) -> Result<Self> {
        let scratch = bench.scratch()?;
        let model = match formula(name) {
            Some((_, folder, _)) => write_formula(folder, None, &scratch.path().join("network.safetensors"))?,
            None => Path::new(name).canonicalize().map_or(name.into(), |file| file.display().to_string()),
        };
        let (cli, python) = (cli.into(), bench.python()?);
        let mut subject = Self { name: name.into(), model, cli, python, scratch, fps: 25.0, span: 1, pace: 0.0 };
        subject.record(2)?;
        Measured { fps: subject.fps, span: subject.span, .. } = subject.measure("cpu", 1, 0)?;
        for windows in [1, 16, 1024, 16_384] {
            subject.record_windows(windows)?;
            let measured = subject.measure("cpu", 1, 1)?;
            ensure!(measured.windows > 0, "{name} has no whole window in {} frames", subject.span);
            subject.pace = measured.windows as f64 / measured.seconds[0];
            if subject.pace < 32.0 * windows as f64 {
                break;
            }
        }
        Ok(subject)
    }

    pub fn folder(&self) -> &Path {
        self.scratch.path()
    }

    /// The same network without the benchmark's empty second person, if it has one.
    pub fn one_person(&self) -> Result<Option<String>> {
        let Some(&(family, folder, Some(width))) = formula(&self.name) else {
            return Ok(None);
        };
        let architecture = json!({"family": family, "width": width, "dims": "2", "second_person": false});
        write_formula(folder, Some(architecture.to_string()), &self.folder().join("one-person.safetensors")).map(Some)
    }

    /// Writes `poses.npy`.
    pub fn record(&self, frames: usize) -> Result<()> {
        let poses = self.folder().join("poses.npy");
        command(&self.python).arg("bench/recording.py").arg(poses).arg(frames.to_string()).read().map(drop)
    }

    /// The same, with just enough frames for these whole windows.
    pub fn record_windows(&self, windows: usize) -> Result<()> {
        self.record(windows + self.span - 1)
    }

    /// The arguments that run `model` on the recording.
    pub fn arguments(&self, task: &str, model: &str, backend: &str, fps: f64) -> Vec<String> {
        let (poses, fps) = (self.folder().join("poses.npy").display().to_string(), fps.to_string());
        [task, &poses, "--model", model, "--fps", &fps, "--size", "1920x1080", "--backend", backend]
            .map(Into::into)
            .into()
    }

    /// `fallscope measure` with this model or another form of it.
    pub fn measuring(&self, model: &str, backend: &str, threads: usize, repeats: usize) -> Command {
        let mut measure = command(&self.cli);
        measure.args(self.arguments("measure", model, backend, self.fps));
        measure.args(["--threads", &threads.to_string(), "--repeats", &repeats.to_string()]);
        measure
    }

    /// Times the model natively.
    pub fn measure(&self, backend: &str, threads: usize, repeats: usize) -> Result<Measured> {
        Ok(serde_json::from_str(&self.measuring(&self.model, backend, threads, repeats).read()?)?)
    }
}

/// Writes a bare state dict or, given the architecture of a network for one person, a model file.
fn write_formula(folder: &str, one_person: Option<String>, file: &Path) -> Result<String> {
    const INPUTS: usize = 17 * 3;
    let tensors: Vec<(String, Vec<usize>, Vec<u8>)> = golden_weights(folder)
        .map(|(key, shape, values)| {
            // MS-G3D norms each person's input apart.
            let shape = if one_person.is_some() && key.contains("data_bn") { vec![INPUTS] } else { shape };
            let bytes = values[..shape.iter().product()].iter().flat_map(|value| value.to_le_bytes()).collect();
            (key, shape, bytes)
        })
        .collect();
    let classes = json!((0..15).map(|class| format!("class {class}")).collect::<Vec<_>>()).to_string();
    let card = one_person.map(|architecture| {
        let plain = [("format", "fallscope"), ("format_version", "1"), ("fps", "25"), ("stride", "1"), ("about", "{}")];
        let own = [("name", folder), ("architecture", &architecture), ("classes", &classes)];
        plain.into_iter().chain(own).map(|(key, value)| (key.into(), value.into())).collect::<HashMap<_, _>>()
    });
    let views = tensors.iter().map(|(key, shape, bytes)| Ok((key, TensorView::new(Dtype::F32, shape.clone(), bytes)?)));
    fs::write(file, safetensors::serialize(views.collect::<Result<Vec<_>>>()?, card)?)?;
    Ok(file.display().to_string())
}
