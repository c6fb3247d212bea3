//! A model, and the safetensors file that holds it.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

use fallscope_core::{FrameRate, LabelSet};
use fallscope_graph::{Graph, Tensor, Weights};
use half::{bf16, f16};
use safetensors::{Dtype, SafeTensors, tensor::TensorView};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::{Architecture, Error, Form, activity_map::Basis};

/// The `format` entry that tells our files from a bare state dict.
const FORMAT: &str = "fallscope";
const VERSION: &str = "1";

/// All that is known of a model apart from its weights.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Card {
    /// What it is called in tables and reports.
    pub name: String,
    /// Its network.
    pub architecture: Architecture,
    /// What each output means.
    pub classes: LabelSet,
    /// The frame rate that it was trained on.
    pub fps: FrameRate,
    /// The distance, at that rate, between the frames of a window.
    pub stride: usize,
    /// Free text by topic, such as `summary`, `data` and `licence`.
    pub about: BTreeMap<String, String>,
}

impl Card {
    /// The frames, at the model's rate, that a window spans.
    pub fn span(&self) -> usize {
        self.architecture.frames() * self.stride
    }

    /// What it is and all that is said of it, by topic, in the order in which a reader wants it.
    pub fn topics(&self) -> Vec<(String, String)> {
        let network = format!("{}, with the classes {}", self.architecture, self.classes.names().join(", "));
        const FIRST: [&str; 3] = ["summary", "scores", "limits"];
        let rank = |topic: &str| FIRST.iter().position(|start| topic.starts_with(start)).unwrap_or(FIRST.len());
        let of_rank = |wanted| self.about.iter().filter(move |(topic, _)| rank(topic) == wanted);
        let about = (0..=FIRST.len()).flat_map(of_rank).map(|(topic, text)| (topic.clone(), text.clone()));
        std::iter::once((self.name.clone(), network)).chain(about).collect()
    }

    /// The number of trained values.
    pub fn parameter_count(&self) -> usize {
        self.graph(Form::Sliding).parameter_count()
    }

    /// The network.
    pub fn graph(&self, form: Form) -> Graph {
        self.architecture.graph(self.classes.len(), form)
    }
}

/// A network with weights that fit it.
#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    card: Card,
    weights: Weights,
}

/// How a file stores each weight.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Precision {
    /// Exactly.
    F32,
    /// In half the bytes, to about three digits.
    F16,
}

impl Model {
    /// Checks that the weights fit the card, and keeps those that the network reads.
    pub fn new(card: Card, mut weights: Weights) -> Result<Self, Error> {
        let misfit = |problem: String| Error::Misfit { network: card.architecture.to_string(), problem };
        card.architecture.check().map_err(misfit)?;
        if !(1..=16).contains(&card.stride) {
            return Err(misfit(format!("its temporal stride is {}, outside 1 to 16", card.stride)));
        }
        if card.classes.is_empty() && !matches!(card.architecture, Architecture::MotionAgFormer(_)) {
            return Err(misfit("it has no classes".into()));
        }
        let graph = card.graph(Form::Sliding);
        graph.check(&weights).map_err(|problem| misfit(problem.to_string()))?;
        if card.architecture.is_map() {
            Basis::stored(&weights)?;
        }
        let weights = graph.params.iter().filter_map(|param| weights.remove_entry(&param.key)).collect();
        Ok(Self { card, weights })
    }

    /// Its description.
    pub fn card(&self) -> &Card {
        &self.card
    }

    /// Its weights.
    pub fn weights(&self) -> &Weights {
        &self.weights
    }

    /// The poses that an activity-map model measures frames against.
    pub fn basis(&self) -> Option<Basis> {
        Basis::stored(&self.weights).ok()
    }

    /// Reads a file that [`Self::to_bytes`] wrote.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let (weights, card) = read_safetensors(bytes)?;
        let absent = || Error::Metadata { field: "format", problem: format!("it is not `{FORMAT}`") };
        Self::new(card.ok_or_else(absent)?, weights)
    }

    /// The model as a safetensors file, with its card in the metadata.
    pub fn to_bytes(&self, precision: Precision) -> Result<Vec<u8>, Error> {
        let encode = |tensor: &Tensor| -> (Dtype, Vec<u8>) {
            let fits = tensor.data.iter().all(|value| value.abs() <= f16::MAX.to_f32());
            match precision {
                Precision::F16 if fits => {
                    (Dtype::F16, tensor.data.iter().flat_map(|&value| f16::from_f32(value).to_le_bytes()).collect())
                }
                _ => (Dtype::F32, tensor.data.iter().flat_map(|value| value.to_le_bytes()).collect()),
            }
        };
        let encoded: Vec<_> = self.weights.iter().map(|(key, tensor)| (key, &tensor.shape, encode(tensor))).collect();
        let views = encoded
            .iter()
            .map(|(key, shape, (dtype, bytes))| Ok((key, TensorView::new(*dtype, shape.to_vec(), bytes)?)))
            .collect::<Result<Vec<_>, Error>>()?;
        Ok(safetensors::serialize(views, Some(self.metadata()))?)
    }

    fn metadata(&self) -> HashMap<String, String> {
        let Card { name, architecture, classes, fps, stride, about } = &self.card;
        let entries = [
            ("format", FORMAT.to_owned()),
            ("format_version", VERSION.to_owned()),
            ("name", name.clone()),
            ("architecture", serde_json::json!(architecture).to_string()),
            ("classes", serde_json::json!(classes).to_string()),
            ("layout", architecture.layout().to_string()),
            ("fps", fps.get().to_string()),
            ("stride", stride.to_string()),
            ("about", serde_json::json!(about).to_string()),
        ];
        entries.into_iter().map(|(key, value)| (key.to_owned(), value)).collect()
    }
}

/// The floating-point tensors of any safetensors file, and its card if it is one of ours.
pub(crate) fn read_safetensors(bytes: &[u8]) -> Result<(Weights, Option<Card>), Error> {
    let (_, header) = SafeTensors::read_metadata(bytes)?;
    let ours = header.metadata().as_ref().filter(|entries| entries.get("format").is_some_and(|name| name == FORMAT));
    let card = ours.map(read_card).transpose()?;
    let file = SafeTensors::deserialize(bytes)?;
    let weights = file.iter().filter_map(|(key, view)| {
        let key = key.trim_prefix("module.");
        Some((key.to_owned(), Arc::new(Tensor::new(view.shape(), floats(&view)?))))
    });
    Ok((weights.collect(), card))
}

fn floats(view: &TensorView<'_>) -> Option<Vec<f32>> {
    fn each<const N: usize>(bytes: &[u8], decode: impl Fn([u8; N]) -> f32) -> Option<Vec<f32>> {
        Some(bytes.as_chunks().0.iter().map(|&value| decode(value)).collect())
    }
    match view.dtype() {
        Dtype::F64 => each(view.data(), |value| f64::from_le_bytes(value) as f32),
        Dtype::F32 => each(view.data(), f32::from_le_bytes),
        Dtype::F16 => each(view.data(), |value| f16::from_le_bytes(value).to_f32()),
        Dtype::BF16 => each(view.data(), |value| bf16::from_le_bytes(value).to_f32()),
        _ => None,
    }
}

fn read_card(entries: &HashMap<String, String>) -> Result<Card, Error> {
    let text = |field| entries.get(field).ok_or_else(|| Error::Metadata { field, problem: "it is missing".into() });
    fn json<T: DeserializeOwned>(field: &'static str, text: &str) -> Result<T, Error> {
        serde_json::from_str(text).map_err(|problem| Error::Metadata { field, problem: problem.to_string() })
    }
    let version = text("format_version")?;
    if version != VERSION {
        return Err(Error::Version(version.clone()));
    }
    Ok(Card {
        name: text("name")?.clone(),
        architecture: json("architecture", text("architecture")?)?,
        classes: json("classes", text("classes")?)?,
        fps: json("fps", text("fps")?)?,
        stride: json("stride", text("stride")?)?,
        about: json("about", text("about")?)?,
    })
}
