//! The guided tour of presentation mode.

use fallscope_pipeline::open::Setting;
use leptos::prelude::*;

use super::App;
use crate::{logic::damage::Damage, samples::Sample};

/// One step of the tour.
pub struct Lesson {
    pub title: &'static str,
    pub text: &'static str,
    /// `None` keeps whatever is open.
    sample: Option<&'static str>,
    speed: f64,
    twist: Twist,
}

/// What a lesson changes about its sample.
#[derive(PartialEq)]
enum Twist {
    None,
    /// The frame rate is stated as this.
    Rate(&'static str),
    Damaged(Damage),
    Editing,
}

/// The tour. Its first step presents what is open, so that entering presentation mode loses nothing.
pub static LESSONS: [Lesson; 7] = [
    Lesson {
        title: "A pose is a handful of points",
        text: "A pose estimator finds the joints in each frame of a video. The model sees only those points: no face, \
               no room. Step with the arrow keys.",
        sample: None,
        speed: 0.5,
        twist: Twist::None,
    },
    Lesson {
        title: "A window slides along the recording",
        text: "One pose cannot tell a fall from a nap. For each frame the model reads the frames around it, the grey \
               band on the ruler, and gives every class a probability.",
        sample: Some("chair"),
        speed: 0.5,
        twist: Twist::None,
    },
    Lesson {
        title: "Fast is not enough",
        text: "These squats drop the hips as quickly as a fall does, but the trunk stays upright and the person \
               rises. Compare the red curve with the one before.",
        sample: Some("squats"),
        speed: 1.0,
        twist: Twist::None,
    },
    Lesson {
        title: "Timing tells falling from lying down",
        text: "This is the fall off the chair again, pose for pose, but the model is told that it took six times as \
               long. Anything that changed in its answer is due to timing alone.",
        sample: Some("chair"),
        speed: 1.0,
        twist: Twist::Rate("5"),
    },
    Lesson {
        title: "Real poses are worse",
        text: "Here every joint is shaken, and one in five is lost. The tab “Why this label” has sliders for this, and \
               shows which joints and moments a label rests on.",
        sample: Some("chair"),
        speed: 0.5,
        twist: Twist::Damaged(Damage { noise: 8, lost: 20, skipped: 0 }),
    },
    Lesson {
        title: "Two ways to be right",
        text: "Frame F1 counts frames; segmental F1 counts whole runs. Drag a boundary in the truth and frame F1 \
               moves. Label two frames inside a run as something else, and segmental F1 drops far more.",
        sample: Some("chair"),
        speed: 1.0,
        twist: Twist::Editing,
    },
    Lesson {
        title: "One clip proves nothing",
        text: "These scores are of 23 clips that the model never trained on, failures included. Leave the presentation \
               to click through its errors.",
        sample: Some("all"),
        speed: 1.0,
        twist: Twist::None,
    },
];

impl App {
    /// Goes to a step of the tour, or with `None` leaves presentation mode.
    pub fn present(self, step: Option<usize>) {
        let before = self.lesson.get_untracked().map(|step| &LESSONS[step]);
        self.lesson.set(step);
        self.playback.speed.set(step.map_or(1.0, |step| LESSONS[step].speed));
        if let Some(sample) = step.and_then(|step| Sample::find(LESSONS[step].sample?)) {
            self.open_sample(sample);
        } else if let Some(sample) =
            self.sample.get_untracked().filter(|_| before.is_some_and(|lesson| lesson.twist != Twist::None))
        {
            self.editor.active.set(false);
            self.open_sample(sample);
        }
    }

    /// Gives the sample that has just opened its lesson's twist.
    pub(super) fn set_up_lesson(self) {
        let Some(step) = self.lesson.get_untracked().filter(|_| self.sample.get_untracked().is_some()) else { return };
        let twist = &LESSONS[step].twist;
        self.editor.active.set(*twist == Twist::Editing);
        match *twist {
            Twist::None => {}
            Twist::Editing => self.playback.playing.set(false),
            Twist::Rate(fps) => {
                self.choose(|choices| choices.set_hint(Setting::Fps, fps).expect("a lesson's rate is valid"))
            }
            Twist::Damaged(damage) => self.choose(|choices| choices.damage = damage),
        }
    }
}
