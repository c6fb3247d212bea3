//! The lists of files and of recordings.

use std::collections::{BTreeSet, HashMap};

use fallscope_core::{LabelSet, Timeline};
use fallscope_pipeline::evaluate::Role;
use fallscope_report::{Area, Paint, Shape, strip};

use super::{models, post, session::Session};
use crate::messages::{Catalogue, Event, FileRow, RecordingRow};

/// The files that get a row.
const LISTED: usize = 200;

/// One recording: its poses, its scores, or both.
#[derive(Clone, Debug)]
pub struct Entry {
    /// The truth's name for it, else the poses'.
    pub name: String,
    /// Its position in the library's recordings.
    pub poses: Option<usize>,
}

/// A timeline as a CSS gradient with hard stops.
fn gradient(timeline: &Timeline, classes: &LabelSet) -> String {
    let (all, area) =
        (fallscope_core::Span::new(0, timeline.frames()), Area { x: 0.0, y: 0.0, width: 100.0, height: 1.0 });
    let stops = strip(timeline, classes, all, area).into_iter().filter_map(|shape| match shape {
        Shape::Rect { area, paint: Paint::Fixed(colour) } => {
            Some(format!("#0000 0 {:.1}%,{colour} 0 {:.1}%,", area.x, area.x + area.width))
        }
        _ => None,
    });
    format!("linear-gradient(90deg,{}#0000 0 100%)", stops.collect::<String>())
}

impl Session {
    /// What is open.
    pub fn catalogue(&self) -> Catalogue {
        let (library, roles) = (&self.library, self.chosen_roles());
        let role = |path: &String| match () {
            () if roles.truth.contains(path) => Some(Role::Truth),
            () if roles.predictions.contains(path) => Some(Role::Predictions),
            () => library.labels().iter().any(|labels| labels.path == *path).then_some(Role::Context),
        };
        let files = library.files().iter().take(LISTED).map(|file| {
            let notes = file
                .errors
                .iter()
                .map(ToString::to_string)
                .chain(file.warnings.iter().map(|warning| warning.0.clone()));
            FileRow {
                path: file.path.clone(),
                format: file.format.clone(),
                recordings: file.recordings.len(),
                notes: notes.take(20).collect(),
                role: role(&file.path),
            }
        });
        let tiers = library
            .labels()
            .iter()
            .flat_map(|file| &file.annotations.recordings)
            .filter_map(|entry| entry.tier.clone());
        Catalogue {
            files: files.collect(),
            more_files: library.files().len().saturating_sub(LISTED),
            has_poses: !library.recordings().is_empty(),
            checkpoints: models::classifiers(library),
            splits: library
                .splits()
                .iter()
                .map(|split| split.name.clone())
                .collect::<BTreeSet<_>>()
                .into_iter()
                .collect(),
            tiers: tiers.collect::<BTreeSet<_>>().into_iter().take(LISTED).collect(),
        }
    }

    /// Pairs the scored recordings with their poses, and sends the list.
    pub fn list_recordings(&mut self) {
        let posed = self.library.recordings();
        let mut unpaired: HashMap<_, _> =
            posed.iter().enumerate().map(|(index, recording)| (&*recording.name, index)).collect();
        let mut listed = Vec::new();
        let predicted =
            |index: usize| self.runs.labels(0, &posed[index].name).map(|(classes, labels)| gradient(&labels, classes));

        if let Some(evaluation) = self.evaluation.as_ref().or(self.truth.as_ref()) {
            let (is_scored, submission) = (self.evaluation.is_some(), self.submission());
            let recordings = &evaluation.report.submissions[submission].recordings;
            for (index, scores) in recordings.iter().enumerate() {
                let timelines = evaluation.timelines(submission, index);
                let names = [&*timelines.predicted_name, &*scores.name];
                // One file of poses goes with one file of labels, whatever their names.
                let alone = (recordings.len() == 1 && posed.len() == 1).then(|| &*posed[0].name);
                let poses = names.into_iter().chain(alone).find_map(|name| unpaired.remove(name));
                let own = || gradient(&timelines.predicted, &evaluation.classes);
                let row = RecordingRow {
                    name: scores.name.clone(),
                    frames: timelines.truth.frames(),
                    macro_f1: scores.scores.macro_f1.filter(|_| is_scored),
                    strip: poses.filter(|_| !is_scored).and_then(predicted).unwrap_or_else(own),
                };
                // Labels of other recordings than the open poses' are of no use until something predicts them.
                listed.extend((is_scored || poses.is_some() || posed.is_empty()).then_some((row, poses)));
            }
        }
        for index in unpaired.into_values() {
            let (name, frames) = (posed[index].name.clone(), posed[index].frames);
            listed.push((
                RecordingRow { name, frames, macro_f1: None, strip: predicted(index).unwrap_or_default() },
                Some(index),
            ));
        }
        listed.sort_by(|a, b| a.0.name.cmp(&b.0.name));
        self.entries = listed.iter().map(|(row, poses)| Entry { name: row.name.clone(), poses: *poses }).collect();
        post(Event::Recordings(listed.into_iter().map(|(row, _)| row).collect()));
    }

    /// The recording on view.
    pub fn entry(&self) -> Option<&Entry> {
        let wanted = self.entries.iter().find(|entry| Some(&entry.name) == self.view.recording.as_ref());
        wanted.or(self.entries.first())
    }
}
