//! The guided tour of presentation mode.

use fallscope_models::{networks::cnn1d::Channels, sights::Sight};
use fallscope_pipeline::open::Setting;
use leptos::prelude::*;

use super::App;
use crate::{logic::damage::Damage, messages::Choices, samples::Sample};

/// One step of the tour.
pub struct Lesson {
    pub title: &'static str,
    pub text: &'static str,
    /// `None` keeps whatever is open.
    sample: Option<&'static str>,
    speed: f64,
    pub twist: Twist,
}

/// What a lesson shows or changes beside its sample, and so which controls it has.
#[derive(Clone, Copy, PartialEq)]
pub enum Twist {
    None,
    Sight(Sight),
    /// The sample can be swapped for this one.
    Against(&'static str),
    /// The fall is stated to take so many times as long.
    Slowed(u8),
    Damaged(Damage),
    Editing,
}

const fn lesson(title: &'static str, text: &'static str, sample: &'static str, speed: f64, twist: Twist) -> Lesson {
    Lesson { title, text, sample: Some(sample), speed, twist }
}

/// The tour. Its first step presents what is open, so that entering presentation mode loses nothing.
pub static LESSONS: &[Lesson] = &[
    Lesson {
        title: "A pose is a handful of points",
        text: "A pose estimator finds the joints in each frame of a video. The model sees only those points: no face, \
               no room. The arrow keys step a frame; Page Down goes on.",
        sample: None,
        speed: 0.5,
        twist: Twist::None,
    },
    lesson(
        "A window slides along the recording",
        "One pose cannot tell a fall from a nap. For each frame the model reads the seconds around it, the band on \
         the ruler, and gives every class a probability.",
        "chair",
        0.5,
        Twist::None,
    ),
    lesson(
        "The TCN sees normalised joints",
        "The body is moved to the middle and brought to one size, so it no longer matters where the camera stands. \
         Watch the strokes grow as the fall gathers speed.",
        "chair",
        0.5,
        Twist::Sight(Sight::Joints),
    ),
    lesson(
        "CNN1D sees a table",
        "Two seconds of positions and their changes, side by side. Filters slide along it and learn patterns such as \
         the bright streak in Δy: every joint going down at once.",
        "chair",
        0.5,
        Twist::Sight(Sight::Table(Channels::NeckMotion)),
    ),
    lesson(
        "ST-GCN++ sees a graph",
        "Each layer lets a joint hear from its neighbours on the body, and from itself a moment earlier and later. \
         The skeleton is built in and need not be learnt.",
        "chair",
        0.5,
        Twist::Sight(Sight::Graph),
    ),
    lesson(
        "PoseC3D sees heatmaps",
        "Each joint is drawn as a blob, fainter where the estimator was unsure, and a video network watches 48 such \
         frames. A misplaced joint only moves one blob.",
        "chair",
        0.5,
        Twist::Sight(Sight::Heatmaps),
    ),
    lesson(
        "An activity map can be read by eye",
        "Each row measures the body against one fixed pose, drawn at its left, and black is near. The dark band \
         crosses from the upright rows to the lying ones: that slope is the fall.",
        "map",
        0.25,
        Twist::Sight(Sight::Map),
    ),
    lesson(
        "Fast is not enough",
        "These squats drop the hips as quickly as a fall does, but the trunk stays upright and the person rises. \
         Switch to the fall and compare the red curves.",
        "squats",
        1.0,
        Twist::Against("chair"),
    ),
    lesson(
        "Timing tells falling from lying down",
        "The same fall, pose for pose, but drawn out in time. Drag the slider: somewhere on the way the model stops \
         saying fall and says lying_down. Only the timing has changed.",
        "chair",
        1.0,
        Twist::Slowed(3),
    ),
    lesson(
        "Real poses are worse",
        "Here every joint is shaken, and one in five is lost. Drag the sliders to find where the model gives up.",
        "chair",
        0.5,
        Twist::Damaged(Damage { noise: 8, lost: 20, skipped: 0 }),
    ),
    lesson(
        "Two ways to be right",
        "Macro F1 counts frames; F1@50 counts whole runs. Drag a boundary in the truth: only macro F1 moves. Drag \
         over a few frames inside a run and press another class: F1@50 collapses.",
        "chair",
        1.0,
        Twist::Editing,
    ),
    lesson(
        "One clip proves nothing",
        "These scores are of 23 clips that the model never trained on, failures included. Leave the presentation to \
         click through its errors.",
        "all",
        1.0,
        Twist::None,
    ),
];

/// The frame rate of the fall that is slowed.
const RATE: f64 = 29.659;

impl Choices {
    /// How many times as long the tour's fall is stated to take.
    pub fn slowing(&self) -> u8 {
        self.hint(Setting::Fps).parse().map_or(1, |fps: f64| (RATE / fps).round() as u8)
    }

    /// States that.
    pub fn slow(&mut self, times: u8) -> Result<(), String> {
        self.set_hint(Setting::Fps, &(RATE / f64::from(times.max(1))).to_string())
    }
}

impl Lesson {
    /// Its own sample.
    pub fn sample(&self) -> Option<&'static Sample> {
        Sample::find(self.sample?)
    }
}

impl App {
    /// What the step of the tour shows or changes.
    pub fn twist(self) -> Twist {
        self.lesson.get().map_or(Twist::None, |step| LESSONS[step].twist)
    }

    /// Goes to a step of the tour, or with `None` leaves presentation mode.
    pub fn present(self, step: Option<usize>) {
        let has_changed = self.lesson.get_untracked() > Some(0);
        self.lesson.set(step);
        self.playback.speed.set(step.map_or(1.0, |step| LESSONS[step].speed));
        self.sight.set(if let Twist::Sight(sight) = untrack(|| self.twist()) { Some(sight) } else { None });
        self.editor.active.set(false);
        let own = step.and_then(|step| LESSONS[step].sample());
        if let Some(sample) = own.or(self.sample.get_untracked().filter(|_| has_changed)) {
            self.open_sample(sample);
        }
    }

    /// Gives the sample that has just opened its lesson's twist.
    pub(super) fn set_up_lesson(self) {
        match untrack(|| self.twist()) {
            _ if self.sample.get_untracked().is_none() => {}
            Twist::None | Twist::Sight(_) | Twist::Against(_) => {}
            Twist::Editing => {
                self.editor.active.set(true);
                self.playback.playing.set(false);
            }
            Twist::Slowed(times) => self.choose(|choices| choices.slow(times).expect("a lesson's rate is valid")),
            Twist::Damaged(damage) => self.choose(|choices| choices.damage = damage),
        }
    }
}
