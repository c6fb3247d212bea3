//! Slides a network along a person's footage, and carries its output back to the recording's frames.

use std::ops::ControlFlow;

use fallscope_core::{Probabilities, Span};
use fallscope_engine::{Feed, Program};
use fallscope_models::{Card, Footage, Series, VisualFeatures, Windows};

use super::Error;

/// A compiled network with what it reads of one recording.
pub struct Slide<'a> {
    pub card: &'a Card,
    pub program: &'a Program,
    pub footage: &'a Footage,
    pub visual: Option<&'a VisualFeatures>,
}

fn feed(series: &Series) -> Feed<'_> {
    Feed { rows: &series.rows, hop: series.hop, step: series.step }
}

impl Slide<'_> {
    /// Hands each chunk of the windows' outputs to `take`, in order.
    pub async fn run(
        &self,
        windows: Windows,
        mut take: impl AsyncFnMut(&[f32]) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        for stretch in windows.stretches(self.card.windows_at_once(windows.hop)) {
            let inputs = self.card.inputs(self.footage, self.visual, stretch);
            let mut run = self.program.start(&inputs.iter().map(feed).collect::<Vec<_>>(), stretch.count);
            while let Some(chunk) = run.next().await? {
                if take(&chunk).await.is_break() {
                    return Err(Error::Cancelled);
                }
            }
        }
        Ok(())
    }

    /// Appends to `rows` one row for each of the recording's `frames`. A window speaks for its centre, and frames between
    /// two centres get a blend. `progress` is given the rows so far and the share that is done.
    pub async fn append(
        &self,
        rows: &mut Probabilities,
        frames: Span,
        hop: usize,
        mut progress: impl AsyncFnMut(&Probabilities, f64) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        if frames.is_empty() {
            return Ok(());
        }
        let pace = self.footage.pace();
        let first_centre = (frames.start as f64 / pace).floor();
        // Where a frame lies, counted in windows.
        let place = |frame: usize| (frame as f64 / pace - first_centre) / hop as f64;
        let first = first_centre as isize - (self.card.span() / 2) as isize;
        let windows = Windows { first, count: place(frames.end - 1).ceil() as usize + 1, hop };

        let classes = rows.classes;
        rows.values.reserve(frames.len() * classes);
        let (mut pending, mut done, mut previous) = (frames.range().peekable(), 0, vec![0.0; classes]);
        self.run(windows, async |chunk| {
            for current in chunk.chunks_exact(classes) {
                while let Some(frame) = pending.next_if(|&frame| place(frame) <= done as f64) {
                    let back = (done as f64 - place(frame)) as f32;
                    if back == 0.0 {
                        rows.values.extend_from_slice(current);
                    } else {
                        rows.values
                            .extend(current.iter().zip(&previous).map(|(now, before)| now + (before - now) * back));
                    }
                }
                previous.copy_from_slice(current);
                done += 1;
            }
            progress(rows, done as f64 / windows.count as f64).await
        })
        .await
    }
}
