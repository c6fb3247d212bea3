//! Recipes: TOML files that say what is trained, and how.

use std::{collections::BTreeMap, fs, num::NonZeroUsize, path::Path};

use anyhow::{Context, Result, anyhow, ensure};
use fallscope_core::{FrameRate, LabelSet, Vocabulary};
use fallscope_models::Architecture;
use serde::{Deserialize, Serialize};

/// The newest version of the format.
const VERSION: u32 = 1;

/// Everything but the data that decides a run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Recipe {
    /// The version of the format.
    pub version: u32,
    /// The folders, inside each folder of data, that are trained on. If there are none, the folder itself is.
    #[serde(default)]
    pub datasets: Vec<String>,
    /// The model's outputs. Frames of other classes are left out. By default, those of the data.
    pub classes: Option<LabelSet>,
    /// If there is one, the model's outputs are its classes, and those of the data are translated to them.
    pub vocabulary: Option<Vocabulary>,
    /// Passes over the data.
    pub epochs: NonZeroUsize,
    /// Samples in a step.
    pub batch: NonZeroUsize,
    /// Fixes the starting weights and every random choice.
    #[serde(default)]
    pub seed: u64,
    /// The share of each target that is spread over all classes.
    #[serde(default)]
    pub smoothing: f32,
    /// Whether the weights are saved in 16 bits, at half the size.
    #[serde(default)]
    pub half: bool,
    /// Free text by topic, which is kept in the model file and shown with the model.
    #[serde(default)]
    pub about: BTreeMap<String, String>,
    /// The network.
    pub architecture: Architecture,
    /// The rate that a network of windows is trained at. Recordings are brought to it.
    #[serde(default = "safer_rate")]
    pub fps: FrameRate,
    /// The distance between the frames of a window.
    #[serde(default = "one")]
    pub stride: NonZeroUsize,
    /// How gradients become steps.
    pub optimiser: Optimiser,
    /// How samples are drawn.
    pub sampling: Sampling,
}

fn safer_rate() -> FrameRate {
    FrameRate::SAFER
}

fn one() -> NonZeroUsize {
    NonZeroUsize::MIN
}

/// How gradients become steps.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Optimiser {
    /// The rule.
    pub method: Method,
    /// The highest learning rate.
    pub rate: f32,
    /// How the rate falls.
    pub schedule: Schedule,
    /// Steps over which the rate first rises from nothing.
    pub warm_up: usize,
    /// Weight decay, on all parameters.
    pub decay: f32,
    /// SGD's momentum, or Adam's first beta.
    pub momentum: f32,
    /// Adam's second beta.
    pub beta2: f32,
    /// What Adam adds to its divisor.
    pub epsilon: f32,
    /// The largest norm of the whole gradient.
    pub clip: Option<f32>,
}

impl Default for Optimiser {
    fn default() -> Self {
        let (method, schedule) = (Method::AdamW, Schedule::Cosine);
        Self {
            method,
            rate: 1e-3,
            schedule,
            warm_up: 0,
            decay: 0.0,
            momentum: 0.9,
            beta2: 0.98,
            epsilon: 1e-9,
            clip: None,
        }
    }
}

/// A rule for steps.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Method {
    /// Adam, with the decay added to the gradient.
    Adam,
    /// Adam, with the decay applied to the weights.
    AdamW,
    /// SGD with momentum.
    Sgd,
    /// SGD with Nesterov's momentum.
    Nesterov,
}

/// How the learning rate falls.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub enum Schedule {
    /// Not at all.
    Constant,
    /// Along a cosine to 0, step by step.
    Cosine,
    /// Along a cosine, epoch by epoch.
    CosineByEpoch {
        /// The rate that it ends at.
        floor: f32,
    },
    /// By a factor, now and then.
    Steps {
        /// Epochs between the drops.
        every: NonZeroUsize,
        /// What each multiplies the rate by.
        factor: f32,
    },
}

/// How samples are drawn.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Sampling {
    /// Windows of the recordings as they are, by the benchmark's rules.
    Windows(Windows),
    /// New footage, made from the recordings.
    Scenes(Scenes),
    /// Windows of activity maps.
    Maps(Maps),
}

/// The benchmark's sampling: each group of neighbouring starts gives one random window at each visit.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Windows {
    /// Starts in a group.
    pub group: NonZeroUsize,
    /// Visits to each group in an epoch.
    pub visits: NonZeroUsize,
    /// The most frames' worth of joints that a window may lack.
    pub missing: usize,
    /// PYSKL's rule: a group counts only if this many frames follow its first start, most of them labelled.
    pub chunk: Option<usize>,
    /// Whether half of the windows are mirrored.
    pub mirror: bool,
    /// The standard deviation of the noise on each coordinate, in pixels. It is cut off at four times that.
    pub noise: f32,
}

impl Default for Windows {
    fn default() -> Self {
        let group = NonZeroUsize::new(20).expect("not zero");
        Self { group, visits: one(), missing: 5, chunk: None, mirror: false, noise: 0.0 }
    }
}

/// How scenes are made.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Scenes {
    /// Samples in an epoch.
    pub samples: NonZeroUsize,
    /// What a scene gives: labelled steps in a row for the TCN, and separate windows for other networks.
    pub labels: NonZeroUsize,
    /// The share of shots that are 3D recordings seen through a random camera.
    pub cameras: f32,
    /// The share of those that go on with an acted move.
    pub acting: f32,
    /// The share of shots that get a pose estimator's faults.
    pub faults: f32,
}

/// How an activity-map model's windows are drawn. The defaults are the paper's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Maps {
    /// What a window is taught.
    pub targets: Targets,
    /// Windows in an epoch, drawn at random. Without it, each labelled frame is the centre of one.
    pub samples: Option<NonZeroUsize>,
    /// How far random draws even out the classes: 0 not at all, 1 wholly.
    pub balance: f32,
    /// The share of random draws that come from the first dataset. Without it, all datasets are one.
    pub first: Option<f32>,
    /// Whether half of the windows are mirrored.
    pub mirror: bool,
    /// The largest turn about the vertical, in degrees.
    pub turn: f32,
    /// A window is played up to this share faster, or as much slower.
    pub speed: f32,
    /// The spread of the body's size, of each bone's length and of the floor's slope, as a share.
    pub build: f32,
    /// The most noise on each coordinate, as a standard deviation in body heights.
    pub noise: f32,
    /// The share of windows that come from made-up scenes.
    pub scenes: f32,
    /// As in [`Scenes`].
    pub cameras: f32,
    /// As in [`Scenes`].
    pub acting: f32,
    /// As in [`Scenes`].
    pub faults: f32,
}

/// What a window of an activity map is taught.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Targets {
    /// Each class's share of its frames.
    #[default]
    Shares,
    /// The class of its centre.
    Centre,
}

impl Recipe {
    /// Reads and checks a recipe.
    pub fn read(path: &Path) -> Result<Self> {
        let read = || Self::parse(&fs::read_to_string(path)?);
        read().with_context(|| format!("could not use the recipe {}", path.display()))
    }

    /// The model's outputs, given the classes of the data.
    pub fn outputs(&self, data: &LabelSet) -> LabelSet {
        self.vocabulary.map_or_else(|| data.clone(), Vocabulary::label_set)
    }

    fn parse(text: &str) -> Result<Self> {
        let version = toml::from_str::<toml::Table>(text)?.get("version").and_then(toml::Value::as_integer);
        ensure!(
            version == Some(VERSION.into()),
            "it must say `version = {VERSION}`, the format that this program reads"
        );
        let recipe: Self = toml::from_str(text)?;
        recipe.architecture.check().map_err(|cause| anyhow!("the architecture cannot be built: {cause}"))?;
        let Optimiser { rate, decay, momentum, beta2, epsilon, clip, .. } = recipe.optimiser;
        for (name, value) in [("rate", rate), ("epsilon", epsilon), ("clip", clip.unwrap_or(1.0))] {
            ensure!(value > 0.0 && value.is_finite(), "`{name}` is {value}, but must be above 0");
        }
        let mut shares =
            vec![("decay", decay), ("momentum", momentum), ("beta2", beta2), ("smoothing", recipe.smoothing)];
        if let Sampling::Scenes(Scenes { cameras, acting, faults, .. }) = recipe.sampling {
            shares.extend([("cameras", cameras), ("acting", acting), ("faults", faults)]);
        }
        let is_map = recipe.architecture.is_map();
        ensure!(
            is_map == matches!(recipe.sampling, Sampling::Maps(_)),
            "[sampling.maps] and the family `activity-map` go with each other, and with no other"
        );
        ensure!(
            recipe.vocabulary.is_none_or(|own| is_map && own == Vocabulary::ActivityMap),
            "`vocabulary` can only be `activity-map`, for a model of that family"
        );
        if let Sampling::Maps(Maps { balance, first, speed, build, noise, scenes, cameras, acting, faults, .. }) =
            recipe.sampling
        {
            shares.extend([("balance", balance), ("first", first.unwrap_or(0.0)), ("speed", speed), ("build", build)]);
            shares.extend([("noise", noise), ("scenes", scenes), ("cameras", cameras), ("acting", acting)]);
            shares.push(("faults", faults));
        }
        if let Sampling::Maps(maps) = recipe.sampling {
            ensure!((0.0..=180.0).contains(&maps.turn), "`turn` is {}, but must be from 0 to 180", maps.turn);
            let at_random = maps.balance > 0.0 || maps.first.is_some() || maps.scenes > 0.0;
            ensure!(!at_random || maps.samples.is_some(), "`balance`, `first` and `scenes` need `samples`");
        }
        for (name, value) in shares {
            ensure!((0.0..=1.0).contains(&value), "`{name}` is {value}, but must be from 0 to 1");
        }
        Ok(recipe)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/recipes");

    #[test]
    fn every_committed_recipe_is_valid_and_keeps_off_the_held_out_sets() {
        let files = [FOLDER.to_owned(), format!("{FOLDER}/paper")].into_iter().flat_map(|f| fs::read_dir(f).unwrap());
        for path in files.map(|entry| entry.unwrap().path()).filter(|path| path.is_file()) {
            let recipe = Recipe::read(&path).unwrap();
            assert!(!recipe.datasets.iter().any(|set| set.contains("le2i") || set.contains("gmdcsa")), "{path:?}");
        }
    }

    #[test]
    fn a_slip_is_named() {
        let good = fs::read_to_string(format!("{FOLDER}/paper/cnn1d.toml")).unwrap();
        for (right, wrong, named) in [
            ("epochs = 50", "epoch = 50", "unknown field `epoch`"),
            ("batch = 256", "batch = 0", "batch = 0"),
            ("rate = 1e-3", "rate = -1.0", "`rate` is -1"),
            ("version = 1", "version = 2", "`version = 1`"),
        ] {
            let error = format!("{:#}", Recipe::parse(&good.replace(right, wrong)).unwrap_err());
            assert!(error.contains(named), "{error}");
        }
    }
}
