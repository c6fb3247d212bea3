//! Runs the chosen models on what they have not labelled yet, and shows results as they come.

use std::{ops::ControlFlow, rc::Rc};

use fallscope_pipeline::{
    open::Library,
    predict::{self, Batch, Error, bundled, time_left},
};

use super::{
    CANCELLED, is_overtaken,
    models::{self, Loaded},
    now, pause, post,
    runs::Recipe,
    session,
    stage::load,
};
use crate::messages::{Choices, Event, Processor, Progress, Work};

/// The probabilities that a run keeps whole: 64 MB of them, or about a million frames.
const KEPT_WHOLE: u64 = 16_000_000;
/// The least time between two showings of partial results, in milliseconds.
const REFRESH: f64 = 400.0;

/// Says whether the results are now as complete as they will get, and not waiting for other work or for a file.
pub async fn bring_up_to_date() -> bool {
    let (library, choices) = session(|session| {
        session.runs.plan(&session.choices);
        (session.library.clone(), session.choices.clone())
    });
    let has_poses = !library.recordings().is_empty();
    if !has_poses || choices.models.is_empty() {
        post(Event::Processor(None));
    }
    for id in choices.models.iter().filter(|_| has_poses) {
        let is_finished = session(|session| {
            let state = session.runs.state(id);
            state.total == Some(state.done)
        });
        if is_finished || CANCELLED.get() {
            continue;
        }
        if bundled::find(id).is_some() && session(|session| !session.weights.iter().any(|file| file.path == *id)) {
            post(Event::NeedsWeights(id.clone()));
            return false;
        }
        let mut result = run(id, &library, &choices).await;
        // A forced GPU that was lost gets one new device, and goes on with the recording that it was at.
        if let Err(Stop::Processor(_)) = result {
            models::forget_engine(&choices);
            session(|session| session.runs.state(id).loaded = None);
            result = run(id, &library, &choices).await;
        }
        if let Err(Stop::Processor(problem) | Stop::Other(problem)) = result {
            session(|session| {
                let state = session.runs.state(id);
                state.problems.push(problem);
                state.total = Some(state.done);
            });
        }
        if is_stale(id, &choices) && !CANCELLED.get() {
            return false;
        }
    }
    true
}

/// Whether the user no longer wants this model's predictions under these choices.
fn is_stale(id: &String, choices: &Choices) -> bool {
    is_overtaken(
        |work| !matches!(work, Work::Choose(new) if new.models.contains(id) && Recipe::of(new) == Recipe::of(choices)),
    )
}

/// Why a model's run ended early.
enum Stop {
    Processor(String),
    Other(String),
}

async fn run(id: &String, library: &Library, choices: &Choices) -> Result<(), Stop> {
    let (weights, roles, first, loaded) = session(|session| {
        if session.entries.is_empty() {
            session.show_unscored();
        }
        let state = session.runs.state(id);
        let (first, loaded) = (state.done, state.loaded.clone());
        (session.weights.clone(), session.chosen_roles(), first, loaded)
    });
    let batch = Batch::new(library, &roles, &choices.scoring).map_err(|error| Stop::Other(error.to_string()))?;
    let loaded = match loaded {
        Some(loaded) => loaded,
        None => {
            post(Event::Progress(Progress { doing: format!("Preparing {id}"), share: None }));
            models::load(id, library, &weights, choices).await.map_err(Stop::Other)?
        }
    };
    session(|session| {
        let state = session.runs.state(id);
        (state.loaded, state.total) = (Some(loaded.clone()), Some(batch.recordings.len()));
    });

    let whole = batch.frames(library) * loaded.predictor.card().classes.len() as u64 <= KEPT_WHOLE;
    let frames = |index: &usize| library.recordings()[*index].frames as f64;
    let total = batch.recordings[first..].iter().map(frames).sum::<f64>().max(1.0);
    let mut pass =
        Pass { id, choices, loaded, total, done: 0.0, started: now(), computing: 0.0, shown: now(), is_showing: false };
    for index in &batch.recordings[first..] {
        let summary = &library.recordings()[*index];
        let result = match load(library, *index, choices.damage) {
            Ok(recording) => {
                let (loaded, start) = (pass.loaded.clone(), now());
                let progress = async |progress: predict::Progress<'_>| {
                    pass.report(*index, &summary.name, frames(index), progress).await
                };
                let result = loaded
                    .predictor
                    .predict(&recording, batch.features(&summary.name), Recipe::of(choices).options, progress)
                    .await;
                pass.computing += now() - start;
                result
            }
            Err(error) => Err(error.into()),
        };
        match result {
            Ok(prediction) => session(|session| session.runs.add(id, &pass.loaded, prediction, whole)),
            Err(Error::Cancelled) => break,
            Err(error @ Error::Engine(_)) => return Err(Stop::Processor(error.to_string())),
            Err(error @ Error::Read(_)) => session(|session| session.runs.state(id).problems.push(error.to_string())),
            Err(error) => session(|session| session.runs.state(id).problems.push(format!("{}: {error}", summary.name))),
        }
        pass.done += frames(index);
        session(|session| session.runs.state(id).done += 1);
        pause().await;
        if is_stale(id, choices) {
            break;
        }
    }
    pass.name_processor();
    Ok(())
}

/// One model's way through the recordings that are left.
struct Pass<'a> {
    id: &'a String,
    choices: &'a Choices,
    loaded: Rc<Loaded>,
    /// In frames.
    total: f64,
    done: f64,
    /// In milliseconds: when it began, the time spent predicting, and when results were last shown.
    started: f64,
    computing: f64,
    shown: f64,
    /// Whether it has taken long enough for the earlier results to give way to its own.
    is_showing: bool,
}

impl Pass<'_> {
    /// Tells the page how far the recording at `index` is, and says whether to go on.
    async fn report(
        &mut self,
        index: usize,
        name: &str,
        frames: f64,
        progress: predict::Progress<'_>,
    ) -> ControlFlow<()> {
        if !pause().await {
            return ControlFlow::Continue(());
        } else if is_stale(self.id, self.choices) {
            return ControlFlow::Break(());
        }
        let (share, start) = ((self.done + progress.share * frames) / self.total, now());
        let left = time_left((start - self.started) / 1000.0, share).map(|left| format!(", {left}"));
        post(Event::Progress(Progress {
            doing: format!("Labelling {name}{}", left.unwrap_or_default()),
            share: Some(share),
        }));
        if start > self.shown + REFRESH {
            self.name_processor();
            session(|session| {
                match std::mem::replace(&mut self.is_showing, true) {
                    true => session.list_recordings(),
                    false => session.show_unscored(),
                }
                let card = self.loaded.predictor.card();
                let is_on_view = session.entry().is_some_and(|entry| entry.poses == Some(index));
                let partial =
                    is_on_view.then_some((&*card.name, &card.classes, progress.probabilities, progress.first_frame));
                post(Event::Scene(session.scene(partial).map(Box::new)));
            });
            // Showing may take a tenth of the time at most.
            self.shown = now() + (now() - start) * 10.0;
        }
        ControlFlow::Continue(())
    }

    fn name_processor(&self) {
        if self.choices.models.first() != Some(self.id) {
            return;
        }
        let backend = self.loaded.predictor.backend();
        post(Event::Processor(Some(Processor {
            name: backend.name().into(),
            details: backend.to_string(),
            fallback: backend.fallback().map(Into::into),
            frames_a_second: (self.done > 0.0 && self.computing > 0.0).then(|| self.done / self.computing * 1000.0),
            settings: self.loaded.settings.clone(),
            card: self.loaded.predictor.card().topics(),
        })));
    }
}
