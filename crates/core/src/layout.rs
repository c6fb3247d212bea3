//! The joint orders of pose estimators and sensors.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::{
    Joint::{self, *},
    ParseError,
    Side::{Left as L, Right as R},
};

/// An order of joints.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Layout {
    /// COCO's body keypoints.
    Coco17,
    /// OpenPose's "COCO", which adds a neck and reorders.
    Coco18,
    /// OpenPose's BODY_25.
    Body25,
    /// AlphaPose's Halpe body.
    Halpe26,
    /// COCO-WholeBody.
    Coco133,
    /// MediaPipe Pose.
    Mediapipe33,
    /// Human3.6M.
    H36m17,
    /// Kinect v1.
    Kinect20,
    /// Kinect v2 and NTU RGB+D.
    Kinect25,
    /// Azure Kinect.
    Azure32,
}

/// `start`, then `rest`, then [`Other`] up to the length.
const fn joined<const N: usize>(start: &[Joint], rest: &[Joint]) -> [Joint; N] {
    let mut joints = [Other; N];
    let (first, others) = joints.split_at_mut(start.len());
    first.copy_from_slice(start);
    others.split_at_mut(rest.len()).0.copy_from_slice(rest);
    joints
}

#[rustfmt::skip]
mod orders {
    use super::*;

    pub const COCO17: [Joint; 17] = [
        Nose, Eye(L), Eye(R), Ear(L), Ear(R), Shoulder(L), Shoulder(R), Elbow(L), Elbow(R), Wrist(L), Wrist(R),
        Hip(L), Hip(R), Knee(L), Knee(R), Ankle(L), Ankle(R),
    ];
    pub const COCO18: [Joint; 18] = [
        Nose, Thorax, Shoulder(R), Elbow(R), Wrist(R), Shoulder(L), Elbow(L), Wrist(L), Hip(R), Knee(R), Ankle(R),
        Hip(L), Knee(L), Ankle(L), Eye(R), Eye(L), Ear(R), Ear(L),
    ];
    pub const BODY25: [Joint; 25] = [
        Nose, Thorax, Shoulder(R), Elbow(R), Wrist(R), Shoulder(L), Elbow(L), Wrist(L), Pelvis, Hip(R), Knee(R),
        Ankle(R), Hip(L), Knee(L), Ankle(L), Eye(R), Eye(L), Ear(R), Ear(L), Toe(L), Other, Heel(L), Toe(R), Other,
        Heel(R),
    ];
    // Halpe's joint 17 is the top of the head.
    pub const HALPE26: [Joint; 26] =
        joined(&COCO17, &[Other, Neck, Pelvis, Toe(L), Toe(R), Other, Other, Heel(L), Heel(R)]);
    pub const COCO133: [Joint; 133] = joined(&COCO17, &[Toe(L), Other, Heel(L), Toe(R), Other, Heel(R)]);
    pub const MEDIAPIPE33: [Joint; 33] = [
        Nose, Other, Eye(L), Other, Other, Eye(R), Other, Ear(L), Ear(R), Other, Other, Shoulder(L), Shoulder(R),
        Elbow(L), Elbow(R), Wrist(L), Wrist(R), Other, Other, Hand(L), Hand(R), Other, Other, Hip(L), Hip(R),
        Knee(L), Knee(R), Ankle(L), Ankle(R), Heel(L), Heel(R), Toe(L), Toe(R),
    ];
    pub const H36M17: [Joint; 17] = [
        Pelvis, Hip(R), Knee(R), Ankle(R), Hip(L), Knee(L), Ankle(L), Spine, Thorax, Nose, Head, Shoulder(L),
        Elbow(L), Wrist(L), Shoulder(R), Elbow(R), Wrist(R),
    ];
    pub const KINECT20: [Joint; 20] = [
        Pelvis, Spine, Neck, Head, Shoulder(L), Elbow(L), Wrist(L), Hand(L), Shoulder(R), Elbow(R), Wrist(R),
        Hand(R), Hip(L), Knee(L), Ankle(L), Toe(L), Hip(R), Knee(R), Ankle(R), Toe(R),
    ];
    pub const KINECT25: [Joint; 25] = joined(&KINECT20, &[Thorax]);
    pub const AZURE32: [Joint; 32] = [
        Pelvis, Spine, Other, Neck, Other, Shoulder(L), Elbow(L), Wrist(L), Hand(L), Other, Other, Other,
        Shoulder(R), Elbow(R), Wrist(R), Hand(R), Other, Other, Hip(L), Knee(L), Ankle(L), Toe(L), Hip(R), Knee(R),
        Ankle(R), Toe(R), Head, Nose, Eye(L), Ear(L), Eye(R), Ear(R),
    ];
}

impl Layout {
    /// Every layout.
    pub const ALL: [Self; 10] = [
        Self::Coco17,
        Self::Coco18,
        Self::Body25,
        Self::Halpe26,
        Self::Coco133,
        Self::Mediapipe33,
        Self::H36m17,
        Self::Kinect20,
        Self::Kinect25,
        Self::Azure32,
    ];

    const fn definition(self) -> (&'static str, &'static [Joint]) {
        match self {
            Self::Coco17 => ("coco17", &orders::COCO17),
            Self::Coco18 => ("coco18", &orders::COCO18),
            Self::Body25 => ("body25", &orders::BODY25),
            Self::Halpe26 => ("halpe26", &orders::HALPE26),
            Self::Coco133 => ("coco133", &orders::COCO133),
            Self::Mediapipe33 => ("mediapipe33", &orders::MEDIAPIPE33),
            Self::H36m17 => ("h36m17", &orders::H36M17),
            Self::Kinect20 => ("kinect20", &orders::KINECT20),
            Self::Kinect25 => ("kinect25", &orders::KINECT25),
            Self::Azure32 => ("azure32", &orders::AZURE32),
        }
    }

    /// The name that `--layout` takes.
    pub const fn name(self) -> &'static str {
        self.definition().0
    }

    /// The joints in order.
    pub const fn joints(self) -> &'static [Joint] {
        self.definition().1
    }

    /// Where a joint is in this layout.
    pub fn find(self, joint: Joint) -> Option<usize> {
        self.joints().iter().position(|&own| own == joint && own != Other)
    }

    /// For each joint, the position of its mirror image.
    pub fn mirror(self) -> Vec<usize> {
        self.joints().iter().enumerate().map(|(own, joint)| self.find(joint.mirrored()).unwrap_or(own)).collect()
    }

    /// The lines of a stick figure, as pairs of positions: each joint with the nearest one towards the trunk.
    pub fn bones(self) -> Vec<(usize, usize)> {
        let inwards = |joint| match joint {
            Ear(side) => vec![Eye(side)],
            Eye(_) => vec![Nose],
            Nose => vec![Neck, Thorax],
            Head => vec![Neck, Nose],
            Neck => vec![Thorax, Spine, Pelvis],
            Thorax => vec![Spine, Pelvis],
            Spine => vec![Pelvis],
            Shoulder(L) => vec![Thorax, Neck, Shoulder(R)],
            Shoulder(R) => vec![Thorax, Neck],
            Elbow(side) => vec![Shoulder(side)],
            Wrist(side) => vec![Elbow(side)],
            Hand(side) => vec![Wrist(side)],
            Hip(side) => vec![Pelvis, Shoulder(side)],
            Knee(side) => vec![Hip(side)],
            Ankle(side) => vec![Knee(side)],
            Heel(side) | Toe(side) => vec![Ankle(side)],
            Pelvis | Other => vec![],
        };
        let towards_trunk = self.joints().iter().enumerate().filter_map(|(own, &joint)| {
            inwards(joint).into_iter().find_map(|parent| self.find(parent)).map(|parent| (own, parent))
        });
        let across_hips = self.find(Hip(L)).zip(self.find(Hip(R))).filter(|_| self.find(Pelvis).is_none());
        towards_trunk.chain(across_hips).collect()
    }
}

impl FromStr for Layout {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let wanted = text.replace(['-', '_', ' ', '.'], "");
        Self::ALL
            .into_iter()
            .find(|layout| layout.name().eq_ignore_ascii_case(&wanted))
            .ok_or_else(|| ParseError::new(text, format!("a layout ({})", Self::ALL.map(Self::name).join(", "))))
    }
}

impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_layout_has_as_many_joints_as_its_name_says() {
        for layout in Layout::ALL {
            assert!(layout.name().ends_with(&layout.joints().len().to_string()), "{layout}");
            assert_eq!(layout.name().parse(), Ok(layout));
        }
    }

    #[test]
    fn mirrors_swap_the_pairs_that_the_benchmark_swaps() {
        assert_eq!(Layout::Coco17.mirror(), [0, 2, 1, 4, 3, 6, 5, 8, 7, 10, 9, 12, 11, 14, 13, 16, 15]);
        assert_eq!(Layout::H36m17.mirror(), [0, 4, 5, 6, 1, 2, 3, 7, 8, 9, 10, 14, 15, 16, 11, 12, 13]);
    }
}
