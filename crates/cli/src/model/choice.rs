//! From `--model` and its companions to a model.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use fallscope_core::Vocabulary;
use fallscope_pipeline::{
    open::{Input, Library},
    predict::{Channels, Dims, Model, Models, Opened, Rows, Stated, bundled_model, open_checkpoint},
};

use crate::score::note;

/// Which model, and what its checkpoint does not state.
#[derive(clap::Args, Debug)]
#[command(next_help_heading = "Model")]
pub struct ModelFlags {
    /// A bundled model (see `fallscope models`), or a .safetensors or PyTorch file
    #[arg(long, value_name = "NAME|FILE")]
    model: Option<PathBuf>,
    /// Whether a graph network reads 2D or 3D poses
    #[arg(long, value_name = "2|3")]
    dims: Option<Dims>,
    /// The distance between a window's frames: 1 or 3 in the benchmark
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=16))]
    stride: Option<u8>,
    /// The feature rows that a window reads: 16 for CLIP and DINOv3, `first` for VideoMAE, or `centre`
    #[arg(long, value_name = "ROWS")]
    feature_rows: Option<Rows>,
    /// What a CNN1D of 34 channels reads: neck or pixels
    #[arg(long, value_name = "KIND")]
    channels: Option<Channels>,
}

fn announced(Opened { model, settings }: Opened) -> Model {
    if !settings.is_empty() {
        let settings: Vec<_> = settings.iter().map(ToString::to_string).collect();
        note(&format!("{} is {}, with {}", model.card().name, model.card().architecture, settings.join(", ")));
    }
    model
}

impl ModelFlags {
    fn stated(&self, labels: Option<Vocabulary>) -> Stated {
        let Self { dims, feature_rows, channels, .. } = *self;
        Stated { dims, stride: self.stride.map(usize::from), labels, feature_rows, channels }
    }

    /// The model's file, and then the `config.json` beside it, as far as they exist.
    pub fn files(&self) -> Vec<PathBuf> {
        let Some(file) = self.model.as_ref().filter(|path| path.is_file()) else { return Vec::new() };
        [file.clone(), file.with_file_name("config.json")].into_iter().filter(|path| path.is_file()).collect()
    }

    /// The model that `--model` names, else the default one.
    pub fn open(&self, labels: Option<Vocabulary>) -> Result<Model> {
        let files = self.files().iter().map(|path| Input::open(path)).collect::<Result<Vec<_>, _>>()?;
        match files.split_first() {
            Some((file, configs)) => Ok(announced(open_checkpoint(file, configs, self.stated(labels))?)),
            None => Ok(bundled_model(self.model.as_deref().map(Path::to_string_lossy).as_deref())?),
        }
    }

    /// As [`Self::open`], but a checkpoint among the opened files comes before the default model, as on the page, and
    /// then the bundled model that is named `usual`.
    pub fn open_among(&self, library: &Library, labels: Option<Vocabulary>, usual: Option<&str>) -> Result<Model> {
        if self.model.is_some() {
            return self.open(labels);
        }
        let Models { mut classifiers, errors, .. } = Models::of(library, self.stated(labels));
        if let Some(error) = errors.into_iter().next() {
            return Err(error.into());
        }
        if classifiers.len() > 1 {
            bail!("there are {} checkpoints among the files; --model chooses one", classifiers.len());
        }
        classifiers.pop().map_or_else(|| Ok(bundled_model(usual)?), |opened| Ok(announced(opened)))
    }
}
