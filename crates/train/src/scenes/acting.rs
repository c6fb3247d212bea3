//! Acts out what the data has too little of: falls in every direction, and the harmless moves that look like them.

use std::{f32::consts::PI, ops::Range};

use fallscope_core::LabelSet;
use glam::Vec3;

use super::{
    Clip,
    body::{BONES, Body, FOREARMS, NECK, THIGHS, UPPER_ARMS},
    postures::Posture::{self, *},
};
use crate::random::Random;

/// How a move gathers and loses speed.
#[derive(Clone, Copy, PartialEq)]
enum Pace {
    /// Under control: it starts and ends gently.
    Gentle,
    /// Under gravity: it is fastest at its end.
    Dropping,
    /// Already under way.
    Steady,
}

/// Adds moves to a clip, starting from its last body.
pub struct Actor<'a> {
    /// The clip so far; not empty.
    pub clip: &'a mut Clip<Body>,
    /// The model's classes. A move of any other class is left unlabelled.
    pub classes: &'a LabelSet,
    /// Frames a second.
    pub rate: f32,
    /// The source of every choice.
    pub random: &'a mut Random,
}

impl Actor<'_> {
    fn last(&self) -> Body {
        self.clip.frames[self.clip.frames.len() - 1].0
    }

    fn frames(&mut self, seconds: Range<f32>) -> usize {
        (self.random.scale(seconds) * self.rate).round().max(1.0) as usize
    }

    fn posed(&mut self, posture: Posture) -> Body {
        let heading = self.last().heading();
        posture.body(self.random).turned(heading)
    }

    /// Moves into the target's posture, on the floor, with the feet near where they were.
    fn go(&mut self, target: &Body, seconds: Range<f32>, pace: Pace, label: &str) {
        let (start, frames) = (self.last(), self.frames(seconds));
        let (feet, height) = (start.feet(), start.lowest());
        let before = self.clip.frames[self.clip.frames.len().saturating_sub(2)].0;
        let momentum = Some(start.pelvis - before.pelvis).filter(|step| step.is_finite()).unwrap_or_default();
        let slide = momentum.with_y(0.0).clamp_length_max(1.5 / self.rate) * frames as f32 * 0.4;
        // Feet can slip away under a falling body, so that the hips come down where they were.
        let slip = if pace == Pace::Gentle { 0.15 } else { self.random.within(0.0..0.8) };
        let legs = self.random.scale(0.7..1.4);
        let lag: [f32; BONES] =
            std::array::from_fn(|bone| self.random.scale(0.85..1.2) * if bone >= THIGHS { legs } else { 1.0 });
        let power = self.random.within(1.5..2.6);
        for frame in 1..=frames {
            let time = frame as f32 / frames as f32;
            let done = match pace {
                Pace::Gentle => time * time * (3.0 - 2.0 * time),
                Pace::Dropping => time.powf(power),
                Pace::Steady => time,
            };
            let mut body = start.towards(target, |bone| done.powf(lag[bone]));
            body.pelvis = start.pelvis;
            let across = (feet - body.feet()) * (1.0 - slip) + slide * time * (2.0 - time);
            body.pelvis += across.with_y(height - body.lowest());
            self.clip.frames.push((body, self.classes.find(label)));
        }
    }

    fn ease(&mut self, posture: Posture, seconds: Range<f32>, label: &str) {
        let target = self.posed(posture);
        self.go(&target, seconds, Pace::Gentle, label);
    }

    /// The last body with its limbs, and less so its trunk, moved a little.
    fn shifted(&mut self, amount: f32) -> Body {
        let mut body = self.last();
        for (bone, vector) in body.bones.iter_mut().enumerate() {
            let freedom = if (NECK..THIGHS).contains(&bone) { 1.0 } else { 0.25 };
            *vector = (vector.normalize() + self.random.normal3() * amount * freedom).normalize() * vector.length();
        }
        body
    }

    /// Stays as it is, but for small movements.
    pub fn hold(&mut self, seconds: Range<f32>, restless: Range<f32>, label: &str) {
        let (end, amount) = (self.clip.frames.len() + self.frames(seconds), self.random.scale(restless));
        let home = self.last();
        while self.clip.frames.len() < end {
            let target = self.shifted(amount).towards(&home, |_| 0.3);
            self.go(&target, 0.4..1.5, Pace::Gentle, label);
        }
        self.clip.frames.truncate(end);
    }

    /// Keeps the hands busy in front of the chest or at the face.
    fn use_hands(&mut self, label: &str) {
        let (home, busy) = (self.last(), self.random.below(3));
        for _ in 0..1 + self.random.below(3) {
            let mut target = home;
            for (side, inwards) in [-1.0, 1.0].into_iter().enumerate().filter(|&(side, _)| busy == 2 || busy == side) {
                let mut held = |inward: Range<f32>, up: Range<f32>, ahead: Range<f32>| {
                    let [inward, up, ahead] = [inward, up, ahead].map(|range| self.random.within(range));
                    home.chest() * Vec3::new(inwards * inward, up, ahead).normalize()
                };
                target.bones[UPPER_ARMS + side] = held(-0.4..0.1, -1.0..-0.6, 0.0..0.7) * 0.28;
                target.bones[FOREARMS + side] = held(0.1..0.7, 0.1..1.6, 0.3..1.0) * 0.25;
            }
            self.go(&target, 0.5..1.0, Pace::Gentle, label);
            self.hold(0.6..2.5, 0.03..0.15, label);
        }
    }

    fn any_direction(&mut self) -> f32 {
        self.random.around(PI)
    }

    fn fall(&mut self, seated: bool) {
        let direction = self.any_direction();
        let ends_sitting = !seated && self.random.chance(0.1);
        let rest = self.posed(if ends_sitting { Grounded } else { Lying(direction) });
        let mut impact = rest;
        // The legs swing up as the trunk lands, and settle after it.
        let kick = if direction.cos() < 0.0 { 0.45 } else { 0.15 } * self.random.within(0.0..1.0);
        for bone in &mut impact.bones[THIGHS..] {
            *bone = (*bone + Vec3::Y * kick).normalize() * bone.length();
        }
        if !seated && (ends_sitting || self.random.chance(0.65)) {
            let through = match direction.cos() {
                _ if ends_sitting || self.random.chance(0.5) => Buckling,
                0.0.. => [Kneeling, Crawling, Stooping][self.random.below(3)],
                _ => [Grounded, Squatting][self.random.below(2)],
            };
            let tipped = self.random.within(0.1..0.4);
            let through = self.posed(through).towards(&impact, |_| tipped);
            // Some people sink down, as in a faint.
            let (sinking, tipping) =
                if self.random.chance(0.25) { (0.6..1.3, 0.5..1.0) } else { (0.35..0.8, 0.25..0.6) };
            self.go(&through, sinking, Pace::Dropping, "fall");
            self.go(&impact, tipping, Pace::Steady, "fall");
        } else {
            self.go(&impact, 0.6..1.5, Pace::Dropping, "fall");
        }
        self.go(&rest, 0.25..0.8, Pace::Gentle, "fall");
        self.hold(1.0..4.0, 0.01..0.3, if ends_sitting { "sit" } else { "lie_down" });
    }

    fn lie_down(&mut self, seated: bool) {
        let mut direction = self.any_direction();
        if !seated {
            let low = [Squatting, Kneeling][self.random.below(2)];
            self.ease(low, 0.9..1.8, "lying_down");
            let ahead = direction.cos() > 0.0;
            self.ease(if ahead { Crawling } else { Grounded }, 0.7..1.5, "lying_down");
        } else if direction.cos() > 0.0 {
            direction = PI - direction;
        }
        let (seat, from) = (self.last().pelvis, self.clip.frames.len());
        self.ease(Lying(direction), 1.2..2.8, "lying_down");
        if seated {
            // On a bed or sofa the hips stay where they are.
            self.clip.frames[from..].iter_mut().for_each(|(body, _)| body.pelvis = seat);
        }
        self.hold(1.0..3.0, 0.01..0.3, "lie_down");
    }

    /// Goes on from standing or walking.
    pub fn after_upright(&mut self) {
        match self.random.within(0.0..1.0) {
            ..0.36 => self.fall(false),
            ..0.64 => {
                let low = [Stooping, Stooping, Squatting, Squatting, Kneeling, Crawling][self.random.below(6)];
                if matches!(low, Kneeling | Crawling) {
                    self.ease(Squatting, 0.6..1.3, "bend");
                }
                self.ease(low, 0.55..1.6, "bend");
                self.hold(0.1..3.5, 0.03..0.35, "bend");
                self.ease(Standing, 0.6..1.6, "getting_up");
                self.hold(0.2..1.0, 0.01..0.06, "stand");
            }
            ..0.78 => {
                self.ease(Buckling, 0.35..0.9, "sitting_down");
                self.ease(Seated, 0.35..0.9, "sitting_down");
                self.hold(0.7..3.0, 0.01..0.1, "sit");
            }
            ..0.86 => self.lie_down(false),
            ..0.91 => {
                let home = self.last();
                for _ in 0..2 + self.random.below(2) {
                    let mut squat = self.posed(Squatting);
                    squat.bones[UPPER_ARMS..THIGHS].fill(home.heading() * Vec3::Z * 0.27);
                    self.go(&squat, 0.5..1.2, Pace::Gentle, "stand_activity");
                    self.go(&home, 0.5..1.2, Pace::Gentle, "stand_activity");
                }
            }
            _ => {
                self.ease(Standing, 0.4..0.8, "stand");
                self.use_hands("stand_activity");
            }
        }
    }

    /// Goes on from sitting.
    pub fn after_seated(&mut self) {
        let (seat, from) = (self.last(), self.clip.frames.len());
        match self.random.within(0.0..1.0) {
            ..0.25 => return self.fall(true),
            ..0.4 => return self.lie_down(true),
            ..0.55 => {
                let mut stooped = self.posed(SeatedStooping);
                stooped.bones[THIGHS..].copy_from_slice(&seat.bones[THIGHS..]);
                self.go(&stooped, 0.6..1.6, Pace::Gentle, "bend");
                self.hold(0.1..2.0, 0.03..0.25, "bend");
                self.go(&seat, 0.6..1.5, Pace::Gentle, "getting_up");
                self.hold(0.3..1.5, 0.01..0.1, "sit");
            }
            _ => self.use_hands("sit_activity"),
        }
        self.clip.frames[from..].iter_mut().for_each(|(body, _)| body.pelvis = seat.pelvis);
    }

    /// Goes on from lying.
    pub fn after_lying(&mut self) {
        self.hold(0.5..3.0, 0.02..0.4, "lie_down");
        if self.random.chance(0.6) {
            let on_back = (self.last().chest() * Vec3::Z).y > 0.0;
            self.ease(if on_back { Grounded } else { Crawling }, 0.7..1.8, "getting_up");
            self.ease(Squatting, 0.6..1.5, "getting_up");
            self.ease(Standing, 0.6..1.5, "getting_up");
            self.hold(0.2..1.0, 0.01..0.06, "stand");
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{random::Purpose, scenes::camera};

    #[test]
    fn acted_falls_end_low_and_only_falls_and_lying_down_end_in_lying() {
        let classes = fallscope_core::Vocabulary::Safer.label_set();
        let mut falls = 0;
        for seed in 0..200 {
            let random = &mut Random::new(seed, Purpose::Start);
            let mut standing = Standing.body(random);
            standing.pelvis.y -= standing.lowest();
            let mut clip = Clip { frames: vec![(standing, classes.find("stand"))] };
            Actor { clip: &mut clip, classes: &classes, rate: 15.0, random }.after_upright();

            assert!(clip.frames.iter().all(|(body, label)| label.is_some() && body.lowest().abs() < 1e-3), "{seed}");
            let has = |name| clip.frames.iter().any(|&(_, label)| label == classes.find(name));
            let (last, label) = clip.frames[clip.frames.len() - 1];
            if has("fall") {
                falls += 1;
                assert!(last.pelvis.y < 0.65 * standing.pelvis.y, "{seed}: the hips end at {}", last.pelvis.y);
            }
            assert!(label != classes.find("lie_down") || has("fall") || has("lying_down"), "{seed}");
            let (upright, _) = camera::film(&clip, random).frames[0];
            assert!(upright[0].y < upright[11].y, "{seed}: the nose is filmed above the ankle");
        }
        assert!(falls > 40);
    }
}
