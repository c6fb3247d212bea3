//! Opens a model file: one of ours, or a checkpoint of the benchmark, which leaves some settings unsaid.

use std::{collections::BTreeMap, fmt, sync::Arc};

use fallscope_core::{FrameRate, LabelSet, Vocabulary};
use fallscope_formats::{Input, torch};
use fallscope_graph::{Tensor, Weights};
use serde::{Deserialize, Serialize};

use crate::{
    Architecture, Card, Error, Model,
    model::read_safetensors,
    networks::{cnn1d::Channels, fusion::Method, rgb::Rows, skeleton::Dims},
    recognise::{self, Unseen},
};

/// What the user says of a checkpoint. It outranks every hint.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Stated {
    /// Whether a graph network reads 2D or 3D poses.
    pub dims: Option<Dims>,
    /// The distance between a window's frames.
    pub stride: Option<usize>,
    /// What the outputs mean.
    pub labels: Option<Vocabulary>,
    /// Which rows of a feature file a window reads.
    pub feature_rows: Option<Rows>,
    /// What a CNN1D of 34 channels reads.
    pub channels: Option<Channels>,
}

/// A setting that the weights do not reveal, as it was decided.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Setting {
    /// The flag that states it, without its dashes.
    pub flag: String,
    /// Its value, as that flag takes it.
    pub value: String,
    /// Where that came from.
    pub source: Source,
}

/// Where a setting came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Source {
    /// The user.
    Stated,
    /// The `config.json` beside the checkpoint.
    Config,
    /// The training configuration inside the checkpoint.
    Metadata,
    /// The file's name.
    FileName,
    /// Nothing said otherwise.
    Assumed,
}

impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let source = match self.source {
            Source::Stated => "as stated",
            Source::Config => "from config.json",
            Source::Metadata => "from the checkpoint's metadata",
            Source::FileName => "from the file's name",
            Source::Assumed => "assumed",
        };
        write!(f, "--{} {} ({source})", self.flag, self.value)
    }
}

/// A model with the settings that had to be decided for it.
#[derive(Clone, Debug)]
pub struct Opened {
    /// The model.
    pub model: Model,
    /// Empty for our own files, which state everything.
    pub settings: Vec<Setting>,
}

/// What the RGB and fusion trainers write beside a checkpoint.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Config {
    model: String,
    dataset_type: Option<String>,
    model_frames: Option<usize>,
    center_frame_only: bool,
    feature_dir: Option<String>,
}

/// Opens a `torch.save` archive or a safetensors file. `config` is the `config.json` beside it.
pub fn open(file: &Input, config: Option<&Input>, stated: Stated) -> Result<Opened, Error> {
    let (weights, meta) = if file.head(2)?.starts_with(b"PK") {
        let torch::Checkpoint { tensors, meta } = torch::read(file)?;
        (tensors.into_iter().map(|(key, t)| (key, Arc::new(Tensor::new(t.shape, t.values)))).collect(), meta)
    } else {
        match read_safetensors(&file.bytes()?)? {
            (weights, Some(card)) => return Ok(Opened { model: Model::new(card, weights)?, settings: Vec::new() }),
            (weights, None) => (weights, BTreeMap::new()),
        }
    };
    let parse = |config: &Input| {
        serde_json::from_slice(&config.bytes()?)
            .map_err(|problem| Error::Metadata { field: "config.json", problem: problem.to_string() })
    };
    let config = config.map(parse).transpose()?.unwrap_or_default();
    Hints { name: file.stem(), meta, config, stated, settings: Vec::new() }.import(weights)
}

/// Makes a model of a bare state dict, which `name` is the file stem of.
pub fn import(name: &str, weights: Weights, stated: Stated) -> Result<Opened, Error> {
    Hints { name, meta: BTreeMap::new(), config: Config::default(), stated, settings: Vec::new() }.import(weights)
}

struct Hints<'a> {
    name: &'a str,
    meta: BTreeMap<String, String>,
    config: Config,
    stated: Stated,
    settings: Vec<Setting>,
}

impl Hints<'_> {
    fn import(mut self, weights: Weights) -> Result<Opened, Error> {
        let (architecture, outputs) = recognise::architecture(&weights, &mut self)?;
        let network = architecture.to_string();
        let misfit = |problem| Error::Misfit { network: network.clone(), problem };
        let (classes, stride) = match architecture {
            Architecture::MotionAgFormer(_) => (LabelSet::default(), 1),
            _ if architecture.visual_input().is_some() => (self.classes(outputs).map_err(misfit)?, 1),
            _ => (self.classes(outputs).map_err(misfit)?, self.stride()),
        };
        let about = BTreeMap::new();
        let card = Card { name: self.name.to_owned(), architecture, classes, fps: FrameRate::SAFER, stride, about };
        let model = Model::new(card, weights.clone())?;
        match weights.keys().find(|&key| !model.weights().contains_key(key) && !recognise::is_unused(key)) {
            Some(key) => Err(misfit(format!("`{key}` is no part of that network"))),
            None => Ok(Opened { model, settings: self.settings }),
        }
    }

    /// Takes the user's word, else the hint, else the default, and records which.
    fn decide<T: fmt::Display>(&mut self, flag: &str, stated: Option<T>, hint: Option<(T, Source)>, default: T) -> T {
        let (value, source) =
            stated.map(|value| (value, Source::Stated)).or(hint).unwrap_or((default, Source::Assumed));
        self.settings.push(Setting { flag: flag.to_owned(), value: value.to_string(), source });
        value
    }

    /// Whether the model has a property. A PYSKL checkpoint's configuration settles it by `marker`, or its name by one
    /// of `words`. The file's own name can only speak for it.
    fn marked<T>(&self, marker: &str, words: &[&str], [no, yes]: [T; 2]) -> Option<(T, Source)> {
        let named = |name: &str| {
            let name = name.to_lowercase().replace("non-wheelchair", "").replace("non_wheelchair", "");
            // `Skip` is glued to the word before it in the CNN1D configurations' names.
            let mut parts = name.split(|c: char| !c.is_alphanumeric());
            parts.any(|part| words.iter().any(|&word| part == word || (word == "skip" && part.ends_with(word))))
        };
        let (text, name) = (self.meta.get("config"), self.meta.get("config_name"));
        if text.is_some() || name.is_some() {
            let found = text.is_some_and(|text| text.contains(marker)) || name.is_some_and(|name| named(name));
            return Some((if found { yes } else { no }, Source::Metadata));
        }
        named(self.name).then_some((yes, Source::FileName))
    }

    fn stride(&mut self) -> usize {
        let hint = self.marked("SampleSkipFrames", &["skip"], [1, 3]);
        self.decide("stride", self.stated.stride, hint, 1)
    }

    /// Outputs that are not as many as the benchmark's classes are named by their number.
    fn classes(&mut self, outputs: usize) -> Result<LabelSet, String> {
        if self.stated.labels.is_none() && outputs != Vocabulary::Safer.classes().len() {
            return LabelSet::from_names((0..outputs).map(|output| output.to_string())).map_err(|e| e.to_string());
        }
        let configured =
            self.config.dataset_type.as_deref().and_then(|name| Some((name.parse().ok()?, Source::Config)));
        let subsets = [Vocabulary::Safer, Vocabulary::Wheelchair];
        let hint = configured.or_else(|| self.marked("aic_wheelchair", &["wheelchair", "wc"], subsets));
        let labels = self.decide("labels", self.stated.labels, hint, Vocabulary::Safer);
        match labels.classes().len() {
            count if count == outputs => Ok(labels.label_set()),
            count => Err(format!("it has {outputs} outputs, and --labels {labels} has {count} classes")),
        }
    }
}

impl Unseen for Hints<'_> {
    fn dims(&mut self) -> Dims {
        let hint = self.marked("use_3d_keypoints=True", &["3d"], [Dims::Two, Dims::Three]);
        self.decide("dims", self.stated.dims, hint, Dims::Two)
    }

    fn rows(&mut self) -> Rows {
        let config = &self.config;
        let of_windows = config.feature_dir.as_deref().is_some_and(|dir| dir.to_lowercase().contains("videomae"));
        let hint = match config.model_frames {
            _ if config.center_frame_only => Some(Rows::Centre),
            Some(1) => Some(Rows::First),
            Some(count) => Some(Rows::Spaced(count)),
            None => of_windows.then_some(Rows::First),
        };
        self.decide("feature-rows", self.stated.feature_rows, hint.map(|rows| (rows, Source::Config)), Rows::Spaced(16))
    }

    fn positions(&mut self) -> Channels {
        self.decide("channels", self.stated.channels, None, Channels::Neck)
    }

    fn concatenation(&mut self) -> Method {
        if self.config.model.starts_with("ogm") { Method::OgmGe } else { Method::Concat }
    }
}
