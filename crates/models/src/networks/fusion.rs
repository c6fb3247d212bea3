//! CNN1D's encoding of the poses, joined with visual features.

use fallscope_graph::{Builder, Value};
use serde::{Deserialize, Serialize};

use super::{Form, cnn1d::Cnn1d, rgb::Visual};

/// How the two are joined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Method {
    /// One classifier on both.
    Concat,
    /// As `Concat`; only its training differs.
    OgmGe,
    /// The visual half is dropped half the time in training, and so halved afterwards.
    ModDrop,
    /// A classifier for each, weighted by its own confidence.
    Qmf,
    /// Features guide training only; the classifier reads the poses.
    Mmcl,
}

/// The sizes of a fusion network.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fusion {
    /// How it joins.
    pub method: Method,
    /// The pose side.
    pub encoder: Cnn1d,
    /// The visual side.
    pub visual: Visual,
    /// The width that both sides are projected to.
    pub width: usize,
}

impl Fusion {
    pub(crate) fn logits<'g>(&self, graph: &'g Builder, classes: usize, form: Form) -> Value<'g> {
        let code = self.encoder.encode(self.encoder.input(graph, form), "kp_encoder.");
        let pose = || code.linear("kp_proj", self.width).relu();
        let visual = || {
            let mean = self.visual.input(graph).channel_means();
            mean.layer_norm("feat_norm").dropout(0.1).linear("feat_proj", self.width).relu()
        };
        let weighted = |logits: Value<'g>| logits * (logits.log_sum_exp(0) * 0.1);
        match self.method {
            Method::Concat | Method::OgmGe => graph.concat(0, &[visual(), pose()]).linear("classifier", classes),
            Method::ModDrop => graph.concat(0, &[visual() * 0.5, pose()]).linear("classifier", classes),
            Method::Qmf => {
                weighted(visual().linear("vis_classifier", classes)) + weighted(pose().linear("kp_classifier", classes))
            }
            Method::Mmcl => code.linear("classifier", classes),
        }
    }
}
