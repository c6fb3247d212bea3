//! Networks as they are trained, where that differs from how they are run.

use fallscope_graph::{Builder, Graph};

use crate::{Architecture, Card, Form, LOGITS};

/// The name of a fusion network's output for its visual side: logits, or for MMCL an embedding.
pub const VISUAL: &str = "visual";
/// The same for its pose side.
pub const POSE: &str = "pose";

impl Card {
    /// The network with the outputs that its loss reads. The TCN labels `steps` steps in a row at once.
    pub fn training_graph(&self, steps: usize) -> Graph {
        let (graph, classes) = (Builder::default(), self.classes.len());
        match &self.architecture {
            Architecture::Tcn(network) => graph.output(LOGITS, network.logits(&graph, classes, steps)),
            Architecture::Fusion(network) => network.training_outputs(&graph, classes),
            _ => return self.graph(Form::Sliding).with_output(LOGITS),
        }
        graph.finish()
    }
}
