//! All that the worker holds, and how it keeps the page up to date.

use std::rc::Rc;

use fallscope_pipeline::{
    evaluate::{Evaluation, Roles},
    open::Library,
    pose_quality::PoseReport,
};

use super::{catalogue::Entry, models, post, runs::Runs, stage::Staged};
use crate::messages::{Choices, Event, Outcome, PageFile, View};

/// The open files and what has been made of them.
#[derive(Default)]
pub struct Session {
    pub files: Vec<PageFile>,
    pub is_sample: bool,
    /// Shared only with the job that is running.
    pub library: Rc<Library>,
    /// The scores of pose estimates, if that is what the files are.
    pub pose_report: Option<PoseReport>,
    /// The bundled models that the page has fetched, by name.
    pub weights: Vec<PageFile>,
    pub choices: Choices,
    pub view: View,
    /// The number of the work whose results the page is waiting for.
    pub owed: Option<u32>,

    pub runs: Runs,
    pub roles: Roles,
    pub evaluation: Option<Evaluation>,
    /// Why there is no evaluation.
    pub unscored: Outcome,
    /// The truth scored against itself, which gives its timelines while there is no evaluation.
    pub truth: Option<Evaluation>,
    pub entries: Vec<Entry>,
    /// What the page's stage was last sent.
    pub staged: Option<Staged>,
    pub map: Option<super::activity_map::KeptMap>,
}

impl Session {
    /// Takes other choices.
    pub fn choose(&mut self, choices: Choices) {
        if choices.generation < self.choices.generation {
            return;
        }
        if *self.library.hints() != choices.hints() {
            Rc::get_mut(&mut self.library).expect("jobs run one at a time").set_hints(choices.hints());
            // They hold positions in the library's list, which has changed.
            self.entries.clear();
        }
        self.choices = choices;
    }

    /// Sends what is different about another view.
    pub fn show(&mut self, view: View) {
        let before = std::mem::replace(&mut self.view, view);
        if before.submission != self.view.submission {
            return self.publish();
        }
        if before.recording != self.view.recording {
            self.publish_recording();
        }
        if before.topics != self.view.topics {
            post(Event::Sheet(self.sheet()));
        }
    }

    /// Sends everything that is on view.
    pub fn publish(&mut self) {
        self.list_recordings();
        self.publish_recording();
        post(Event::Outcome(Box::new(self.outcome())));
        post(Event::Sheet(self.sheet()));
    }

    /// Sends the poses and the labels of the recording on view.
    pub fn publish_recording(&mut self) {
        self.publish_stage();
        post(Event::Scene(self.scene(None).map(Box::new)));
    }

    /// Shows the poses and the truth while the models are still at work.
    pub fn show_unscored(&mut self) {
        // What is wrong with the truth is told once the work is done.
        self.settle_roles().ok();
        self.describe();
        self.unscored = Outcome::Pending;
        self.publish();
    }

    /// Scores what the models have made, and ends the work.
    pub fn finish(&mut self) {
        self.score();
        post(Event::Catalogue(self.catalogue()));
        self.publish();
        post(Event::Problems(self.problems()));
        if let Some(number) = self.owed.take() {
            post(Event::Done(number));
        }
    }

    fn problems(&self) -> Vec<String> {
        const LISTED: usize = 20;
        let of_files = self.library.errors().map(ToString::to_string).chain(models::misfits(&self.library));
        let mut problems: Vec<_> = of_files.chain(self.runs.problems()).collect();
        if problems.len() > LISTED {
            let more = problems.split_off(LISTED).len();
            problems.push(format!("And {more} more."));
        }
        problems
    }
}
