//! The percentage of correct keypoints, as MMPose defines it: a labelled joint is correct when its estimate is nearer
//! than a share of the longer side of the person's true box.

use std::ops::Range;

use fallscope_core::keypoints::{JOINT_NAMES, Person};
use serde::{Deserialize, Serialize};

use super::{Scene, is_scored, mean};

/// The columns of the SAFER-Activities paper's table 7, with their joints.
const PARTS: [(&str, Range<usize>); 7] = [
    ("head", 0..5),
    ("shoulder", 5..7),
    ("elbow", 7..9),
    ("wrist", 9..11),
    ("hip", 11..13),
    ("knee", 13..15),
    ("ankle", 15..17),
];

/// PCK at three grains. A figure for several joints is the mean of theirs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PckScores {
    /// Over all joints.
    pub pck: Option<f64>,
    /// From the head down.
    pub parts: Vec<PartScore>,
    /// In COCO's order.
    pub joints: Vec<PartScore>,
}

/// The PCK of a joint or a body part.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PartScore {
    /// Such as `knee` or `left_knee`.
    pub name: String,
    /// How many are labelled.
    pub labelled: u64,
    /// `None` where none is.
    pub pck: Option<f64>,
}

/// Also gives the number of people who had a result.
pub(super) fn score<'a>(scenes: impl Iterator<Item = &'a Scene<'a>>, threshold: f64) -> (PckScores, u64) {
    let (mut labelled, mut correct, mut paired) = ([0; 17], [0; 17], 0);
    for (person, result) in scenes.flat_map(pairs) {
        paired += u64::from(result.is_some());
        let size = person.bounds[2].max(person.bounds[3]);
        for (joint, &[x, y, _]) in person.joints.iter().enumerate().filter(|(_, joint)| joint[2] > 0.0) {
            let distance = |result: &Person| libm::hypot(result.joints[joint][0] - x, result.joints[joint][1] - y);
            labelled[joint] += 1;
            correct[joint] += u64::from(result.is_some_and(|result| distance(result) / size < threshold));
        }
    }
    let part = |name: &str, joints: Range<usize>| PartScore {
        name: name.to_owned(),
        labelled: labelled[joints.clone()].iter().sum(),
        pck: mean(joints.map(|joint| (labelled[joint] > 0).then(|| correct[joint] as f64 / labelled[joint] as f64))),
    };
    let parts = PARTS.into_iter().map(|(name, joints)| part(name, joints)).collect();
    let joints = (0..17).map(|joint| part(JOINT_NAMES[joint], joint..joint + 1)).collect();
    (PckScores { pck: part("all", 0..17).pck, parts, joints }, paired)
}

/// Each scored person with their result. A result file does not say whose a result is, so the most similar pair goes
/// together first.
fn pairs<'a>(scene: &Scene<'a>) -> Vec<(&'a Person, Option<&'a Person>)> {
    let people = scene.people.len();
    let mut candidates: Vec<usize> =
        (0..scene.similarity.len()).filter(|pair| is_scored(scene.people[pair % people])).collect();
    candidates.sort_by(|&a, &b| scene.similarity[b].total_cmp(&scene.similarity[a]));
    let (mut found, mut free) = (vec![None; people], scene.results.iter().copied().map(Some).collect::<Vec<_>>());
    for pair in candidates {
        found[pair % people] = found[pair % people].or_else(|| free[pair / people].take());
    }
    scene.people.iter().copied().zip(found).filter(|(person, _)| is_scored(person)).collect()
}
