//! Scores what is open, and picks from the report what is on view.

use fallscope_core::{Annotated, Annotations, Gaps, Marks, Timeline};
use fallscope_pipeline::evaluate::{
    ClassMap, EvaluateError, Evaluation, Outcome as Counted, Place, Protocol, Role, Roles, Selection, Settings,
    SideSettings, describe_truth, preview, words::number,
};
use fallscope_report::{Block, Cell, Table, Topic, pose_sections};

use super::session::Session;
use crate::messages::{Outcome, Scoreboard};

/// The rows and columns of a table, and the places behind a number, that are sent to the page.
const ROWS: usize = 200;
const COLUMNS: usize = 41;
const PLACES: usize = 10_000;

impl Session {
    /// The guessed roles of the label files, but for those that the user has chosen.
    pub fn chosen_roles(&self) -> Roles {
        let mut roles = Roles::guess(&self.library);
        let is_open = |path: &String| self.library.labels().iter().any(|file| file.path == *path);
        let chosen: Vec<_> = self.choices.roles.iter().filter(|(path, _)| is_open(path)).collect();
        for (path, role) in &chosen {
            let is_pair =
                roles.truth.len() == 1 && roles.predictions.len() == 1 && self.library.recordings().is_empty();
            match role {
                // Of a lone pair, making one the truth makes the other the predictions.
                Role::Truth if is_pair && roles.predictions[0] == *path => {
                    std::mem::swap(&mut roles.truth, &mut roles.predictions)
                }
                Role::Predictions if is_pair && roles.truth[0] == *path => {
                    std::mem::swap(&mut roles.truth, &mut roles.predictions)
                }
                _ => {
                    for (own, paths) in [(Role::Truth, &mut roles.truth), (Role::Predictions, &mut roles.predictions)] {
                        paths.retain(|other| other != path);
                        paths.extend((own == *role).then(|| path.clone()));
                    }
                }
            }
        }
        roles
    }

    fn has_truth(&self) -> bool {
        let carried = self
            .library
            .labels()
            .iter()
            .any(|file| file.truth.is_some() && self.roles.predictions.contains(&file.path));
        carried || !self.roles.truth.is_empty() || self.roles.edited_truth.is_some()
    }

    /// The settings that the truth is read by. Edited truth is already in the frames of its poses.
    fn settings(&self) -> Settings {
        let mut settings = self.choices.scoring.clone();
        // As `fallscope eval` does: the truth may cover more than the poses that were opened.
        settings.common |= !self.runs.scored().is_empty();
        self.runs.fit_protocol(&mut settings.protocol);
        if self.roles.edited_truth.is_some() {
            settings.truth = SideSettings { map: settings.truth.map, ..SideSettings::default() };
        }
        settings
    }

    /// The whole truth, frame by frame, with its classes under `map`.
    fn described(&self, map: Option<ClassMap>) -> Result<Evaluation, EvaluateError> {
        let Settings { truth, fps, gaps, overlaps, .. } = self.settings();
        let settings = Settings {
            truth: SideSettings { map, ..truth },
            fps,
            gaps,
            overlaps,
            protocol: Protocol::default(),
            ..Settings::default()
        };
        describe_truth(&self.library, &self.roles, &settings)
    }

    /// The loaded truth as one label a frame.
    pub fn plain_truth(&self) -> Result<Annotations, String> {
        let mut plain = Annotations { gaps: Some(Gaps::Unlabelled), ..Annotations::default() };
        if let Some(edited) = &self.roles.edited_truth {
            return Ok(edited.clone());
        } else if !self.has_truth() {
            return Ok(plain);
        }
        let truth = self.described(Some(ClassMap::none())).map_err(|error| error.to_string())?;
        for (index, scores) in truth.report.submissions[0].recordings.iter().enumerate() {
            let own = truth.timelines(0, index);
            let labels = Annotated::new(&scores.name, Marks::Dense(own.truth));
            plain.recordings.push(Annotated { fps: own.fps, subject: own.subject, camera: own.camera, ..labels });
        }
        let file = self.library.labels().iter().find(|file| self.roles.truth.contains(&file.path));
        Ok(Annotations {
            classes: truth.classes,
            vocabulary: file.and_then(|file| file.annotations.vocabulary),
            ..plain
        })
    }

    /// The loaded truth with the strokes over it.
    fn edited_truth(&self) -> Result<Annotations, String> {
        let mut truth = self.plain_truth()?;
        for stroke in &self.choices.strokes {
            if !truth.recordings.iter().any(|entry| entry.name == stroke.recording) {
                let Some(poses) = self.library.find(&stroke.recording).map(|index| &self.library.recordings()[index])
                else {
                    continue;
                };
                let blank = Marks::Dense(Timeline::from_iter([(None, poses.frames)]));
                truth.recordings.push(Annotated { fps: poses.fps, ..Annotated::new(&poses.name, blank) });
            }
            for entry in truth.recordings.iter_mut().filter(|entry| entry.name == stroke.recording) {
                if let Marks::Dense(labels) = &mut entry.marks {
                    *labels = stroke.paint(labels, &mut truth.classes).map_err(|error| error.to_string())?;
                }
            }
        }
        Ok(truth)
    }

    /// Has the truth at hand for the time in which there are no scores.
    pub fn describe(&mut self) {
        self.evaluation = None;
        self.truth = self.has_truth().then(|| self.described(self.choices.scoring.truth.map.clone()).ok()).flatten();
    }

    /// Settles which labels are the truth.
    pub fn settle_roles(&mut self) -> Result<(), String> {
        self.roles = self.chosen_roles();
        if !self.choices.strokes.is_empty() {
            self.roles.edited_truth = Some(self.edited_truth()?);
        }
        Ok(())
    }

    /// Scores everything, or notes why it cannot.
    pub fn score(&mut self) {
        self.evaluation = None;
        match self.settle_roles().map_err(|problem| self.stopped(problem, Vec::new())).and_then(|()| self.evaluate()) {
            Ok(evaluation) => (self.evaluation, self.truth) = (Some(evaluation), None),
            Err(outcome) => {
                self.unscored = *outcome;
                self.describe();
            }
        }
    }

    fn evaluate(&self) -> Result<Evaluation, Box<Outcome>> {
        let has_predictions = !self.roles.predictions.is_empty() || !self.runs.scored().is_empty();
        let lacking = match (self.has_truth(), has_predictions) {
            (true, true) => {
                return preview(&self.library, &self.roles, self.runs.scored(), &self.settings()).map_err(|error| {
                    match error {
                        EvaluateError::Score(error) => self.stopped(error.problem.to_string(), error.remedies),
                        EvaluateError::File(error) => self.stopped(error.to_string(), Vec::new()),
                    }
                });
            }
            (true, false) => "There is truth, but nothing to score. Open poses for a model, or a file of predictions.",
            (false, true) => "To see scores, open the true labels too, or mark them yourself with “Edit labels”.",
            (false, false) => "Open poses, or predictions and their truth, or choose a sample.",
        };
        Err(Box::new(Outcome::Unscored(lacking.into())))
    }

    fn stopped(&self, problem: String, remedies: Vec<fallscope_score::Remedy>) -> Box<Outcome> {
        let classes = |paths: &[String]| {
            let files = self.library.labels().iter().filter(|file| paths.contains(&file.path));
            files.flat_map(|file| file.annotations.classes.names().to_vec()).collect::<std::collections::BTreeSet<_>>()
        };
        let mut predicted = classes(&self.roles.predictions);
        predicted.extend(self.runs.scored().iter().flat_map(|run| run.predictions.classes.names().to_vec()));
        Box::new(Outcome::Stopped {
            problem,
            remedies,
            classes: [classes(&self.roles.truth), predicted].map(Vec::from_iter),
        })
    }

    /// The position of the submission on view.
    pub fn submission(&self) -> usize {
        self.evaluation
            .as_ref()
            .map_or(0, |evaluation| self.view.submission.min(evaluation.report.submissions.len() - 1))
    }

    /// The headline scores, or why there are none.
    pub fn outcome(&self) -> Outcome {
        let board = |table: Table, submissions, alignment| {
            let titles = table.columns.into_iter().map(|column| column.title);
            let headline = titles.zip(table.rows.into_iter().next().unwrap_or_default()).skip(1).collect();
            Scoreboard { submissions, headline, conditions: table.caption.unwrap_or_default(), alignment }
        };
        if let Some(table) =
            self.pose_report.iter().flat_map(pose_sections).flat_map(|section| section.blocks).find_map(table)
        {
            return Outcome::Scored(board(table, Vec::new(), None));
        }
        let (Some(evaluation), Some(summary)) =
            (&self.evaluation, self.blocks(Topic::Summary).into_iter().find_map(table))
        else {
            return self.unscored.clone();
        };
        let submissions = &evaluation.report.submissions;
        let scored = &submissions[self.submission()];
        let mut board = board(
            summary,
            submissions.iter().map(|scored| scored.name.clone()).collect(),
            Some(scored.alignment.clone()),
        );
        // A count of falls says more than their F1.
        let falls = scored.scores.fall_events.events;
        if let Some(at) =
            board.headline.iter().position(|(title, _)| *title == fallscope_score::Metric::FallF1.to_string())
        {
            let found = Cell::text(format!("{} of {}", number(falls.tp), number(falls.tp + falls.fn_)));
            let alarms = Cell::count(falls.fp).leading_to(Selection::Falls(Counted::False));
            board.headline.splice(
                at..=at,
                [
                    ("Falls found".into(), found.leading_to(Selection::Falls(Counted::True))),
                    ("False alarms".into(), alarms),
                ],
            );
        }
        Outcome::Scored(board)
    }

    /// One topic of the report on view.
    pub fn blocks(&self, topic: Topic) -> Vec<Block> {
        let evaluation = self.evaluation.as_ref().or(self.truth.as_ref().filter(|_| topic == Topic::Statistics));
        evaluation
            .and_then(|evaluation| topic.section(evaluation, self.submission()))
            .map(|section| section.blocks)
            .unwrap_or_default()
    }

    /// The tab's part of the report, cut to what a page can show at once.
    pub fn sheet(&self) -> Vec<Block> {
        let of_poses =
            self.pose_report.iter().filter(|_| self.view.topics.contains(&Topic::Summary)).flat_map(pose_sections);
        let blocks = of_poses
            .flat_map(|section| section.blocks)
            .chain(self.view.topics.iter().flat_map(|&topic| self.blocks(topic)));
        let shown = |block| match block {
            // The headline has the summary.
            Block::Table(table) if table.id == "summary" || table.rows.is_empty() => None,
            Block::Table(table) => Some(Block::Table(cut(table))),
            Block::Note(note) if self.runs.scored().iter().any(|run| run.description.as_ref() == Some(&note)) => {
                Some(Block::Note(format!("Model: {note}.")))
            }
            other => Some(other),
        };
        blocks.filter_map(shown).take(ROWS).collect()
    }

    /// The first of the places behind a number.
    pub fn find(&self, submission: usize, selection: &Selection) -> Vec<Place> {
        let mut places = match (&self.evaluation, selection) {
            (_, Selection::Place(place)) => vec![place.clone()],
            (Some(evaluation), _) if submission < evaluation.report.submissions.len() => {
                evaluation.frames(submission, selection)
            }
            _ => Vec::new(),
        };
        places.truncate(PLACES);
        places
    }
}

/// The table that a block is.
pub fn table(block: Block) -> Option<Table> {
    if let Block::Table(table) = block { Some(table) } else { None }
}

fn cut(mut table: Table) -> Table {
    if table.rows.len() > ROWS || table.columns.len() > COLUMNS {
        let caption = table.caption.take().unwrap_or_default();
        table.caption =
            Some(format!("{caption} Only the start of this table is shown; an exported report has all of it."));
        table.rows.truncate(ROWS);
        table.rows.iter_mut().for_each(|row| row.truncate(COLUMNS));
        table.columns.truncate(COLUMNS);
    }
    table
}
