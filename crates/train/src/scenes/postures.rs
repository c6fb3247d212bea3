//! Random postures, made from joint angles. They face +z with the left at +x, and are not yet set on the floor.

use std::{f32::consts::PI, ops::Range};

use glam::{Quat, Vec3};

use super::body::{BONES, Body, FOREARMS, HIPS, NECK, SHINS, SHOULDERS, SPINE, THIGHS, UPPER_ARMS};
use crate::random::Random;

/// A way to hold the body.
#[derive(Clone, Copy, PartialEq)]
pub enum Posture {
    /// Upright.
    Standing,
    /// Bent at the hips on nearly straight legs.
    Stooping,
    /// Knees half bent, as when they give way.
    Buckling,
    /// Down on the heels.
    Squatting,
    /// On the knees.
    Kneeling,
    /// On hands and knees.
    Crawling,
    /// On a chair.
    Seated,
    /// On a chair, reaching for the floor.
    SeatedStooping,
    /// Sitting on the floor.
    Grounded,
    /// Lying, with the head in this direction from the feet: radians from straight ahead.
    Lying(f32),
}

/// Degrees by which parts are swung forwards: the trunk from upright, the limbs from hanging.
struct Angles {
    trunk: Range<f32>,
    thighs: Range<f32>,
    shins: Range<f32>,
    upper_arms: Range<f32>,
    elbows: Range<f32>,
}

impl Posture {
    fn angles(self, random: &mut Random) -> Angles {
        let angles = |trunk, thighs, shins, upper_arms, elbows| Angles { trunk, thighs, shins, upper_arms, elbows };
        match self {
            Self::Standing => angles(-3.0..8.0, -3.0..6.0, -6.0..2.0, -8.0..10.0, 0.0..25.0),
            Self::Stooping => angles(55.0..115.0, 5.0..50.0, -25.0..3.0, -5.0..45.0, 0.0..40.0),
            Self::Buckling => angles(0.0..50.0, 25.0..75.0, -55.0..-15.0, -30.0..70.0, 0.0..70.0),
            Self::Squatting => angles(10.0..65.0, 75.0..110.0, -55.0..-20.0, 0.0..80.0, 0.0..70.0),
            Self::Kneeling => angles(5.0..60.0, 0.0..65.0, -100.0..-85.0, 0.0..45.0, 0.0..50.0),
            Self::Crawling => angles(65.0..95.0, -5.0..45.0, -100.0..-85.0, 0.0..35.0, 0.0..30.0),
            Self::Seated => angles(-25.0..25.0, 70.0..100.0, -30.0..35.0, -10.0..25.0, 20.0..70.0),
            Self::SeatedStooping => angles(50.0..95.0, 75.0..95.0, -20.0..20.0, -5.0..35.0, 0.0..35.0),
            Self::Grounded => angles(-35.0..20.0, 90.0..130.0, 55.0..90.0, -35.0..25.0, 0.0..50.0),
            // Before it is tipped over: stretched out, or curled up.
            Self::Lying(_) if random.chance(0.55) => {
                angles(-5.0..10.0, -5.0..20.0, -30.0..5.0, -20.0..130.0, 0.0..110.0)
            }
            Self::Lying(_) => angles(-5.0..25.0, 15.0..75.0, -70.0..0.0, -10.0..110.0, 0.0..120.0),
        }
    }

    /// A body in this posture.
    pub fn body(self, random: &mut Random) -> Body {
        let angles = self.angles(random);
        let hanging = |degrees: f32, outwards: f32| {
            let (sin, cos) = degrees.to_radians().sin_cos();
            Vec3::new(outwards, -cos, sin).normalize()
        };
        let trunk = Quat::from_rotation_x(random.within(angles.trunk).to_radians())
            * Quat::from_rotation_z(random.normal() * 0.1)
            * Quat::from_rotation_y(random.normal() * 0.15);
        let mut bones = [Vec3::X; BONES];
        (bones[SPINE], bones[SHOULDERS]) = (trunk * Vec3::Y, trunk * Vec3::X);
        bones[NECK] = trunk * Quat::from_rotation_x(random.within(-0.2..0.5)) * Vec3::Y;
        bones[HIPS] = Vec3::X;
        let (thighs, shins) = (random.within(angles.thighs), random.within(angles.shins));
        let (uneven, apart) = if self == Self::Standing { (4.0, 0.12) } else { (12.0, 0.35) };
        for (side, outwards) in [1.0, -1.0].into_iter().enumerate() {
            bones[THIGHS + side] = hanging(thighs + random.around(uneven), outwards * random.within(-0.05..apart));
            bones[SHINS + side] = hanging(shins + random.around(uneven), random.around(apart / 2.0));
            let upper_arm = random.within(angles.upper_arms.clone());
            let reach = if matches!(self, Self::Lying(_) | Self::Buckling) { 1.2 } else { 0.3 };
            bones[UPPER_ARMS + side] = hanging(upper_arm, outwards * random.within(0.05..reach));
            bones[FOREARMS + side] = hanging(upper_arm + random.within(angles.elbows.clone()), random.around(reach));
        }
        let body = Body::from_directions(bones);
        if let Self::Lying(direction) = self { laid_down(&body, direction, random) } else { body }
    }
}

/// The body tipped over, with its limbs sunk towards the floor.
fn laid_down(body: &Body, direction: f32, random: &mut Random) -> Body {
    let axis = Quat::from_rotation_y(direction) * Vec3::X;
    let turn = Quat::from_axis_angle(axis, PI / 2.0) * Quat::from_rotation_y(random.normal() * 0.5);
    let mut body = body.turned(turn);
    let flat = random.within(0.1..0.9);
    for (bone, vector) in body.bones.iter_mut().enumerate().filter(|&(bone, _)| bone != HIPS && bone != SHOULDERS) {
        let height = match bone {
            SPINE => random.within(-0.04..0.12),
            // Nothing reaches far below the trunk, which is on the floor.
            _ => (vector.y * flat).max(-0.06),
        };
        *vector = vector.with_y(height).normalize_or(Vec3::X) * vector.length();
    }
    body
}
