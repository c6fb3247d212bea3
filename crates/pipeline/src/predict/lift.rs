//! Runs a lifter over a track.

use std::ops::ControlFlow;

use fallscope_core::Track;
use fallscope_engine::{Engine, Feed, Program};
use fallscope_models::{Architecture, Form, Lifting, Model, Rules};

use super::Error;

/// A network that turns 2D poses into 3D ones.
pub struct Lifter {
    pub name: String,
    program: Program,
    clip_frames: usize,
}

impl Lifter {
    pub async fn new(engine: &Engine, model: &Model) -> Result<Self, Error> {
        let card = model.card();
        let Architecture::MotionAgFormer(sizes) = card.architecture else {
            return Err(Error::Request(format!(
                "{} is {}, which does not lift poses to 3D",
                card.name, card.architecture
            )));
        };
        let program = engine.compile(&card.graph(Form::Sliding), model.weights()).await?;
        Ok(Self { name: card.name.clone(), program, clip_frames: sizes.frames })
    }

    /// Lifts COCO joints in the benchmark's frame. `progress` is given the share that is done.
    pub async fn lift(
        &self,
        track: &Track,
        rules: Rules,
        mut progress: impl AsyncFnMut(f64) -> ControlFlow<()>,
    ) -> Result<Track, Error> {
        let mut lifting = Lifting::new(track, self.clip_frames, rules);
        for clip in 0..lifting.clips() {
            if let Some(rows) = lifting.input(clip) {
                let feed = Feed { rows: &rows, hop: self.clip_frames, step: 1 };
                lifting.store(clip, &self.program.start(&[feed], 2).finish().await?);
            }
            if progress((clip + 1) as f64 / lifting.clips() as f64).await.is_break() {
                return Err(Error::Cancelled);
            }
        }
        Ok(lifting.finish())
    }
}
