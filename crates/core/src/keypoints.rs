//! People in still images, as COCO's keypoint task describes them: true ones, and a pose estimator's.

use std::fmt;

use serde::{Deserialize, Serialize};

/// COCO's names for its joints, in its order.
#[rustfmt::skip]
pub const JOINT_NAMES: [&str; 17] = [
    "nose", "left_eye", "right_eye", "left_ear", "right_ear", "left_shoulder", "right_shoulder", "left_elbow",
    "right_elbow", "left_wrist", "right_wrist", "left_hip", "right_hip", "left_knee", "right_knee", "left_ankle",
    "right_ankle",
];

/// The people of one truth file or one result file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Keypoints {
    /// Every image with its file's name, those without people too. A result file lists none.
    pub images: Vec<(ImageId, String)>,
    /// In the file's order.
    pub people: Vec<Person>,
}

/// What a file calls an image: COCO's number, or a name.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(untagged, expecting = "an image's id should be a whole number or a name")]
pub enum ImageId {
    /// As COCO has it.
    Number(i64),
    /// Usually the image's file name.
    Name(String),
}

impl fmt::Display for ImageId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Name(name) => name.fmt(f),
        }
    }
}

/// One person in one image. Lengths are in pixels.
#[derive(Clone, Debug, PartialEq)]
pub struct Person {
    /// The image.
    pub image: ImageId,
    /// The category; 1 is COCO's `person`.
    pub category: i64,
    /// x, y, and in the truth a flag that is above 0 where the joint is labelled.
    pub joints: [[f64; 3]; 17],
    /// Left, top, width and height.
    pub bounds: [f64; 4],
    /// The area of the person's outline.
    pub area: f64,
    /// The estimator's confidence.
    pub score: Option<f64>,
    /// Whether this stands for a crowd, in which any number of results are neither right nor wrong.
    pub is_crowd: bool,
}
