//! The file from which a run that was cut short goes on.

use std::{
    collections::HashMap,
    fs,
    io::Write,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result, ensure};
use fallscope_graph::{Tensor, Weights};
use safetensors::{Dtype, SafeTensors, tensor::TensorView};

/// The version of the format.
const VERSION: &str = "1";
/// The names of the tensors that are not weights.
const VECTORS: [&str; 4] = ["resume.first", "resume.second", "resume.visual_losses", "resume.pose_losses"];

/// All that changes during a run.
pub struct Snapshot {
    /// Steps taken.
    pub steps: usize,
    /// The parameters.
    pub weights: Weights,
    /// The optimiser's running means.
    pub moments: [Vec<f32>; 2],
    /// What the loss remembers.
    pub history: [Vec<f32>; 2],
}

/// Where the run that writes `model` keeps its snapshot.
pub fn path_for(model: &Path) -> PathBuf {
    model.with_added_extension("resume")
}

/// Writes a file whole or not at all.
pub fn write_whole(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || -> Result<()> {
        let partial = path.with_added_extension("partial");
        let mut file = fs::File::create(&partial)?;
        file.write_all(bytes)?;
        file.sync_all()?;
        Ok(fs::rename(partial, path)?)
    };
    write().with_context(|| format!("could not write {}", path.display()))
}

impl Snapshot {
    /// Saves it. `run` is a digest of the recipe and the data.
    pub fn write(&self, path: &Path, run: &str) -> Result<()> {
        let vectors = VECTORS.into_iter().zip(self.moments.iter().chain(&self.history));
        let tensors = vectors
            .map(|(name, values)| (name, vec![values.len()], values))
            .chain(self.weights.iter().map(|(key, tensor)| (key.as_str(), tensor.shape.clone(), &tensor.data)))
            .map(|(name, shape, values)| Ok((name, TensorView::new(Dtype::F32, shape, bytemuck::cast_slice(values))?)));
        let facts = [("resume", VERSION), ("run", run), ("steps", &self.steps.to_string())];
        let facts = facts.into_iter().map(|(name, value)| (name.to_owned(), value.to_owned())).collect();
        write_whole(path, &safetensors::serialize(tensors.collect::<Result<Vec<_>>>()?, Some(facts))?)
    }

    /// Reads what the same `run` saved.
    pub fn read(path: &Path, run: &str) -> Result<Self> {
        let bytes = fs::read(path)?;
        let facts: HashMap<_, _> = SafeTensors::read_metadata(&bytes)?.1.metadata().clone().unwrap_or_default();
        let fact = |name: &str| facts.get(name).map_or("", String::as_str);
        ensure!(fact("resume") == VERSION, "another version of this program wrote it");
        ensure!(fact("run") == run, "it belongs to a run with another recipe, seed, starting model or data");
        let mut weights = Weights::new();
        for (name, view) in SafeTensors::deserialize(&bytes)?.iter() {
            ensure!(view.dtype() == Dtype::F32, "`{name}` is not f32");
            weights.insert(
                name.to_owned(),
                Arc::new(Tensor::new(view.shape(), bytemuck::pod_collect_to_vec(view.data()))),
            );
        }
        let [first, second, visual, pose] = VECTORS.map(|name| weights.remove(name).map_or_default(|t| t.data.clone()));
        Ok(Self { steps: fact("steps").parse()?, weights, moments: [first, second], history: [visual, pose] })
    }
}
