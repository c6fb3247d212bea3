//! Brings the truth and the submissions to the same recordings, classes and frames, or says why that takes a decision.

mod classes;
mod frames;
mod lengths;
pub(crate) mod members;
mod names;
mod pairing;
mod side;
mod spans;

use fallscope_core::{ClassId, FrameRate, Gaps, LabelSet, Marks, Timeline, Vocabulary, vocabulary::is_fall};
pub(crate) use frames::margins;
pub(crate) use pairing::SAFER_TEST;
use serde::{Deserialize, Serialize};

use self::{
    classes::{Classes, Renaming},
    frames::{Adjustments, Fitting},
    names::Names,
    pairing::Pair,
    side::{Entry, Side},
    spans::Reader,
};
use crate::{
    Alignment, ClassMap, Context, Known, Problem, Remedy, Role, ScoreError, Settings, Source, Submission, Windows,
    metrics::curve,
};

/// One recording of one submission, with both sides in the truth's frames and the scored classes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Recording {
    pub name: String,
    pub predicted_name: String,
    pub subject: Option<String>,
    pub camera: Option<String>,
    pub splits: Vec<String>,
    pub truth: Timeline,
    pub predicted: Timeline,
    /// The span of the windows that either side came as.
    pub span: Option<usize>,
    /// Whether the truth came as one label for each window, which leaves nothing else to score.
    pub voted: bool,
    pub fps: Option<FrameRate>,
    /// The rate of the poses, where the truth counts other frames.
    pub pose_fps: Option<FrameRate>,
    /// The probability of a fall, as [`curve::levels`] gives it.
    #[serde(skip)]
    pub fall_levels: Option<Timeline>,
    /// The truth that the submission itself carries.
    #[serde(skip)]
    pub own_truth: Option<Timeline>,
}

/// One submission beside the truth.
pub(crate) struct Aligned {
    pub recordings: Vec<Recording>,
    /// Which classes it can predict.
    pub offered: Vec<ClassId>,
    pub alignment: Alignment,
    pub notes: Vec<String>,
}

/// Every submission beside the truth. They have the same recordings, in order of name.
pub(crate) struct Comparison {
    pub classes: LabelSet,
    /// The vocabularies that the truth's classes could be from.
    pub vocabularies: Vec<Vocabulary>,
    pub split: Option<String>,
    pub submissions: Vec<Aligned>,
}

/// What the truth's unmarked frames mean, where that is settled.
fn gaps(truth: &Entry, settings: &Settings) -> Option<Gaps> {
    settings.gaps.or(settings.protocol.falls_only.then_some(Gaps::Other)).or(truth.file.gaps)
}

pub(crate) fn align(
    truth: &[Source],
    submissions: &[Submission],
    context: &Context,
    settings: &Settings,
) -> Result<Comparison, ScoreError> {
    let truth = Side::new(truth, Role::Truth, settings)?;
    let mut sides = Vec::new();
    for submission in submissions {
        sides.push((submission.name.as_str(), Side::new(&submission.sources, Role::Predictions, settings)?));
    }
    if truth.entries.is_empty() || sides.is_empty() {
        return Err(Problem::Empty { role: if sides.is_empty() { Role::Predictions } else { Role::Truth } }.into());
    }
    let mut shared_notes = Vec::new();
    let pairs = pairing::pair(&truth, &sides, context, settings, &mut shared_notes)?;
    let known = known(&pairs, context);
    let mut classes = Classes::of_truth(&truth, &sides, settings)?;

    let mut aligned = Vec::new();
    for (index, (submission, (name, side))) in submissions.iter().zip(&sides).enumerate() {
        let mut notes = shared_notes.clone();
        classes::note_strays(&truth, Role::Truth, settings, &mut notes);
        classes::note_strays(side, Role::Predictions, settings, &mut notes);
        let own = Side::new(&submission.own_truth, Role::Predictions, settings)?;
        let renaming = classes.of_submission(name, side, &own, settings, &mut notes)?;
        let built_in = renaming.map.as_deref().and_then(|name| ClassMap::named(name.split(" + ").next()?));
        let own_renaming = classes.rename(&own, built_in, settings.predicted.map.as_ref())?;

        let mut spans = pairs.iter().zip(&known);
        let found =
            spans.find_map(|(pair, known)| frames::window_span(&pair.truth, &pair.predicted[index], known, settings));
        let span = settings.window.or(found).map(|span| span.max(1));
        let aligner = Aligner {
            truth: &truth,
            side,
            own: (&own, &own_renaming),
            classes: &classes,
            renaming: &renaming,
            span,
            settings,
        };
        let mut adjustments = Adjustments::default();
        let recordings =
            pairs.iter().zip(&known).map(|(pair, known)| aligner.recording(pair, index, known, &mut adjustments));
        let recordings = recordings.collect::<Result<_, _>>()?;
        notes.extend(adjustments.notes());

        let alignment = Alignment {
            offset: settings.offset,
            window: span,
            truth_map: classes.truth.map.clone(),
            truth_classes: classes.truth.pairs(&truth, &classes.names),
            predicted_map: renaming.map.clone(),
            predicted_classes: renaming.pairs(side, &classes.names),
        };
        let offered = renaming.ids.iter().flatten().copied().chain(renaming.gaps).collect();
        aligned.push(Aligned { recordings, offered, alignment, notes });
    }
    let split = pairing::split(context, settings)?.map(|split| split.name.clone());
    Ok(Comparison { classes: classes.names, vocabularies: classes.vocabularies, split, submissions: aligned })
}

/// What is known of each pair's recording, under the truth's name for it or the predictions'.
fn known(pairs: &[Pair], context: &Context) -> Vec<Known> {
    let facts: Vec<_> = context.recordings.values().collect();
    let names = Names::new(context.recordings.keys().map(String::as_str));
    let by_truth = names.assign(pairs.iter().map(|pair| pair.name));
    let by_prediction = names.assign(pairs.iter().map(|pair| pair.predicted[0].name()));
    let found = by_prediction.into_iter().zip(by_truth).map(|(first, second)| first.or(second));
    found.map(|position| position.map_or_default(|position| facts[position].clone())).collect()
}

/// Aligns the recordings of one submission.
struct Aligner<'a> {
    truth: &'a Side<'a>,
    side: &'a Side<'a>,
    own: (&'a Side<'a>, &'a Renaming),
    classes: &'a Classes,
    renaming: &'a Renaming,
    /// The span of its windows, where that is known.
    span: Option<usize>,
    settings: &'a Settings,
}

impl Aligner<'_> {
    fn recording(
        &self,
        pair: &Pair,
        submission: usize,
        known: &Known,
        adjustments: &mut Adjustments,
    ) -> Result<Recording, ScoreError> {
        let settings = self.settings;
        let reader = |entry, side, renaming, role| Reader {
            entry,
            side,
            renaming,
            ends: settings.side(role).ends,
            overlaps: settings.overlaps,
        };
        let entry = pair.predicted[submission];
        let truth = reader(pair.truth, self.truth, &self.classes.truth, Role::Truth);
        let predicted = reader(entry, self.side, self.renaming, Role::Predictions);
        let span = self.span.or(settings.protocol.windows.map(|windows| windows.span)).unwrap_or(Windows::SPAN);
        let fitted = Fitting { truth, predicted, known, settings, span }.fit(adjustments)?;

        let gaps = gaps(&pair.truth, settings);
        let has_gaps = fitted.outlasts || fitted.truth.runs().any(|(_, label)| label.is_none());
        let voted = matches!(pair.truth.labels.marks, Marks::Windows { .. });
        if let Some(class) = self.classes.only.filter(|_| gaps.is_none() && has_gaps && !voted) {
            let problem = Problem::OneClass { class: self.classes.names.name(class).into() };
            return Err(problem.with([Remedy::Gaps(Gaps::Other), Remedy::Gaps(Gaps::Unlabelled)]));
        }
        let fill = |timeline: Timeline, class: Option<ClassId>| match class {
            Some(_) => timeline.map(|label| label.or(class)),
            None => timeline,
        };

        let is_fall = |class| predicted.class(class).is_some_and(|class| is_fall(self.classes.names.name(class)));
        let fall_levels = entry.labels.probabilities.as_ref().and_then(|probabilities| {
            let columns: Vec<_> = entry.file.classes.iter().filter(|&(id, _)| is_fall(id)).map(|(id, _)| id).collect();
            // A long run may keep only the probability of a fall, to save memory.
            let columns = if probabilities.classes == 1 && !columns.is_empty() { vec![ClassId(0)] } else { columns };
            Some(fitted.placement.apply(&curve::levels(probabilities, &columns)?))
        });
        let (own, own_renaming) = self.own;
        let own_entry = own.entries.binary_search_by_key(&entry.name(), Entry::name).ok().map(|at| own.entries[at]);
        let own_rows = own_entry.map(|entry| reader(entry, own, own_renaming, Role::Predictions));
        let own_rows = own_rows.map(|reader| reader.timeline(fitted.fps.unwrap_or(FrameRate::ASSUMED))).transpose()?;

        let (subject, camera) = names::subject_and_camera(pair.name);
        let labels = pair.truth.labels;
        let windowed = voted || matches!(entry.labels.marks, Marks::Windows { .. });
        Ok(Recording {
            name: pair.name.into(),
            predicted_name: entry.name().into(),
            subject: labels.subject.clone().or(known.subject.clone()).or(subject),
            camera: labels.camera.clone().or(camera),
            splits: pair.splits.clone(),
            truth: fill(fitted.truth, self.classes.truth.gaps.filter(|_| gaps == Some(Gaps::Other))),
            predicted: fill(fitted.predicted, self.renaming.gaps),
            span: self.span.or(windowed.then_some(span)),
            voted,
            fps: fitted.fps,
            pose_fps: fitted.pose_fps,
            fall_levels,
            own_truth: own_rows.map(|rows| fitted.placement.apply(&rows)),
        })
    }
}
