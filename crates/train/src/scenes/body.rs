//! A body in space as the directions of its bones, which can be posed, blended and reshaped without stretching.

use fallscope_models::tcn::JOINTS;
use glam::{Quat, Vec3};

use crate::random::Random;

/// Where the [`JOINTS`] are: metres, y up.
pub type Points = [Vec3; JOINTS.len()];

/// Pelvis to thorax.
pub const SPINE: usize = 0;
/// Pelvis to left hip; the right one lies opposite.
pub const HIPS: usize = 1;
/// Thorax to left shoulder; the right one lies opposite.
pub const SHOULDERS: usize = 2;
/// Thorax to head.
pub const NECK: usize = 3;
/// The first of a pair of bones, left then right.
pub const UPPER_ARMS: usize = 4;
/// See [`UPPER_ARMS`].
pub const FOREARMS: usize = 6;
/// See [`UPPER_ARMS`].
pub const THIGHS: usize = 8;
/// See [`UPPER_ARMS`].
pub const SHINS: usize = 10;
/// The number of bones.
pub const BONES: usize = 12;

/// Each limb's bone, from a joint to the next.
const LIMBS: [(usize, usize); 8] = [(1, 3), (2, 4), (3, 5), (4, 6), (7, 9), (8, 10), (9, 11), (10, 12)];
/// An average adult's bones, in metres.
const LENGTHS: [f32; BONES] = [0.51, 0.1, 0.17, 0.2, 0.28, 0.28, 0.25, 0.25, 0.41, 0.41, 0.4, 0.4];

/// One moment of a body. Every bone is NaN where nobody was seen.
#[derive(Clone, Copy)]
pub struct Body {
    /// Midway between the hips.
    pub pelvis: Vec3,
    /// Each bone, from its inner end to its outer.
    pub bones: [Vec3; BONES],
}

impl Body {
    /// The body whose joints are at `points`.
    pub fn from_points(points: &Points) -> Self {
        let (thorax, pelvis) = (points[1].midpoint(points[2]), points[7].midpoint(points[8]));
        let trunk = [thorax - pelvis, points[7] - pelvis, points[1] - thorax, points[0] - thorax];
        let limb = |(inner, outer): (usize, usize)| points[outer] - points[inner];
        let bone = |bone| if bone < UPPER_ARMS { trunk[bone] } else { limb(LIMBS[bone - UPPER_ARMS]) };
        Self { pelvis, bones: std::array::from_fn(bone) }
    }

    /// An average adult with bones in these directions.
    pub fn from_directions(directions: [Vec3; BONES]) -> Self {
        Self { pelvis: Vec3::ZERO, bones: std::array::from_fn(|bone| directions[bone] * LENGTHS[bone]) }
    }

    /// Where its joints are.
    pub fn points(&self) -> Points {
        let thorax = self.pelvis + self.bones[SPINE];
        let mut points = [thorax + self.bones[NECK]; JOINTS.len()];
        (points[1], points[2]) = (thorax + self.bones[SHOULDERS], thorax - self.bones[SHOULDERS]);
        (points[7], points[8]) = (self.pelvis + self.bones[HIPS], self.pelvis - self.bones[HIPS]);
        for (&(inner, outer), bone) in LIMBS.iter().zip(&self.bones[UPPER_ARMS..]) {
            points[outer] = points[inner] + *bone;
        }
        points
    }

    /// Whether every joint is known.
    pub fn is_whole(&self) -> bool {
        self.bones.iter().all(|bone| bone.is_finite())
    }

    /// Midway between the ankles.
    pub fn feet(&self) -> Vec3 {
        let points = self.points();
        points[11].midpoint(points[12])
    }

    /// The height of the lowest joint, the arms aside.
    pub fn lowest(&self) -> f32 {
        let points = self.points();
        points[..3].iter().chain(&points[7..]).map(|point| point.y).fold(f32::INFINITY, f32::min)
    }

    /// The turn about the vertical from facing +z to where the body faces.
    pub fn heading(&self) -> Quat {
        let left = self.bones[HIPS] + self.bones[SHOULDERS];
        Quat::from_rotation_y((-left.z).atan2(left.x))
    }

    /// The turn from upright and facing +z to how the chest lies.
    pub fn chest(&self) -> Quat {
        let up = self.bones[SPINE].normalize_or(Vec3::Y);
        let forward = self.bones[SHOULDERS].cross(up).normalize_or(up.any_orthonormal_vector());
        Quat::from_rotation_axes(up.cross(forward), up, forward)
    }

    /// The body turned about the origin.
    pub fn turned(&self, turn: Quat) -> Self {
        Self { pelvis: turn * self.pelvis, bones: self.bones.map(|bone| turn * bone) }
    }

    /// The body with each bone swung towards the other's by its own share.
    pub fn towards(&self, other: &Self, share: impl Fn(usize) -> f32) -> Self {
        let swing = |bone: usize| self.bones[bone].slerp(other.bones[bone], share(bone));
        Self { pelvis: self.pelvis.lerp(other.pelvis, share(SPINE)), bones: std::array::from_fn(swing) }
    }

    /// The body with its arms held as the other holds them against its own chest.
    pub fn with_arms_of(mut self, other: &Self) -> Self {
        let turn = self.chest() * other.chest().inverse();
        for bone in UPPER_ARMS..THIGHS {
            self.bones[bone] = turn * other.bones[bone];
        }
        self
    }
}

/// Somebody's proportions, as an image's pose estimator would mark them. Depth sensors put hips and head elsewhere.
pub struct Build {
    lengths: [f32; BONES],
    /// How far the nose is in front of the neck, as a share of its length.
    nose: f32,
    /// A habit of posture: what is added to each bone's direction, against the chest.
    habits: [Vec3; BONES],
}

impl Build {
    /// A random person.
    pub fn new(random: &mut Random) -> Self {
        let mut lengths = LENGTHS;
        for (bone, spread) in [(SPINE, 1.12), (HIPS, 1.3), (SHOULDERS, 1.2), (NECK, 1.3)] {
            lengths[bone] *= random.scale(1.0 / spread..spread);
        }
        for pair in lengths[UPPER_ARMS..].chunks_mut(2) {
            pair.fill(pair[0] * random.scale(0.87..1.12));
        }
        let habit = |bone| random.normal3() * if (NECK..THIGHS).contains(&bone) { 0.1 } else { 0.04 };
        let habits = std::array::from_fn(habit);
        Self { lengths, nose: random.within(0.3..0.9), habits }
    }

    /// The body in these proportions.
    pub fn apply(&self, body: &Body) -> Body {
        let chest = body.chest();
        let mut bones: [Vec3; BONES] = std::array::from_fn(|b| body.bones[b].normalize() + chest * self.habits[b]);
        bones[NECK] += chest * Vec3::Z * self.nose;
        Body { pelvis: body.pelvis, bones: std::array::from_fn(|bone| bones[bone].normalize() * self.lengths[bone]) }
    }
}
