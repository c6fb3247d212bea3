//! CNN1D's encoding of the poses, joined with visual features.

use fallscope_graph::{Builder, Init, Value};
use serde::{Deserialize, Serialize};

use super::{Form, cnn1d::Cnn1d, rgb::Visual};
use crate::{
    LOGITS,
    training::{POSE, VISUAL},
};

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
    fn code<'g>(&self, graph: &'g Builder, form: Form) -> Value<'g> {
        self.encoder.encode(self.encoder.input(graph, form), "kp_encoder.")
    }

    /// The visual and the pose side, projected.
    fn sides<'g>(&self, code: Value<'g>) -> [Value<'g>; 2] {
        let mean = self.visual.input(code.graph).channel_means();
        let visual = mean.layer_norm("feat_norm").dropout(0.1).linear("feat_proj", self.width).relu();
        [visual, code.linear("kp_proj", self.width).relu()]
    }

    pub(crate) fn logits<'g>(&self, graph: &'g Builder, classes: usize, form: Form) -> Value<'g> {
        let code = self.code(graph, form);
        if self.method == Method::Mmcl {
            return code.linear("classifier", classes);
        }
        let [visual, pose] = self.sides(code);
        match self.method {
            Method::Qmf => by_confidence(own_logits(visual, pose, classes)),
            Method::ModDrop => joined(visual * 0.5, pose, classes),
            _ => joined(visual, pose, classes),
        }
    }

    /// Adds the logits, and what the method's loss reads of each side. ModDrop takes one more input, `keep`.
    pub(crate) fn training_outputs(&self, graph: &Builder, classes: usize) {
        let code = self.code(graph, Form::Sliding);
        if self.method == Method::Mmcl {
            let hidden = self.visual.input(graph).channel_means().linear("vis_projector.0", code.channels()).relu();
            graph.output(LOGITS, code.linear("classifier", classes));
            graph.output(VISUAL, hidden.linear("vis_projector.2", code.channels()));
            return graph.output(POSE, code);
        }
        let [visual, pose] = self.sides(code);
        let sides = match self.method {
            Method::Qmf => {
                let sides = own_logits(visual, pose, classes);
                graph.output(LOGITS, by_confidence(sides));
                sides
            }
            Method::ModDrop => {
                graph.output(LOGITS, joined(visual * graph.input("keep", &[1]), pose, classes));
                return graph.output(POSE, pose.linear("pose_head", classes));
            }
            _ => {
                graph.output(LOGITS, joined(visual, pose, classes));
                // Each side's part of those logits, with half of the bias.
                let half = graph.param("classifier.bias", &[classes], Init::Fill(0.0)) * 0.5;
                [joined(visual, pose * 0.0, classes) - half, joined(visual * 0.0, pose, classes) - half]
            }
        };
        graph.output(VISUAL, sides[0]);
        graph.output(POSE, sides[1]);
    }
}

fn joined<'g>(visual: Value<'g>, pose: Value<'g>, classes: usize) -> Value<'g> {
    visual.graph.concat(0, &[visual, pose]).linear("classifier", classes)
}

fn own_logits<'g>(visual: Value<'g>, pose: Value<'g>, classes: usize) -> [Value<'g>; 2] {
    [visual.linear("vis_classifier", classes), pose.linear("kp_classifier", classes)]
}

fn by_confidence(sides: [Value<'_>; 2]) -> Value<'_> {
    let [visual, pose] = sides.map(|logits| logits * (logits.log_sum_exp(0) * 0.1));
    visual + pose
}
