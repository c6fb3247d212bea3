//! The page's address, which keeps the sample, model, recording and frame, and can force a backend.

use fallscope_core::Span;
use fallscope_pipeline::predict::{Choice, bundled};
use fallscope_score::Place;
use gloo::timers::callback::Timeout;
use leptos::prelude::*;

use super::App;
use crate::{
    browser::{parameter, set_parameters},
    messages::Choices,
    samples::{self, Sample},
};

impl App {
    /// Opens what the address names.
    pub(super) fn follow_address(self) {
        let backend = parameter("backend").map_or(Ok(Choice::Auto), |name| name.parse());
        self.choices.update(|choices| {
            choices.backend = backend.clone().unwrap_or_default();
            choices.software = parameter("software").is_some();
            if let Some(model) = parameter("model").and_then(|name| bundled::find(&name)) {
                choices.models = vec![model.name.into()];
            }
        });
        self.view.write().recording = parameter("recording");
        let frame = parameter("frame").and_then(|frame| frame.parse::<usize>().ok());
        self.destination
            .set_value(frame.map(|frame| Place { recording: String::new(), span: Span::new(frame, frame) }));
        self.open_sample(parameter("sample").and_then(|id| Sample::find(&id)).unwrap_or(&samples::ALL[0]));
        self.failure.set(backend.err());
    }

    /// Keeps the address up to date. It never names a user's own file or recording.
    pub(super) fn keep_address(self) {
        Effect::new(move |_: Option<Option<Timeout>>| {
            self.scene.with(|scene| scene.as_ref().map(drop))?;
            let sample = self.sample.get();
            let (models, backend) = self.choices.with(|choices| (choices.models.clone(), choices.backend));
            let model =
                models.first().filter(|name| bundled::find(name).is_some() && models != Choices::default_models());
            let several = self.recordings.with(|rows| rows.len() > 1);
            let paused = sample.is_some() && !self.playback.playing.get();
            let values = [
                ("sample", sample.filter(|sample| **sample != samples::ALL[0]).map(|sample| sample.id.to_owned())),
                ("model", model.cloned()),
                ("recording", self.recording().filter(|_| sample.is_some() && several)),
                ("frame", paused.then(|| self.playback.frame.get().to_string())),
                ("backend", (backend != Choice::Auto).then(|| backend.to_string())),
            ];
            // Browsers limit how often the address may change, and some never let a local file's.
            Some(Timeout::new(250, move || drop(set_parameters(&values))))
        });
    }
}
