//! Predictions as the scorer takes them, and as files.

use std::collections::HashMap;

use fallscope_core::{Annotated, Annotations, Marks, Span, Timeline};
pub use fallscope_formats::labels::{FRAME_HEADER, write_frame_rows};
use fallscope_formats::{labels::write_result, npy};
use fallscope_models::{Architecture, Form, Model};
use fallscope_score::{Protocol, Settings, Vote, Windows};

use super::{Error, Options, Prediction, Predictor};
use crate::{
    evaluate::{ModelRun, Roles, preview},
    open::Library,
};

impl Predictor {
    /// What this model predicted under `options`, for [`crate::evaluate`].
    pub fn run(&self, predictions: Vec<Prediction>, options: Options) -> ModelRun {
        let card = self.card();
        let classes = predictions.first().map_or(&card.classes, |first| &first.classes).clone();
        let recordings = predictions.into_iter().map(Prediction::into_annotated).collect();
        // The TCN takes every step, since each costs next to nothing.
        let hop = if matches!(card.architecture, Architecture::Tcn(_)) { 1 } else { options.hop.get() };
        let settings = [("stride", card.stride), ("hop", hop)].into_iter().filter(|&(_, value)| value > 1);
        let description =
            settings.fold(card.architecture.to_string(), |text, (name, value)| format!("{text}, {name} {value}"));
        let predictions = Annotations { classes, recordings, ..Annotations::default() };
        ModelRun { name: card.name.clone(), description: Some(description), predictions }
    }

    /// The protocol as the benchmark applies it to this model: at stride 3, CNN1D's windows get their true label by
    /// another vote than the other networks'.
    pub fn fit_protocol(&self, protocol: &mut Protocol) {
        let card = self.card();
        if let Some(windows) = protocol.windows.as_mut().filter(|windows| windows.span == Windows::SPAN)
            && card.span() == Windows::STRIDED_SPAN
            && matches!(card.architecture, Architecture::Cnn1d(_))
        {
            windows.vote.get_or_insert(Vote::STRIDED);
        }
    }
}

/// The probabilities of every row of these recordings, in order, as an `.npy` file shaped (row, class).
pub fn probabilities_npy(values: &[f32], classes: usize) -> Vec<u8> {
    npy::write(&[values.len() / classes.max(1), classes], values)
}

/// A run under the protocol `safer` as the benchmark's `result.pkl`, with each window's true label from the library.
pub fn result_pickle(run: &ModelRun, library: &Library, roles: &Roles, settings: &Settings) -> Result<Vec<u8>, Error> {
    let evaluation =
        preview(library, roles, std::slice::from_ref(run), &Settings { common: true, ..settings.clone() })?;
    let submission = evaluation.report.submissions.len() - 1;
    let scored = (0..evaluation.report.submissions[submission].recordings.len())
        .map(|index| evaluation.timelines(submission, index));
    let truths: HashMap<String, Timeline> = scored.map(|sides| (sides.predicted_name, sides.truth)).collect();
    let truth_of = |predicted: &Annotated| {
        let Marks::Windows { rows, span } = &predicted.marks else { return Annotated::default() };
        let centres = span.map_or_else(Span::default, |span| Span::new(span / 2, span / 2 + rows.frames()));
        let rows = truths.get(&predicted.name).unwrap_or(&Timeline::default()).slice(centres);
        Annotated::new(&predicted.name, Marks::Windows { rows, span: *span })
    };
    let recordings = run.predictions.recordings.iter().map(truth_of).collect();
    let truth = Annotations { classes: evaluation.classes, recordings, ..Annotations::default() };
    let mut bytes = Vec::new();
    write_result(&run.predictions, &truth, &mut bytes).map_err(fallscope_formats::Error::new)?;
    Ok(bytes)
}

/// The network as an ONNX file, taking what the authors' PyTorch module takes.
pub fn onnx(model: &Model) -> Vec<u8> {
    let card = model.card();
    let metadata = [
        ("architecture", card.architecture.to_string()),
        ("classes", card.classes.names().join("\n")),
        ("layout", card.architecture.layout().to_string()),
        ("fps", card.fps.to_string()),
        ("stride", card.stride.to_string()),
    ];
    fallscope_graph::onnx::export(&card.graph(Form::Reference), model.weights(), &metadata)
}
