//! What a model says about one recording.

use fallscope_core::{Annotated, ClassId, FrameRate, LabelSet, Marks, Probabilities, Span, Timeline};
use serde::{Deserialize, Serialize};

/// One label and one row of probabilities for each frame, or for each of the benchmark's windows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Prediction {
    /// The recording's name.
    pub name: String,
    /// Who it shows.
    pub subject: Option<String>,
    /// The rate that it was taken to have.
    pub fps: FrameRate,
    /// What the labels and columns mean.
    pub classes: LabelSet,
    /// The label of each row.
    pub rows: Timeline,
    /// The frames that a row's window spans, if the rows are the benchmark's windows.
    pub window: Option<usize>,
    /// NaN where there is no label.
    pub probabilities: Probabilities,
    /// The frames without a pose that were labelled from their context.
    pub inferred: Vec<Span>,
    /// What had to be assumed or estimated.
    pub notes: Vec<String>,
}

impl Prediction {
    /// The frame that row 0 stands for.
    pub fn first_frame(&self) -> usize {
        self.window.map_or(0, |span| span / 2)
    }

    /// The label at a frame of the recording.
    pub fn label_at(&self, frame: usize) -> Option<ClassId> {
        self.rows.at(frame.checked_sub(self.first_frame())?)
    }

    /// The prediction as the scorer and the writers take it.
    pub fn into_annotated(self) -> Annotated {
        let marks = match self.window {
            None => Marks::Dense(self.rows),
            span => Marks::Windows { rows: self.rows, span },
        };
        let probabilities = Some(self.probabilities);
        Annotated { subject: self.subject, fps: Some(self.fps), probabilities, ..Annotated::new(self.name, marks) }
    }
}
