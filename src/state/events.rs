//! What each message from the worker changes.

use std::{sync::Arc, time::Duration};

use fallscope_pipeline::predict::bundled;
use fallscope_report::Figure;
use leptos::{prelude::*, task::spawn_local};
use wasm_bindgen::JsValue;

use super::{App, Source, Trail};
use crate::{
    browser::{assets, download, prefers},
    draw::{canvas, exports},
    messages::{Command, Event, Scene},
    samples,
};

impl App {
    pub(super) fn receive(self, event: Event) {
        match event {
            Event::Opened { choices, is_sample, identity } => {
                self.choices.set(*choices);
                let before = self.sample.get_untracked();
                self.sample.set(self.requested.get_value().or(self.sample.get_untracked()).filter(|_| is_sample));
                self.view.write().submission = 0;
                self.trail.set(None);
                self.scene.set(None);
                let plays = is_sample || self.capture.is_unsaved.get_untracked();
                self.playback.playing.set(plays && !prefers("(prefers-reduced-motion: reduce)"));
                self.restore_edits(identity);
                self.follow_sample(before);
                self.set_up_lesson();
            }
            Event::Keep(kept) => self.recovery.write_value().kept = Some(kept),
            Event::Catalogue(catalogue) => set_if_other(self.catalogue, catalogue),
            Event::Recordings(rows) => self.recordings.set(rows),
            Event::NeedsWeights(name) => spawn_local(async move {
                match assets::weights(&name).await {
                    Ok(file) => self.send(Command::Weights(file)),
                    Err(problem) => {
                        self.failure.set(Some(problem));
                        self.send(Command::Cancel);
                    }
                }
            }),
            Event::NeedsPoses(waiting) => self.start_capture(Source::Videos, waiting),
            Event::Live(scene) => self.capture.scene.set(Some(scene.into())),
            Event::Captured(results) => self.open_captured(results),
            Event::Progress(progress) => self.progress.set(Some(progress)),
            Event::Processor(processor) => self.processor.set(processor),
            Event::Stage(stage) => self.stage.set(stage.into()),
            Event::Scene(scene) => self.set_scene(scene.map(Arc::from)),
            Event::Outcome(outcome) => {
                self.suggest_tab(&outcome);
                set_if_other(self.outcome, *outcome);
            }
            Event::Sheet(blocks) => set_if_other(self.sheet, blocks),
            Event::Found(places) => {
                // Stay in the recording on view where it has any.
                let here = untrack(|| self.recording());
                let index = places.iter().position(|place| Some(&place.recording) == here.as_ref()).unwrap_or(0);
                self.trail.set(Some(Trail { places, index }));
                self.follow_trail(0);
            }
            Event::Problems(problems) => set_if_other(self.problems, problems),
            Event::Failed(problem) => self.failure.set(Some(problem)),
            Event::File(file) => self.attempt(download::save(&file.path, file.blob)),
            Event::Matrix { table, svg } => self.save_figure("confusion", exports::matrix(&table), svg),
            Event::Explained(explanation) => self.explanation.set(Some(explanation)),
            Event::Measured(result) => {
                let Some((done, failed)) = self.measuring.write_value().pop_front() else { return };
                let settled = match result {
                    Ok(measured) => serde_wasm_bindgen::to_value(&measured)
                        .map_err(Into::into)
                        .and_then(|value| done.call1(&JsValue::NULL, &value)),
                    Err(problem) => failed.call1(&JsValue::NULL, &problem.into()),
                };
                self.attempt(settled.map(drop));
            }
            Event::Helped(_) => unreachable!("only helpers send it"),
            Event::Done(number) => {
                if number == self.asked.get_untracked() {
                    self.recovery.write_value().crashes = 0;
                }
                self.finished(number);
            }
        }
    }

    fn set_scene(self, scene: Option<Arc<Scene>>) {
        let shape = |scene: &Option<Arc<Scene>>| scene.as_ref().map(|scene| (scene.recording.clone(), scene.frames));
        if shape(&scene) != self.scene.with_untracked(shape) {
            self.playback.load(scene.as_ref().map_or(0, |scene| scene.frames));
            self.explanation.set(None);
        }
        if let Some(scene) = &scene {
            self.playback.fps.set_value(scene.fps);
            let arrived =
                |place: &mut fallscope_score::Place| place.recording.is_empty() || place.recording == scene.recording;
            if let Some(place) = self.destination.write_value().take_if(arrived) {
                self.playback.visit(place.span);
            }
        }
        self.scene.set(scene);
    }

    pub(super) fn finished(self, number: u32) {
        if number != self.asked.get_untracked() {
            return;
        }
        if self.done.get_untracked() == 0 {
            let paths = bundled::ALL.iter().map(assets::weights_path).chain(samples::paths());
            // Private windows refuse service workers, and the page works without one.
            spawn_local(async { drop(assets::keep_offline(paths).await) });
        }
        self.progress.set(None);
        self.done.set(number);
        // After the views have caught up, so that `idle` means that the results show.
        set_timeout(move || self.mark_body(), Duration::ZERO);
    }

    /// Saves a figure as SVG, or else as PNG.
    pub fn save_figure(self, name: &'static str, figure: Figure, svg: bool) {
        spawn_local(async move {
            let saved = match svg {
                true => download::save(&format!("{name}.svg"), gloo::file::Blob::new(&*figure.to_svg())),
                false => canvas::png(&figure).await.and_then(|png| download::save(&format!("{name}.png"), png)),
            };
            self.attempt(saved);
        });
    }
}

/// Leaves the views alone where nothing changed, so that forms keep their focus.
fn set_if_other<T: PartialEq + Send + Sync + 'static>(signal: RwSignal<T>, value: T) {
    if signal.with_untracked(|old| *old != value) {
        signal.set(value);
    }
}
