//! Finds what a label rests on, by running the model again with parts of the poses withheld.

use std::ops::ControlFlow;

use fallscope_core::{Recording, Span};
use fallscope_pipeline::predict::{Options, Prediction, Predictor};

use super::{
    models, session,
    stage::{chosen_tracks, load},
};
use crate::{
    logic::damage::{PARTS, freeze, hide, moments},
    messages::Explanation,
};

/// The seconds on each side of a frame that the model is given, which is more than any model reads.
const REACH: f64 = 6.0;

/// Cuts a recording down to the chosen person within `span`.
fn cut(recording: &mut Recording, span: Span) {
    recording.frames = span.len();
    [&mut recording.poses].into_iter().chain(&mut recording.lifted).for_each(|poses| poses.tracks.truncate(1));
    for (track, _) in chosen_tracks(recording) {
        let kept = track.span().intersect(span);
        let part = |values: &[f32], width: usize| {
            values
                .iter()
                .skip(kept.start.saturating_sub(track.start) * width)
                .take(kept.len() * width)
                .copied()
                .collect::<Vec<_>>()
        };
        (track.coords, track.confidence) = (
            part(&track.coords, track.joints * track.dims),
            track.confidence.as_ref().map(|all| part(all, track.joints)),
        );
        track.start = (kept.start - span.start).min(span.len());
    }
}

async fn predict(predictor: &Predictor, recording: &Recording) -> Result<Prediction, String> {
    predictor
        .predict(recording, None, Options::default(), async |_| ControlFlow::Continue(()))
        .await
        .map_err(|error| error.to_string())
}

/// Explains the main model's label at a frame of the recording on view.
pub async fn explain(frame: usize) -> Result<Explanation, String> {
    let (library, choices, poses) = session(|session| {
        (session.library.clone(), session.choices.clone(), session.entry().and_then(|entry| entry.poses))
    });
    let (id, index) = choices.models.first().zip(poses).ok_or("An explanation needs poses and a model.")?;
    let weights = session(|session| session.weights.clone());
    let loaded = models::load(id, &library, &weights, &choices).await?;

    let mut recording = load(&library, index, choices.damage).map_err(|error| error.to_string())?;
    let (fps, frames) = (recording.rate(), recording.frames);
    let span =
        Span::new(frame.saturating_sub(fps.frames(REACH)), (frame + fps.frames(REACH)).clamp(frame, frames.max(frame)));
    cut(&mut recording, span);
    let row = frame - span.start;
    let whole = predict(&loaded.predictor, &recording).await?;
    let class = whole.label_at(row).ok_or("The model gives this frame no label.")?;
    let chance_in = |prediction: &Prediction| {
        prediction.probabilities.rows().nth(row).map_or(0.0, |row| row[class.index()].max(0.0))
    };
    let chance = chance_in(&whole);

    let mut explanation = Explanation {
        frame,
        fps,
        class: whole.classes.name(class).into(),
        chance,
        parts: Vec::new(),
        moments: Vec::new(),
    };
    for (part, name) in PARTS.into_iter().enumerate() {
        let mut changed = recording.clone();
        chosen_tracks(&mut changed)
            .filter_map(|(track, layout)| Some((track, layout?)))
            .for_each(|(track, layout)| hide(track, layout, part));
        // A model that cannot run without the part has lost all of the probability.
        let left = predict(&loaded.predictor, &changed).await.map_or(0.0, |prediction| chance_in(&prediction));
        explanation.parts.push((name.into(), chance - left));
    }
    for moment in moments(row, span.len(), fps) {
        let mut changed = recording.clone();
        chosen_tracks(&mut changed).for_each(|(track, _)| freeze(track, moment));
        let left = chance_in(&predict(&loaded.predictor, &changed).await?);
        explanation.moments.push((Span::new(span.start + moment.start, span.start + moment.end), chance - left));
    }
    Ok(explanation)
}
