//! The lanes and probabilities of the recording on view.

use fallscope_core::{FrameRate, LabelSet, Marks, Probabilities, Timeline, vocabulary::is_fall};
use fallscope_pipeline::evaluate::{Evaluation, Timelines};

use super::session::Session;
use crate::{
    logic::runs::disagreements,
    messages::{Chances, Floats, Lane, LaneKind, Scene},
};

/// The submissions that get a lane, besides the one on view.
const OTHERS: usize = 7;

fn timelines(evaluation: &Evaluation, submission: usize, name: &str) -> Option<Timelines> {
    let index =
        evaluation.report.submissions[submission].recordings.iter().position(|recording| recording.name == name)?;
    Some(evaluation.timelines(submission, index))
}

/// The probability of any fall class in each row; nothing if there is no such class.
pub fn fall_chances<'a>(classes: &LabelSet, rows: &'a Probabilities) -> impl Iterator<Item = f32> + use<'a> {
    let columns: Vec<_> =
        classes.names().iter().enumerate().filter(|(_, name)| is_fall(name)).map(|(column, _)| column).collect();
    let count = if columns.is_empty() { 0 } else { usize::MAX };
    rows.rows().take(count).map(move |row| columns.iter().map(|&column| row[column]).sum())
}

/// Probabilities whose first row is of `first_frame`, which can lie before the recording's start.
pub fn chances(classes: &LabelSet, rows: &Probabilities, first_frame: i64) -> Chances {
    let (skipped, first_frame) = ((-first_frame).max(0) as usize, first_frame.max(0) as usize);
    let mut fall: Vec<_> = fall_chances(classes, rows).skip(skipped).collect();
    if !fall.is_empty() {
        fall.splice(0..0, std::iter::repeat_n(f32::NAN, first_frame));
    }
    let values = rows.values.get(skipped.saturating_mul(rows.classes)..).unwrap_or_default();
    Chances {
        classes: classes.clone(),
        first_frame,
        rows: Floats::new(values),
        fall: Floats::new(&fall),
        inferred: Vec::new(),
        window: None,
        sight: None,
    }
}

impl Session {
    /// The scene of the recording on view. `partial` is a model's name, classes and rows while it is still at work.
    pub fn scene(&self, partial: Option<(&str, &LabelSet, &Probabilities, usize)>) -> Option<Scene> {
        let entry = self.entry()?;
        let poses = entry.poses.map(|index| &self.library.recordings()[index]);
        let evaluation = self.evaluation.as_ref().or(self.truth.as_ref());
        let aligned = evaluation.and_then(|evaluation| timelines(evaluation, self.submission(), &entry.name));
        let frames = poses.map_or(0, |poses| poses.frames).max(aligned.as_ref().map_or(0, |own| own.truth.frames()));
        let fps = poses
            .and_then(|poses| poses.fps)
            .or(aligned.as_ref().and_then(|own| own.fps))
            .unwrap_or(FrameRate::ASSUMED);
        let mut scene = Scene {
            recording: entry.name.clone(),
            frames,
            fps,
            lanes: Vec::new(),
            chances: None,
            map: self.mapped(),
            notes: Vec::new(),
        };

        scene.lanes.push(match evaluation.zip(aligned.as_ref()) {
            Some((evaluation, own)) => Lane::new("Truth", LaneKind::Truth, &evaluation.classes, own.truth.clone()),
            None => Lane::new("Truth", LaneKind::Truth, &LabelSet::default(), Timeline::from_iter([(None, frames)])),
        });
        match (self.evaluation.as_ref().zip(aligned), poses) {
            (Some((evaluation, own)), _) => self.add_scored(&mut scene, evaluation, own),
            (None, Some(poses)) => {
                for (index, run) in self.runs.scored().iter().enumerate() {
                    let kind = if index == 0 { LaneKind::Leading } else { LaneKind::Other };
                    scene.lanes.extend(
                        self.runs
                            .labels(index, &poses.name)
                            .map(|(classes, labels)| Lane::new(&run.name, kind, classes, labels)),
                    );
                }
                self.runs.add_chances(&mut scene, 0, &poses.name, 0);
            }
            (None, None) => {}
        }
        if let Some((name, classes, rows, first_frame)) = partial.filter(|_| scene.chances.is_none()) {
            let labels = std::iter::repeat_n(None, first_frame).chain(rows.rows().map(Probabilities::best)).collect();
            scene.lanes.push(Lane::new(name, LaneKind::Leading, classes, labels));
            scene.chances = Some(chances(classes, rows, first_frame as i64));
        }
        Some(scene)
    }

    fn add_scored(&self, scene: &mut Scene, evaluation: &Evaluation, own: Timelines) {
        let (submissions, leading) = (&evaluation.report.submissions, self.submission());
        for (index, scored) in submissions.iter().enumerate().filter(|&(index, _)| index < OTHERS || index == leading) {
            let kind = if index == leading { LaneKind::Leading } else { LaneKind::Other };
            let labels = timelines(evaluation, index, &scene.recording).map(|timelines| timelines.predicted);
            scene.lanes.extend(labels.map(|labels| Lane::new(&scored.name, kind, &evaluation.classes, labels)));
        }
        scene.lanes.push(Lane::new(
            "Errors",
            LaneKind::Errors,
            &evaluation.classes,
            disagreements(&own.truth, &own.predicted),
        ));

        // Files come first among the submissions, and the models' runs last.
        let offset = submissions[leading].alignment.offset;
        if let Some(run) = (leading + self.runs.scored().len()).checked_sub(submissions.len()) {
            return self.runs.add_chances(scene, run, &own.predicted_name, offset);
        }
        let files = self.library.labels().iter().filter(|file| self.roles.predictions.contains(&file.path));
        let entries = files.flat_map(|file| file.annotations.recordings.iter().map(move |entry| (file, entry)));
        let mut entries = entries.filter(|(_, entry)| entry.name == own.predicted_name);
        let found = match submissions.len() - self.runs.scored().len() {
            1 => entries.next(),
            _ => entries.find(|(file, _)| file.path.ends_with(&submissions[leading].name)),
        };
        let same_rate = self.choices.scoring.predicted.fps.is_none();
        scene.chances = found.filter(|_| same_rate).and_then(|(file, entry)| {
            let rows = entry.probabilities.as_ref().filter(|rows| rows.classes == file.annotations.classes.len())?;
            let window = if let Marks::Windows { span, .. } = entry.marks { span } else { None }
                .or(submissions[leading].alignment.window);
            Some(chances(&file.annotations.classes, rows, offset + window.map_or(0, |span| span / 2) as i64))
        });
    }
}
