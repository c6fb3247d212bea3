//! Carries poses from one layout to another, by joint name.

use crate::{
    Joint::{self, *},
    Layout,
    Side::{Left as L, Right as R},
    Track,
};

/// How each wanted joint is made from a layout's joints.
#[derive(Clone, Debug, PartialEq)]
pub struct JointMap {
    /// For each wanted joint, positions in the source with weights that sum to 1. Empty if it cannot be made.
    sources: Vec<Vec<(usize, f32)>>,
    derived: Vec<Joint>,
}

/// What a joint that a layout lacks is the mean of, best choice first.
fn stand_ins(joint: Joint) -> Vec<Vec<Joint>> {
    match joint {
        Nose => vec![vec![Head]],
        Eye(_) | Ear(_) => vec![vec![Head], vec![Nose]],
        Head => vec![vec![Eye(L), Eye(R)], vec![Nose]],
        Neck => vec![vec![Thorax]],
        Thorax => vec![vec![Shoulder(L), Shoulder(R)]],
        Spine => vec![vec![Pelvis, Thorax]],
        Pelvis => vec![vec![Hip(L), Hip(R)]],
        Hand(side) => vec![vec![Wrist(side)]],
        Heel(side) | Toe(side) => vec![vec![Ankle(side)]],
        _ => vec![],
    }
}

/// `depth` bounds the search, since the head and the face stand in for each other.
fn sources(from: &[Joint], joint: Joint, depth: usize) -> Option<Vec<(usize, f32)>> {
    if let Some(position) = from.iter().position(|&own| own == joint && own != Other) {
        return Some(vec![(position, 1.0)]);
    }
    let depth = depth.checked_sub(1)?;
    stand_ins(joint).into_iter().find_map(|parts| {
        let share = 1.0 / parts.len() as f32;
        let parts = parts.into_iter().map(|part| sources(from, part, depth)).collect::<Option<Vec<_>>>()?;
        Some(parts.into_iter().flatten().map(|(position, weight)| (position, weight * share)).collect())
    })
}

impl JointMap {
    /// The way from `from` to the joints `to`.
    pub fn new(from: Layout, to: &[Joint]) -> Self {
        Self::between(from.joints(), to)
    }

    /// The way from joints in any order to the joints `to`.
    pub fn between(from: &[Joint], to: &[Joint]) -> Self {
        Self {
            sources: to.iter().map(|&joint| sources(from, joint, 2).unwrap_or_default()).collect(),
            derived: to.iter().copied().filter(|&joint| joint != Other && !from.contains(&joint)).collect(),
        }
    }

    /// The wanted joints that the source lacks, which are estimated from its others.
    pub fn derived(&self) -> &[Joint] {
        &self.derived
    }

    /// The track in the wanted joints. A joint is missing when any joint that it is made of is.
    pub fn apply(&self, track: &Track) -> Track {
        let blend = |values: &[f32], dims: usize, absent: f32| {
            // Most values are one of the source's, so each is first looked up, and only the rest of its terms added.
            let width = self.sources.len() * dims;
            let (mut firsts, mut others) = (Vec::new(), Vec::new());
            for (place, parts) in (0..width).map(|place| (place, &self.sources[place / dims])) {
                let mut terms = parts.iter().map(|&(joint, weight)| (place, joint * dims + place % dims, weight));
                firsts.extend(terms.next());
                others.extend(terms);
            }
            let frames = values.chunks_exact(track.joints * dims);
            let mut blended = vec![absent; frames.len() * width];
            for (frame, out) in frames.zip(blended.chunks_exact_mut(width.max(1))) {
                for &(place, from, weight) in &firsts {
                    out[place] = frame[from] * weight;
                }
                for &(place, from, weight) in &others {
                    out[place] += frame[from] * weight;
                }
            }
            blended
        };
        Track {
            start: track.start,
            joints: self.sources.len(),
            dims: track.dims,
            coords: blend(&track.coords, track.dims, f32::NAN),
            confidence: track.confidence.as_deref().map(|confidence| blend(confidence, 1, 0.0)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// One frame in which each joint's only coordinate is its position.
    fn mapped(from: Layout, to: Layout) -> Vec<f32> {
        let joints = from.joints().len();
        let coords = (0..joints).map(|joint| joint as f32).collect();
        JointMap::new(from, to.joints()).apply(&Track { start: 0, joints, dims: 1, coords, confidence: None }).coords
    }

    #[test]
    fn openpose_keeps_left_and_right_on_the_way_to_coco() {
        let expected = [0, 15, 14, 17, 16, 5, 2, 6, 3, 7, 4, 11, 8, 12, 9, 13, 10];
        assert_eq!(mapped(Layout::Coco18, Layout::Coco17), expected.map(|joint| joint as f32));
    }

    #[test]
    fn human36m_joints_are_made_from_coco_as_safer_makes_them() {
        let expected = [11.5, 12., 14., 16., 11., 13., 15., 8.5, 5.5, 0., 1.5, 5., 7., 9., 6., 8., 10.];
        assert_eq!(mapped(Layout::Coco17, Layout::H36m17), expected);
        assert_eq!(JointMap::new(Layout::Coco17, Layout::H36m17.joints()).derived(), [Pelvis, Spine, Thorax, Head]);
    }

    #[test]
    fn every_layout_gives_every_joint_that_models_read() {
        for from in Layout::ALL {
            for to in [Layout::Coco17, Layout::H36m17] {
                assert!(mapped(from, to).iter().all(|value| !value.is_nan()), "{from} to {to}");
            }
        }
    }
}
