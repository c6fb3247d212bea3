//! What a human body is shaped like, for telling from poses alone how a file has written them.

use crate::{
    Joint::{self, *},
    JointMap, Layout,
    Side::{Left as L, Right as R},
    Track,
};

/// A person of 1.75 m standing at ease: metres to their left, up and forwards.
fn rest_position(joint: Joint) -> [f32; 3] {
    let [out, up, forward] = match joint {
        Nose => [0.0, 1.60, 0.10],
        Eye(_) => [0.03, 1.64, 0.08],
        Ear(_) => [0.075, 1.62, 0.0],
        Head => [0.0, 1.67, 0.02],
        Neck => [0.0, 1.50, 0.0],
        Thorax => [0.0, 1.42, 0.0],
        Spine => [0.0, 1.18, 0.0],
        Pelvis | Other => [0.0, 0.94, 0.0],
        Shoulder(_) => [0.18, 1.42, 0.0],
        Elbow(_) => [0.2, 1.14, 0.0],
        Wrist(_) => [0.2, 0.89, 0.0],
        Hand(_) => [0.2, 0.81, 0.0],
        Hip(_) => [0.1, 0.92, 0.0],
        Knee(_) => [0.1, 0.50, 0.0],
        Ankle(_) => [0.1, 0.08, 0.0],
        Heel(_) => [0.1, 0.03, -0.05],
        Toe(_) => [0.1, 0.02, 0.14],
    };
    [if joint.side() == Some(R) { -out } else { out }, up, forward]
}

/// The distance between two points; NaN if either is missing.
pub(crate) fn distance(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum::<f32>().sqrt()
}

/// The value that `share` of the finite values lie below.
pub fn quantile(values: impl IntoIterator<Item = f32>, share: f32) -> Option<f32> {
    let mut values: Vec<f32> = values.into_iter().filter(|value| value.is_finite()).collect();
    let rank = (values.len().checked_sub(1)? as f32 * share).round() as usize;
    Some(*values.select_nth_unstable_by(rank, f32::total_cmp).1)
}

/// The diagonal of the box around a pose's joints; 0 if none is seen.
pub fn extent(pose: &[f32], dims: usize) -> f32 {
    let side = |dim| {
        let along = pose.iter().skip(dim).step_by(dims);
        let (low, high) = along.fold((f32::MAX, f32::MIN), |(low, high), &value| (low.min(value), high.max(value)));
        (high - low).max(0.0)
    };
    (0..dims).map(|dim| side(dim).powi(2)).sum::<f32>().sqrt()
}

/// How well poses suit a layout.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fit {
    /// The typical error of a bone's length against human proportions, as a natural logarithm. 0 is perfect.
    pub misfit: f32,
    /// The poses' units in a metre, were the person of average height.
    pub scale: f32,
}

impl Fit {
    /// Bones are compared with this much added, in metres, so that noise on the face's short ones does not count.
    const SLACK: f32 = 0.06;
    const FEWEST_BONES: usize = 7;

    /// The medians over frames. `None` if no frame shows enough of a body.
    pub fn of(poses: &Track, layout: Layout) -> Option<Self> {
        let rest = |joint: usize| rest_position(layout.joints()[joint]);
        let bones: Vec<_> = layout.bones().into_iter().map(|(a, b)| (a, b, distance(&rest(a), &rest(b)))).collect();
        // In an image a bone that points at the camera looks short, but none looks long.
        let shortness = if poses.dims == 2 { 0.6 } else { 1.0 };
        let frame_fit = |pose: &[f32]| {
            let joint = |index: usize| &pose[index * poses.dims..][..poses.dims];
            let lengths = bones.iter().map(|&(a, b, expected)| (distance(joint(a), joint(b)), expected));
            let seen: Vec<_> = lengths.filter(|(length, _)| length.is_finite()).collect();
            let scale = seen.iter().map(|bone| bone.0).sum::<f32>() / seen.iter().map(|bone| bone.1).sum::<f32>();
            let errors = seen.iter().map(|(length, expected)| {
                let error = ((length / scale + Self::SLACK) / (expected + Self::SLACK)).ln();
                (if error < 0.0 { error * shortness } else { error }).powi(2)
            });
            let misfit = (errors.sum::<f32>() / seen.len() as f32).sqrt();
            (seen.len() >= Self::FEWEST_BONES).then_some(Self { misfit, scale })
        };
        let fits: Vec<Self> = poses.poses().filter_map(frame_fit).collect();
        Some(Self {
            misfit: quantile(fits.iter().map(|fit| fit.misfit), 0.5)?,
            scale: quantile(fits.iter().map(|fit| fit.scale), 0.5)?,
        })
    }
}

/// The middle of the hips in each frame, as a track of one joint.
pub fn hips(poses: &Track, layout: Layout) -> Track {
    JointMap::new(layout, &[Pelvis]).apply(poses)
}

/// One of the six directions along the axes of a 3D space.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Direction {
    /// 0, 1 or 2 for x, y or z.
    pub axis: usize,
    /// Whether it runs towards smaller values.
    pub negative: bool,
}

impl Direction {
    /// The up of [`Space::World`](crate::Space::World).
    pub const Y: Self = Self { axis: 1, negative: false };

    /// How far a point lies in this direction.
    pub fn along(self, point: &[f32]) -> f32 {
        if self.negative { -point[self.axis] } else { point[self.axis] }
    }

    /// A point after the rotation that takes this direction to +y. Handedness is kept.
    pub fn turn_up(self, [x, y, z]: [f32; 3]) -> [f32; 3] {
        match (self.axis, self.negative) {
            (0, false) => [-y, x, z],
            (0, true) => [y, -x, z],
            (1, false) => [x, y, z],
            (1, true) => [x, -y, -z],
            (_, false) => [x, z, -y],
            (_, true) => [x, -z, y],
        }
    }

    /// Which way is up in 3D poses. `None` if no frame shows a trunk along y or z; no tool makes x the vertical.
    ///
    /// A person who lies down has their body along an axis too. Among the directions that the body takes, the best has
    /// the feet on a steady floor and the person upright early on. Heights here are in trunk lengths.
    pub fn up(poses: &Track, layout: Layout) -> Option<Self> {
        let body = JointMap::new(layout, &[Thorax, Pelvis, Ankle(L), Ankle(R)]).apply(poses);
        let trunk = quantile(body.poses().map(|pose| distance(&pose[..3], &pose[3..6])), 0.5)?;
        let doubt = |up: Self| {
            let heights = body.poses().map(|pose| [0, 3, 6, 9].map(|joint| up.along(&pose[joint..]) / trunk));
            // Unseen ankles say nothing against it.
            let is_upright = |[thorax, pelvis, left, right]: [f32; 4]| {
                thorax - pelvis > 0.7 && (pelvis - left.min(right)).min(1.0) > 0.25
            };
            let first = heights.clone().position(is_upright)?;
            let lowest = heights.clone().map(|joints| joints.into_iter().fold(f32::NAN, f32::min));
            let unsteadiness = (quantile(lowest.clone(), 0.98)? - quantile(lowest, 0.02)?).min(0.5);
            let lateness = first as f32 / heights.len() as f32;
            let upright = heights.clone().filter(|&joints| is_upright(joints)).count();
            (50 * upright >= heights.len()).then_some((up, unsteadiness + 0.4 * lateness))
        };
        let candidates = [(1, false), (1, true), (2, false), (2, true)].map(|(axis, negative)| Self { axis, negative });
        candidates.into_iter().filter_map(doubt).min_by(|a, b| a.1.total_cmp(&b.1)).map(|(up, _)| up)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn standing(layout: Layout, place: impl Fn([f32; 3]) -> [f32; 3]) -> Track {
        let coords = layout.joints().iter().flat_map(|&joint| place(rest_position(joint))).collect();
        Track { start: 0, joints: layout.joints().len(), dims: 3, coords, confidence: None }
    }

    #[test]
    fn a_body_fits_its_own_layout_and_not_another_of_as_many_joints() {
        for (own, other) in [(Layout::Coco17, Layout::H36m17), (Layout::Body25, Layout::Kinect25)] {
            for (own, other) in [(own, other), (other, own)] {
                let millimetres = standing(own, |point| point.map(|metres| 1000.0 * metres));
                let fit = Fit::of(&millimetres, own).unwrap();
                assert!(fit.misfit < 1e-3 && (fit.scale - 1000.0).abs() < 1.0, "{own}: {fit:?}");
                assert!(Fit::of(&millimetres, other).unwrap().misfit > 0.5, "{own} as {other}");
            }
        }
    }

    #[test]
    fn finding_up_and_turning_undoes_a_rotation() {
        let upright = standing(Layout::Kinect25, |point| point);
        let rotations: [fn([f32; 3]) -> [f32; 3]; 3] =
            [|[x, y, z]| [x, -y, -z], |[x, y, z]| [x, -z, y], |[x, y, z]| [x, z, -y]];
        for rotate in rotations {
            let up = Direction::up(&standing(Layout::Kinect25, rotate), Layout::Kinect25).unwrap();
            assert_eq!(standing(Layout::Kinect25, |point| up.turn_up(rotate(point))), upright);
        }
    }
}
