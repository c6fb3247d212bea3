//! The five postures of the paper's basis.

use std::{fmt, str::FromStr};

use fallscope_core::ParseError;
use serde::{Deserialize, Serialize};

use super::Pose;

/// A kind of pose. A basis keeps two of each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Posture {
    /// Upright on straight legs.
    Standing,
    /// Sitting on a chair.
    Chair,
    /// Sitting on the floor.
    Floor,
    /// Lying.
    Lying,
    /// Bent over, as to pick something up.
    Grasping,
}

impl Posture {
    /// Every posture, in the order of the numbers that a model file holds.
    pub const ALL: [Self; 5] = [Self::Standing, Self::Chair, Self::Floor, Self::Lying, Self::Grasping];

    /// The posture of an aligned pose, by the height of its pelvis and the lean of its trunk.
    pub fn of(pose: &Pose) -> Self {
        let (pelvis, thorax) = (pose[0], pose[16]);
        let trunk = [0, 1, 2].map(|axis| thorax[axis] - pelvis[axis]);
        let upright = trunk[1] / trunk.iter().map(|part| part * part).sum::<f32>().sqrt();
        match pelvis[1] {
            ..0.28 if upright < 0.5 => Self::Lying,
            ..0.2 => Self::Floor,
            0.28.. if upright < 0.7 => Self::Grasping,
            ..0.39 => Self::Chair,
            _ => Self::Standing,
        }
    }
}

impl fmt::Display for Posture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["standing", "chair", "floor", "lying", "grasping"][*self as usize])
    }
}

impl FromStr for Posture {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let known = Self::ALL.into_iter().find(|posture| posture.to_string().eq_ignore_ascii_case(text));
        known.ok_or_else(|| ParseError::new(text, "a posture: standing, chair, floor, lying or grasping"))
    }
}

#[cfg(test)]
mod tests {
    use super::{super::poses::tests::STANDING, *};

    #[test]
    fn each_posture_is_told_by_pelvis_and_trunk() {
        for (pelvis, thorax, posture) in [
            (0.5, [0.0, 0.8], Posture::Standing),
            (0.3, [0.05, 0.6], Posture::Chair),
            (0.05, [0.1, 0.33], Posture::Floor),
            (0.05, [0.3, 0.06], Posture::Lying),
            (0.45, [0.3, 0.45], Posture::Grasping),
        ] {
            let mut pose = STANDING;
            (pose[0], pose[16]) = ([0.0, pelvis, 0.0], [0.0, thorax[1], thorax[0]]);
            assert_eq!(Posture::of(&pose), posture);
            assert_eq!(posture.to_string().parse(), Ok(posture));
        }
    }
}
