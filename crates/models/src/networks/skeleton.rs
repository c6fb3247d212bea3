//! What the graph networks share: their input, their people, and their classifier.

use std::{fmt, str::FromStr};

use fallscope_core::ParseError;
use fallscope_graph::{Builder, Taps, Tensor, Value};
use serde::{Deserialize, Serialize};

use super::{Form, JOINTS, WINDOW};

/// Which coordinates a graph network was trained on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Dims {
    /// COCO joints as x, y and score.
    #[serde(rename = "2")]
    Two,
    /// Lifted Human3.6M joints as x, y and z.
    #[serde(rename = "3")]
    Three,
}

impl fmt::Display for Dims {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(if *self == Self::Two { "2" } else { "3" })
    }
}

impl FromStr for Dims {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        match text.trim_end_matches(['d', 'D']) {
            "2" => Ok(Self::Two),
            "3" => Ok(Self::Three),
            _ => Err(ParseError::new(text, "2 or 3")),
        }
    }
}

/// The sizes of ST-GCN++, DG-STGCN or MS-G3D.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Skeleton {
    /// Channels in the first stage; they double twice.
    pub width: usize,
    /// Its input.
    pub dims: Dims,
    /// Whether an empty second person is averaged in, as in the benchmark's checkpoints.
    pub second_person: bool,
    /// Frames that it sees at once.
    #[serde(default = "benchmarks_window")]
    pub frames: usize,
}

fn benchmarks_window() -> usize {
    WINDOW
}

/// Taps along time alone, for a (t, v, c) value.
pub(super) fn in_time(taps: Taps) -> [Taps; 2] {
    [taps, Taps::POINT]
}

/// The skip path of a block that changes its width or length.
pub(super) fn projection<'g>(x: Value<'g>, key: &str, width: usize, stride: usize) -> Value<'g> {
    if x.channels() == width && stride == 1 {
        return x;
    }
    x.conv(format!("{key}.residual.conv"), width, &in_time(Taps::POINT.strided(stride)))
        .batch_norm(format!("{key}.residual.bn"))
}

/// The start of branch `key` of a multi-scale temporal unit.
pub(super) fn narrowed<'g>(x: Value<'g>, key: &str, width: usize) -> Value<'g> {
    x.pointwise(format!("{key}.0"), width).batch_norm(format!("{key}.1")).relu()
}

impl Skeleton {
    /// Runs `backbone`, (t, v, 3) -> (t', v, c), on each person and classifies the mean. With `own_norms`, each person
    /// has a separate part of the input norm.
    pub(super) fn logits<'g>(
        &self,
        graph: &'g Builder,
        classes: usize,
        form: Form,
        own_norms: bool,
        backbone: impl Fn(Value<'g>) -> Value<'g>,
    ) -> Value<'g> {
        let (shape, count) = ([self.frames, JOINTS, 3], 1 + usize::from(self.second_person));
        let people = match form {
            Form::Sliding => vec![graph.input("poses", &shape), graph.constant(Tensor::filled(&shape, 0.0))],
            Form::Reference => {
                let all = graph.input("poses", &[count, self.frames, JOINTS, 3]);
                (0..count).map(|person| all.slice(0, person..person + 1)).collect()
            }
        };
        let features = people[..count].iter().enumerate().map(|(person, x)| {
            let (part, parts) = if own_norms { (person, count) } else { (0, 1) };
            let x = x.reshape(&[self.frames, JOINTS * 3]).batch_norm_part("backbone.data_bn", part, parts);
            backbone(x.reshape(&shape)).channel_means()
        });
        let pooled = features.reduce(|first, second| (first + second) * 0.5).expect("one person at least");
        pooled.linear("cls_head.fc_cls", classes)
    }
}
