//! Heads on the features that an image or video backbone made elsewhere.

use std::{fmt, str::FromStr};

use fallscope_core::ParseError;
use fallscope_graph::{Builder, Init, Value};
use serde::{Deserialize, Serialize};

use super::{
    WINDOW,
    attention::{Among, attend},
};

/// Which rows of a feature file a window reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Rows {
    /// This many, evenly spaced from the window's first frame: CLIP and DINOv3, whose rows describe frames.
    Spaced(usize),
    /// The first frame's: VideoMAE, whose row describes the window that starts there.
    First,
    /// The centre frame's.
    Centre,
}

impl Rows {
    /// The number of rows, the first one's distance from the window's start, and the distance between them.
    pub const fn count_offset_step(self) -> (usize, usize, usize) {
        match self {
            Self::Spaced(count) => (count, 0, WINDOW / count),
            Self::First => (1, 0, 1),
            Self::Centre => (1, WINDOW / 2, 1),
        }
    }
}

impl fmt::Display for Rows {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Spaced(count) => count.fmt(f),
            Self::First => f.pad("first"),
            Self::Centre => f.pad("centre"),
        }
    }
}

impl FromStr for Rows {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        match text {
            "first" | "1" => Ok(Self::First),
            "centre" | "center" => Ok(Self::Centre),
            _ => text
                .parse()
                .map(Self::Spaced)
                .map_err(|_| ParseError::new(text, "a count such as 16, `first` or `centre`")),
        }
    }
}

/// The features that a network reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Visual {
    /// Values in a row.
    pub width: usize,
    /// Which rows.
    pub rows: Rows,
}

impl Visual {
    /// The input, as (row, width).
    pub(crate) fn input(self, graph: &Builder) -> Value<'_> {
        graph.input("features", &[self.rows.count_offset_step().0, self.width])
    }
}

/// The mean-pool head, which on one row is the "linear" head.
pub(crate) fn mean_pool(graph: &Builder, visual: Visual, classes: usize) -> Value<'_> {
    visual.input(graph).channel_means().layer_norm("norm").dropout(0.1).linear("head", classes)
}

/// The sizes of a transformer head.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Transformer {
    /// Its input.
    pub visual: Visual,
    /// Encoder layers.
    pub layers: usize,
    /// The width inside each feed-forward part.
    pub hidden: usize,
}

impl Transformer {
    pub(crate) fn logits<'g>(&self, graph: &'g Builder, classes: usize) -> Value<'g> {
        let (rows, width) = (self.visual.input(graph), self.visual.width);
        let shape = [1, rows.shape()[0] + 1, width];
        let token = graph.param("cls_token", &[1, 1, width], Init::Normal(0.0, 0.02)).reshape(&[1, width]);
        let positions = graph.param("pos_embed", &shape, Init::Normal(0.0, 0.02));
        let mut x = graph.concat(0, &[token, rows]).reshape(&shape) + positions;
        for layer in 0..self.layers {
            let key = format!("transformer.layers.{layer}");
            let xavier = Init::Uniform((6.0 / (4 * width) as f32).sqrt());
            let weight = graph.param(format!("{key}.self_attn.in_proj_weight"), &[3 * width, width], xavier);
            let bias = graph.param(format!("{key}.self_attn.in_proj_bias"), &[3 * width], Init::Fill(0.0));
            let attended = attend(x.conv_by(weight, Some(bias), &x.points()), Among::Joints);
            x = (x + attended.linear(format!("{key}.self_attn.out_proj"), width)).layer_norm(format!("{key}.norm1"));
            let widened = x.linear(format!("{key}.linear1"), self.hidden).gelu();
            x = (x + widened.linear(format!("{key}.linear2"), width)).layer_norm(format!("{key}.norm2"));
        }
        x.slice(1, 0..1).reshape(&[width]).layer_norm("norm").linear("head", classes)
    }
}
