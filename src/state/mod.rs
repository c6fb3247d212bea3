//! What the page knows, as signals, and the ways in which that changes.

mod activity_map;
mod address;
mod capture;
mod editor;
mod events;
mod lessons;
mod playback;
mod recovery;
mod tabs;

use std::{collections::VecDeque, sync::Arc};

pub use capture::{Capture, Source};
pub use editor::Editor;
use fallscope_models::sights::Sight;
use fallscope_report::{Block, Colour};
use fallscope_score::{Place, Selection};
use js_sys::Function;
use leptos::{prelude::*, task::spawn_local};
pub use lessons::{LESSONS, Twist};
pub use playback::Playback;
pub use tabs::Tab;
use wasm_bindgen::JsValue;

use crate::{
    browser::{connection::Connection, describe},
    logic::{curve::Curve, runs::neighbour},
    messages::{
        Catalogue, Choices, Command, Explanation, LaneKind, Opening, Outcome, PageFile, Processor, Progress,
        RecordingRow, Scene, Stage, View, Work,
    },
    samples::Sample,
};

/// The places behind a number that was clicked, and which of them is on view.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Trail {
    pub places: Vec<Place>,
    pub index: usize,
}

/// The state of the page. Copies share it.
#[derive(Clone, Copy)]
pub struct App {
    connection: StoredValue<Option<Connection>, LocalStorage>,
    /// The commands from before the worker started.
    waiting: StoredValue<Vec<Command>>,
    recovery: StoredValue<recovery::Recovery>,
    /// How to settle each `fallscope.measure` that is under way.
    pub measuring: StoredValue<VecDeque<(Function, Function)>>,
    /// The number of the latest work, and of the latest that has ended.
    asked: RwSignal<u32>,
    done: RwSignal<u32>,
    /// The sample that is being opened.
    requested: StoredValue<Option<&'static Sample>>,
    /// Where to go once the recording is on view.
    destination: StoredValue<Option<Place>>,
    has_chosen_tab: StoredValue<bool>,

    pub sample: RwSignal<Option<&'static Sample>>,
    pub choices: RwSignal<Choices>,
    pub view: RwSignal<View>,
    pub tab: RwSignal<Tab>,
    /// The step of the guided tour, while presenting.
    pub lesson: RwSignal<Option<usize>>,
    /// Whose input is shown; `None` follows the model.
    pub sight: RwSignal<Option<Sight>>,
    pub catalogue: RwSignal<Catalogue>,
    pub recordings: RwSignal<Vec<RecordingRow>>,
    pub progress: RwSignal<Option<Progress>>,
    pub processor: RwSignal<Option<Processor>>,
    pub stage: RwSignal<Arc<Stage>>,
    pub scene: RwSignal<Option<Arc<Scene>>>,
    /// The class whose probability is drawn beside that of a fall.
    pub traced: RwSignal<Option<String>>,
    pub outcome: RwSignal<Outcome>,
    pub sheet: RwSignal<Vec<Block>>,
    pub trail: RwSignal<Option<Trail>>,
    pub explanation: RwSignal<Option<Explanation>>,
    pub problems: RwSignal<Vec<String>>,
    pub failure: RwSignal<Option<String>>,
    pub playback: Playback,
    pub editor: Editor,
    pub capture: Capture,
}

/// The state, inside any component.
pub fn use_app() -> App {
    expect_context()
}

impl App {
    /// Starts the worker and opens what the page's address names.
    pub fn start() -> Self {
        let app = Self {
            connection: StoredValue::new_local(None),
            waiting: StoredValue::default(),
            recovery: StoredValue::default(),
            measuring: StoredValue::default(),
            asked: RwSignal::new(0),
            done: RwSignal::new(0),
            requested: StoredValue::new(None),
            destination: StoredValue::new(None),
            has_chosen_tab: StoredValue::new(false),
            sample: RwSignal::new(None),
            choices: RwSignal::default(),
            view: RwSignal::new(View { topics: Tab::default().topics(), ..View::default() }),
            tab: RwSignal::default(),
            lesson: RwSignal::new(None),
            sight: RwSignal::new(None),
            catalogue: RwSignal::default(),
            recordings: RwSignal::default(),
            progress: RwSignal::new(None),
            processor: RwSignal::new(None),
            stage: RwSignal::default(),
            scene: RwSignal::new(None),
            traced: RwSignal::new(None),
            outcome: RwSignal::default(),
            sheet: RwSignal::default(),
            trail: RwSignal::new(None),
            explanation: RwSignal::new(None),
            problems: RwSignal::default(),
            failure: RwSignal::new(None),
            playback: Playback::new(),
            editor: Editor::new(),
            capture: Capture::default(),
        };
        app.follow_address();
        app.keep_address();
        app
    }

    /// Ends the wait for work that cannot go on.
    fn abandon(self, problem: String) {
        self.failure.set(Some(problem));
        self.finished(self.asked.get_untracked());
    }

    /// Posts a command to the worker.
    pub fn send(self, command: Command) {
        match self.connection.with_value(|connection| connection.as_ref().map(|connection| connection.send(&command))) {
            Some(sent) => self.attempt(sent),
            None => {
                if self.waiting.read_value().is_empty() {
                    self.connect();
                }
                self.waiting.write_value().push(command);
            }
        }
    }

    /// Shows what the browser refused.
    pub fn attempt(self, result: Result<(), JsValue>) {
        if let Err(thrown) = result {
            self.failure.set(Some(describe(thrown)));
        }
    }

    /// Whether results are still to come.
    pub fn is_busy(self) -> bool {
        self.asked.get() != self.done.get()
    }

    /// Marks the page as busy, at once, and gives the number of the work that will end that.
    fn begin(self) -> u32 {
        self.asked.update(|asked| *asked += 1);
        self.mark_body();
        self.asked.get_untracked()
    }

    fn mark_body(self) {
        let state = if untrack(|| self.is_busy()) { "busy" } else { "idle" };
        self.attempt(gloo::utils::body().set_attribute("data-state", state));
    }

    /// Opens files as soon as they are gathered, unless something else was opened meanwhile.
    pub fn open(self, files: impl Future<Output = Result<Vec<PageFile>, String>> + 'static, opening: Opening) {
        if opening != Opening::Sample {
            self.requested.set_value(None);
        }
        self.capture.discard();
        self.capture.is_unsaved.set(false);
        let (sample, _) = (self.requested.get_value(), self.begin());
        self.failure.set(None);
        spawn_local(async move {
            let files = files.await;
            match files {
                _ if opening == Opening::Sample && self.requested.get_value() != sample => {}
                Ok(files) => self.send(Command::Work(self.begin(), Work::Open(files, opening))),
                Err(problem) => self.abandon(problem),
            }
        });
    }

    /// Opens a sample in place of everything else.
    pub fn open_sample(self, sample: &'static Sample) {
        self.requested.set_value(Some(sample));
        self.open(sample.files(), Opening::Sample);
    }

    /// Closes one file or folder.
    pub fn close(self, path: String) {
        self.send(Command::Work(self.begin(), Work::Close(path)));
    }

    /// Changes the choices, and has whatever depends on them worked out again.
    pub fn choose(self, change: impl FnOnce(&mut Choices)) {
        self.choices.update(change);
        self.send(Command::Work(self.begin(), Work::Choose(Box::new(self.choices.get_untracked()))));
    }

    /// Changes what is on view.
    pub fn show(self, change: impl FnOnce(&mut View)) {
        self.view.update(change);
        self.send(Command::Show(self.view.get_untracked()));
    }

    /// Opens a tab of the results.
    pub fn show_tab(self, tab: Tab) {
        self.has_chosen_tab.set_value(true);
        self.turn_to(tab);
    }

    /// Until the user chooses a tab, poses without truth open on what happened in them, and not on missing scores.
    fn suggest_tab(self, outcome: &Outcome) {
        match outcome {
            _ if self.has_chosen_tab.get_value() => {}
            Outcome::Unscored(_) if self.catalogue.read_untracked().has_poses => self.turn_to(Tab::Activity),
            Outcome::Scored(_) => self.turn_to(Tab::default()),
            _ => {}
        }
    }

    fn turn_to(self, tab: Tab) {
        if self.tab.get_untracked() != tab {
            self.sheet.set(Vec::new());
            self.tab.set(tab);
            self.show(|view| view.topics = tab.topics());
        }
    }

    /// The name of the recording on view.
    pub fn recording(self) -> Option<String> {
        self.scene.with(|scene| scene.as_ref().map(|scene| scene.recording.clone()))
    }

    /// The timeline's curves.
    pub fn curves(self) -> Vec<(Colour, Curve)> {
        let chances = |scene: Arc<Scene>| Some(scene.chances.as_ref()?.curves(self.traced.read().as_deref()));
        self.scene.get().and_then(chances).unwrap_or_default()
    }

    /// Goes to the next or the previous fall, or else error, of the recording on view.
    pub fn jump(self, to_fall: bool, forwards: bool) {
        let Some(scene) = self.scene.get_untracked() else { return };
        let lanes = scene.lanes.iter().filter(|lane| to_fall != (lane.kind == LaneKind::Errors));
        let timelines = lanes.map(|lane| if to_fall { &lane.falls } else { &lane.labels });
        // Past the last one comes the first again.
        let from = [self.playback.frame.get_untracked(), if forwards { 0 } else { scene.frames }];
        if let Some(span) = from.into_iter().find_map(|frame| neighbour(timelines.clone(), frame, forwards)) {
            self.playback.visit(span);
        }
    }

    /// Leads to the frames behind a number.
    pub fn find(self, submission: Option<usize>, selection: Selection) {
        if let Some(submission) = submission {
            self.show(|view| view.submission = submission);
        }
        self.send(Command::Find(self.view.read_untracked().submission, selection));
    }

    /// Moves along the trail by so many places, round its ends.
    pub fn follow_trail(self, steps: isize) {
        let place = self.trail.write().as_mut().filter(|trail| !trail.places.is_empty()).map(|trail| {
            trail.index = (trail.index as isize + steps).rem_euclid(trail.places.len() as isize) as usize;
            trail.places[trail.index].clone()
        });
        match place {
            Some(place) if untrack(|| self.recording()).as_ref() == Some(&place.recording) => {
                self.playback.visit(place.span)
            }
            Some(place) => {
                self.show(|view| view.recording = Some(place.recording.clone()));
                self.destination.set_value(Some(place));
            }
            None => {}
        }
    }
}
