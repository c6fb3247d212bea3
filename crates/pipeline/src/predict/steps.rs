//! Runs the TCN, which labels a whole recording step by step.

use std::ops::ControlFlow;

use fallscope_core::{FrameRate, LabelSet, Probabilities, Space, Span, Track};
use fallscope_engine::{Feed, Program};
use fallscope_models::tcn::{Labelled, Stream, Tcn, views};

use super::{Error, gaps::Frames};

/// Frames that are prepared at once, which keeps the network's input to a few megabytes.
const FRAMES_AT_ONCE: usize = 16_384;

/// Runs the network on all that has been pushed, and gives the frames whose labels that makes final.
pub async fn advance(program: &Program, stream: &mut Stream) -> Result<Labelled, Error> {
    let (windows, views) = stream.inputs();
    let mut outputs = Vec::new();
    for rows in views {
        outputs.push(program.start(&[Feed { rows, hop: 1, step: 1 }], windows).finish().await?);
    }
    Ok(stream.accept(std::array::from_fn(|view| outputs[view].as_slice())))
}

/// The benchmark's rows: the frames at the centre of each whole window of this span.
pub fn at_centres(frames: &Frames, span: usize) -> Frames {
    let (count, classes) = ((frames.labels.len() + 1).saturating_sub(span), frames.probabilities.classes);
    let rows = frames.probabilities.rows().skip(span / 2).take(count);
    Frames {
        labels: frames.labels.iter().skip(span / 2).take(count).copied().collect(),
        probabilities: Probabilities { classes, values: rows.flatten().copied().collect() },
    }
}

/// A compiled TCN with one person of a recording.
pub struct Steps<'a> {
    pub network: &'a Tcn,
    pub classes: &'a LabelSet,
    pub program: &'a Program,
    /// In the network's joints.
    pub track: &'a Track,
    pub space: Space,
    pub fps: FrameRate,
}

impl Steps<'_> {
    /// The labels of the recording's first `frames`. `progress` is given the rows so far and the share that is done.
    pub async fn label(
        &self,
        frames: usize,
        mut progress: impl AsyncFnMut(&Probabilities, f64) -> ControlFlow<()>,
    ) -> Result<Frames, Error> {
        let mut stream = Stream::new(self.network, self.classes, self.fps);
        let probabilities = Probabilities { classes: self.classes.len(), values: Vec::new() };
        let mut done = Frames { labels: Vec::with_capacity(frames), probabilities };
        for start in (0..frames).step_by(FRAMES_AT_ONCE) {
            let piece = Span::new(start, frames.min(start + FRAMES_AT_ONCE));
            piece.range().for_each(|frame| stream.push(views(self.track, self.space, frame)));
            if piece.end == frames {
                stream.end();
            }
            let labelled = advance(self.program, &mut stream).await?;
            done.labels.extend(labelled.labels.into_iter().map(Some));
            done.probabilities.values.extend(labelled.probabilities);
            if progress(&done.probabilities, piece.end as f64 / frames as f64).await.is_break() {
                return Err(Error::Cancelled);
            }
        }
        Ok(done)
    }
}
