//! The mistakes of pose estimators: they jitter, swap sides, lose limbs, lose the person, and see people in furniture.
//!
//! Figures come in units of the trunk's length.

use std::{f32::consts::PI, ops::Range};

use fallscope_core::ClassId;
use fallscope_models::tcn::JOINTS;
use glam::Vec2;

use super::{Clip, Figure, NOBODY, centre};
use crate::random::Random;

const LEGS: Range<usize> = 9..13;

/// Spoils a clip in place.
pub struct Faults<'a> {
    /// The clip.
    pub clip: &'a mut Clip<Figure>,
    /// The class of falls.
    pub fall: Option<ClassId>,
    /// The class of lying.
    pub lying: Option<ClassId>,
    /// Frames a second.
    pub rate: f32,
    /// The source of every choice.
    pub random: &'a mut Random,
}

fn swap_sides(figure: &mut Figure, joints: Range<usize>) {
    figure[joints].as_chunks_mut::<2>().0.iter_mut().for_each(|pair| pair.swap(0, 1));
}

impl Faults<'_> {
    /// Applies a random choice of them. A `clean` clip, which no estimator has seen, gets more.
    pub fn apply(&mut self, clean: bool) {
        if clean || self.random.chance(0.5) {
            self.jitter();
        }
        if clean && self.random.chance(0.4) {
            self.crumple();
        }
        for (probability, fault) in [
            (0.3, Self::swap as fn(&mut Self)),
            (0.3, Self::glitch),
            (0.12, Self::ghost),
            (0.35, Self::pass_the_edge),
            (0.3, Self::crop),
            (0.4, Self::lose_joints),
            (0.1, Self::stutter),
            (0.35, Self::lose_frames),
            (0.25, Self::find_the_falling),
            (0.3, Self::lose_the_fallen),
        ] {
            if self.random.chance(probability) {
                fault(self);
            }
        }
    }

    /// Random frames in a row.
    fn stretch(&mut self, seconds: Range<f32>) -> Range<usize> {
        let start = self.random.below(self.clip.frames.len());
        start..(start + (self.random.scale(seconds) * self.rate).ceil() as usize).min(self.clip.frames.len())
    }

    fn figures(&mut self, frames: Range<usize>) -> impl Iterator<Item = &mut Figure> {
        self.clip.frames[frames].iter_mut().map(|(figure, _)| figure)
    }

    fn is_down(&self, label: Option<ClassId>) -> bool {
        label.is_some() && (label == self.fall || label == self.lying)
    }

    fn jitter(&mut self) {
        let (quick, slow) = (self.random.scale(0.002..0.035), self.random.scale(0.01..0.06));
        let shaky: [f32; JOINTS.len()] = std::array::from_fn(|_| self.random.scale(0.6..1.8));
        let mut drift: Figure = std::array::from_fn(|_| self.random.normal2());
        for (figure, _) in &mut self.clip.frames {
            for joint in 0..JOINTS.len() {
                drift[joint] = drift[joint] * 0.99 + self.random.normal2() * 0.14;
                figure[joint] += (drift[joint] * slow + self.random.normal2() * quick) * shaky[joint];
            }
        }
    }

    /// Estimators know upright people best, and put the limbs of the fallen far off.
    fn crumple(&mut self) {
        let (amount, change) = (self.random.scale(0.04..0.3), self.random.scale(0.02..0.4));
        let (mut offsets, mut down) = ([Vec2::ZERO; JOINTS.len()], 0.0);
        for frame in 0..self.clip.frames.len() {
            down += (f32::from(self.is_down(self.clip.frames[frame].1)) - down) * 1.5 / self.rate.max(1.5);
            for (joint, offset) in offsets.iter_mut().enumerate() {
                if self.random.chance(change) {
                    *offset = self.random.normal2() * amount * if matches!(joint, 0..3 | 7 | 8) { 0.4 } else { 1.0 };
                }
                self.clip.frames[frame].0[joint] += *offset * down;
            }
        }
    }

    fn swap(&mut self) {
        for _ in 0..1 + self.random.below(4) {
            let frames = self.stretch(0.05..3.0);
            let joints = if self.random.chance(0.5) { 1..JOINTS.len() } else { LEGS };
            self.figures(frames).for_each(|figure| swap_sides(figure, joints.clone()));
        }
    }

    /// For a moment the pose is shrunk, turned, scattered or somewhere else.
    fn glitch(&mut self) {
        for _ in 0..1 + self.random.below(4) {
            let frames = self.stretch(0.04..0.6);
            let turn = Vec2::from_angle(self.random.normal() * 0.7) * self.random.scale(0.5..1.3);
            let (shift, scatter) = (self.random.normal2() * self.random.scale(0.1..2.0), self.random.scale(0.02..0.4));
            for (figure, _) in &mut self.clip.frames[frames] {
                let middle = centre(figure);
                *figure = figure.map(|p| middle + shift + turn.rotate(p - middle) + self.random.normal2() * scatter);
            }
        }
    }

    /// The person is lost, and some still thing in the room is taken for them on and off. It never falls.
    fn ghost(&mut self) {
        let frames = self.stretch(0.3..3.0);
        let Some(&(figure, label)) = self.clip.frames.get(frames.start) else { return };
        if self.clip.frames[frames.clone()].iter().any(|&(_, label)| self.is_down(label)) {
            return;
        }
        let turn = Vec2::from_angle(self.random.around(PI)) * self.random.scale(0.3..1.1);
        let (middle, shift) = (centre(&figure), self.random.normal2() * 2.0 + Vec2::Y);
        let thing = figure.map(|point| middle + shift + turn.rotate(point - middle) + self.random.normal2() * 0.2);
        let (shown, shake) = (self.random.within(0.3..1.2), self.random.scale(0.01..0.2));
        for frame in &mut self.clip.frames[frames] {
            let seen = thing.map(|point| point + self.random.normal2() * shake);
            *frame = (if self.random.chance(shown) { seen } else { NOBODY }, label);
        }
    }

    /// The person walks out of the picture, or into it. An estimator that works from a box squeezes the whole skeleton
    /// into the last limb in view, so the body seems to collapse just before it is lost.
    fn pass_the_edge(&mut self) {
        let entering = self.random.chance(0.25);
        let (length, mut figures) = (self.clip.frames.len(), Vec::new());
        let frames = ((self.random.scale(0.15..0.9) * self.rate).ceil() as usize).min(length);
        let leaves = length - self.random.below((length - frames) / 2);
        let passage = if entering { 0..frames } else { leaves - frames..leaves };
        if self.clip.frames[..leaves].iter().any(|&(_, label)| self.is_down(label)) {
            return;
        }
        let last_seen = if self.random.chance(0.75) { LEGS.start + self.random.below(4) } else { self.random.below(7) };
        let left = Vec2::new(self.random.within(0.0..0.7), self.random.within(0.1..0.9));
        let (power, shake) = (self.random.scale(0.7..3.0), self.random.scale(0.01..0.2));
        let (unsure, step) = (self.random.within(0.0..0.6), self.random.around(2.0) / self.rate);
        figures.extend(self.clip.frames[passage].iter_mut().map(|(figure, _)| figure));
        if entering {
            figures.reverse();
        }
        for (index, figure) in figures.into_iter().enumerate() {
            let (out, anchor) = (((index + 1) as f32 / frames as f32).powf(power), figure[last_seen]);
            for point in figure {
                let squeezed = anchor + (*point - anchor) * Vec2::ONE.lerp(left, out) + Vec2::X * step * index as f32;
                let lost = self.random.chance(unsure * out);
                *point = if lost { Vec2::NAN } else { squeezed + self.random.normal2() * shake * out };
            }
        }
        if !entering {
            let label = self.clip.frames[leaves - 1].1;
            self.clip.frames.truncate(leaves);
            self.clip.frames.resize(leaves + (self.random.within(0.3..1.2) * self.rate) as usize, (NOBODY, label));
        }
    }

    /// An edge of the picture, or a desk, hides part of the body. Its joints are lost, piled up at the edge, or guessed.
    fn crop(&mut self) {
        let Some(&(figure, _)) = self.random.pick(&self.clip.frames) else { return };
        let outwards = [Vec2::Y, Vec2::Y, Vec2::Y, Vec2::X, Vec2::NEG_X, Vec2::NEG_Y][self.random.below(6)];
        let edge = centre(&figure).dot(outwards) + self.random.within(0.7..2.0);
        let (manner, shake) = (self.random.below(3), self.random.scale(0.02..0.15));
        for (figure, _) in &mut self.clip.frames {
            let hidden = figure.iter().filter(|point| point.dot(outwards) > edge).count();
            for point in figure.iter_mut().filter(|point| point.dot(outwards) > edge) {
                let guess = *point + self.random.normal2() * shake;
                *point = match manner {
                    _ if hidden > 9 => Vec2::NAN,
                    0 => guess - outwards * (point.dot(outwards) - edge),
                    1 => guess,
                    _ => Vec2::NAN,
                };
            }
            if hidden > 9 {
                *figure = NOBODY;
            }
        }
    }

    fn lose_joints(&mut self) {
        let groups: [&[usize]; 9] =
            [&[0], &[3, 5], &[4, 6], &[5], &[6], &[9, 11], &[10, 12], &[11, 12], &[9, 10, 11, 12]];
        for _ in 0..1 + self.random.below(5) {
            let (frames, group) = (self.stretch(0.1..8.0), groups[self.random.below(groups.len())]);
            self.figures(frames).for_each(|figure| group.iter().for_each(|&joint| figure[joint] = Vec2::NAN));
        }
    }

    /// The camera repeats frames.
    fn stutter(&mut self) {
        let repeats = self.random.within(0.1..0.5);
        for frame in 1..self.clip.frames.len() {
            if self.random.chance(repeats) {
                self.clip.frames[frame].0 = self.clip.frames[frame - 1].0;
            }
        }
    }

    fn lose_frames(&mut self) {
        for _ in 0..1 + self.random.below(5) {
            let frames = self.stretch(0.04..0.7);
            self.figures(frames).for_each(|figure| *figure = NOBODY);
        }
    }

    fn first_fall(&self) -> Option<Range<usize>> {
        let falling = |&(_, label): &(Figure, _)| self.fall.is_some() && label == self.fall;
        let start = self.clip.frames.iter().position(falling)?;
        Some(start..start + self.clip.frames[start..].iter().take_while(|frame| falling(frame)).count())
    }

    /// The person is first seen as they start to fall, or already on the way down.
    fn find_the_falling(&mut self) {
        let Some(fall) = self.first_fall() else { return };
        let found = (fall.start as f32 + fall.len() as f32 * self.random.within(-0.2..0.35)) as usize;
        self.clip.frames.drain(..found);
        let unseen = (self.random.within(0.5..2.5) * self.rate) as usize;
        self.clip.frames.splice(..0, std::iter::repeat_n((NOBODY, None), unseen));
    }

    /// The person is lost on the way down, for a while or for good.
    fn lose_the_fallen(&mut self) {
        let Some(fall) = self.first_fall() else { return };
        let lost = fall.start + (fall.len() as f32 * self.random.within(0.45..0.95)) as usize;
        let found = (lost + (self.random.scale(0.3..6.0) * self.rate) as usize).min(self.clip.frames.len());
        let glimpses = if self.random.chance(0.3) { 0.3 } else { 0.0 };
        for (figure, _) in &mut self.clip.frames[lost..found] {
            if !self.random.chance(glimpses) {
                *figure = NOBODY;
            }
        }
    }
}
