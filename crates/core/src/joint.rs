//! The body joints that layouts share.

use serde::{Deserialize, Serialize};

/// A side of the body, as the person has it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Side {
    /// The person's left.
    Left,
    /// The person's right.
    Right,
}

/// A joint by its anatomical name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Joint {
    Nose,
    Eye(Side),
    Ear(Side),
    /// The middle of the head.
    Head,
    /// Above the shoulder line.
    Neck,
    /// Midway between the shoulders.
    Thorax,
    /// Midway between thorax and pelvis.
    Spine,
    /// Midway between the hips.
    Pelvis,
    Shoulder(Side),
    Elbow(Side),
    Wrist(Side),
    Hand(Side),
    Hip(Side),
    Knee(Side),
    Ankle(Side),
    Heel(Side),
    Toe(Side),
    /// A point that no model reads, such as a finger or a face landmark.
    Other,
}

impl Joint {
    /// The side of a paired joint.
    pub fn side(mut self) -> Option<Side> {
        self.side_mut().copied()
    }

    /// The joint that a mirror shows in its place.
    pub fn mirrored(mut self) -> Self {
        if let Some(side) = self.side_mut() {
            *side = if *side == Side::Left { Side::Right } else { Side::Left };
        }
        self
    }

    fn side_mut(&mut self) -> Option<&mut Side> {
        use Joint::*;
        match self {
            Eye(side) | Ear(side) | Shoulder(side) | Elbow(side) | Wrist(side) | Hand(side) | Hip(side)
            | Knee(side) | Ankle(side) | Heel(side) | Toe(side) => Some(side),
            Nose | Head | Neck | Thorax | Spine | Pelvis | Other => None,
        }
    }
}
