//! Poses made worse on purpose, to show what a model copes with and what it relies on.

use std::fmt;

use fallscope_core::{FrameRate, Joint, Layout, Span, Track};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use super::camera::Bounds;

/// How a poorer camera or estimator would have seen a person.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Damage {
    /// The most that a joint is moved, in percent of the body's size.
    pub noise: u8,
    /// The percentage of joints that go missing.
    pub lost: u8,
    /// The frames that are skipped after each one that is kept.
    pub skipped: u8,
}

impl Damage {
    /// Whether it changes anything.
    pub fn is_some(self) -> bool {
        self != Self::default()
    }

    /// Damages a track in the same way each time.
    pub fn apply(self, track: &mut Track) {
        if !self.is_some() {
            return;
        }
        let mut random = ChaCha8Rng::seed_from_u64(0);
        for pose in track.coords.chunks_exact_mut((track.joints * track.dims).max(1)) {
            let size = Bounds::around(pose.chunks_exact(track.dims)).size().into_iter().fold(0.0, f32::max);
            for joint in pose.chunks_exact_mut(track.dims) {
                let lost = random.random_range(0..100) < self.lost;
                for value in joint {
                    let shift = random.random_range(-0.01..0.01) * f32::from(self.noise) * size;
                    *value = if lost { f32::NAN } else { *value + shift };
                }
            }
        }
        let (span, held) = (track.span(), usize::from(self.skipped) + 1);
        for start in span.range().step_by(held) {
            freeze(track, Span::new(start, start + held));
        }
    }
}

impl fmt::Display for Damage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} % noise, {} % of joints lost, 1 frame in {} kept", self.noise, self.lost, self.skipped + 1)
    }
}

/// Holds the first pose of `span` through all of it.
pub fn freeze(track: &mut Track, span: Span) {
    let (span, width) = (span.intersect(track.span()), track.joints * track.dims);
    for frame in span.range().skip(1) {
        let first = (span.start - track.start) * width;
        track.coords.copy_within(first..first + width, (frame - track.start) * width);
    }
}

/// The parts of the body that an explanation weighs.
pub const PARTS: [&str; 6] = ["head", "shoulders", "arms", "hips", "knees", "feet"];

/// Which of [`PARTS`] a joint belongs to.
pub fn part_of(joint: Joint) -> Option<usize> {
    use Joint::*;
    match joint {
        Nose | Eye(_) | Ear(_) | Head => Some(0),
        Neck | Thorax | Shoulder(_) => Some(1),
        Elbow(_) | Wrist(_) | Hand(_) => Some(2),
        Spine | Pelvis | Hip(_) => Some(3),
        Knee(_) => Some(4),
        Ankle(_) | Heel(_) | Toe(_) => Some(5),
        Other => None,
    }
}

/// Makes one of [`PARTS`] missing in every frame.
pub fn hide(track: &mut Track, layout: Layout, part: usize) {
    let joints = track.coords.chunks_exact_mut(track.dims).zip(layout.joints().iter().cycle());
    joints.filter(|(_, joint)| part_of(**joint) == Some(part)).for_each(|(coords, _)| coords.fill(f32::NAN));
}

/// The half-seconds within two seconds of `frame`, in a recording of `frames`.
pub fn moments(frame: usize, frames: usize, fps: FrameRate) -> Vec<Span> {
    let half = fps.frames(0.5).max(2);
    let edge = |step: usize| (frame + step * half).saturating_sub(4 * half).min(frames);
    (0..8).map(|step| Span::new(edge(step), edge(step + 1))).filter(|span| span.len() > 1).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each coordinate is its position, so a pose is 32 wide and 32 high.
    fn track(frames: usize) -> Track {
        Track { start: 10, joints: 17, dims: 2, coords: (0..frames * 34).map(|i| i as f32).collect(), confidence: None }
    }

    fn damaged(damage: Damage, frames: usize) -> Track {
        let mut track = track(frames);
        damage.apply(&mut track);
        track
    }

    #[test]
    fn noise_reaches_its_share_of_the_body_and_no_more() {
        let noisy = damaged(Damage { noise: 25, ..Damage::default() }, 50);
        let most = noisy.coords.iter().zip(track(50).coords).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max);
        assert!((7.5..=8.001).contains(&most), "{most}");
    }

    #[test]
    fn about_the_stated_share_of_joints_is_lost() {
        let lost = damaged(Damage { lost: 30, ..Damage::default() }, 200).coords.iter().filter(|x| x.is_nan()).count();
        assert!((0.27..0.33).contains(&(lost as f32 / 6800.0)), "{lost}");
    }

    #[test]
    fn skipped_frames_repeat_the_one_that_was_kept() {
        let slow = damaged(Damage { skipped: 2, ..Damage::default() }, 5);
        assert_eq!((10..15).map(|frame| slow.pose(frame).unwrap()[0]).collect::<Vec<_>>(), [0., 0., 0., 102., 102.]);
    }

    #[test]
    fn hiding_the_knees_leaves_the_other_joints() {
        let mut track = track(2);
        hide(&mut track, Layout::Coco17, 4);
        assert_eq!((0..34).filter(|joint| track.coords[joint * 2].is_nan()).collect::<Vec<_>>(), [13, 14, 30, 31]);
    }

    #[test]
    fn moments_stop_at_the_ends_of_the_recording() {
        let found = moments(20, 40, FrameRate::ASSUMED).into_iter().map(Span::range).collect::<Vec<_>>();
        assert_eq!(found, [0..5, 5..20, 20..35, 35..40]);
    }
}
