//! Brings a person to the method's 17 joints, in body heights, on the floor and at the origin.

use fallscope_core::{
    FrameRate,
    Joint::{self, *},
    JointMap, Layout, Poses, Recording,
    Side::{Left as L, Right as R},
    Space, Track,
    anatomy::quantile,
};

use crate::{
    Error,
    footage::{mapped, mapped_to},
    framing,
    networks::skeleton::Dims,
    tcn,
};

/// Kinect v2's joints 0-6, 8-10, 12-14, 16-18 and 20, as in the authors' preprocessing.
#[rustfmt::skip]
pub const JOINTS: [Joint; 17] = [
    Pelvis, Spine, Neck, Head, Shoulder(L), Elbow(L), Wrist(L), Shoulder(R), Elbow(R), Wrist(R),
    Hip(L), Knee(L), Ankle(L), Hip(R), Knee(R), Ankle(R), Thorax,
];

/// The lines of a stick figure, as positions in [`JOINTS`], from the pelvis outwards.
#[rustfmt::skip]
pub const BONES: [(usize, usize); 16] = [
    (0, 1), (1, 16), (16, 2), (2, 3), (0, 10), (10, 11), (11, 12), (0, 13), (13, 14), (14, 15),
    (16, 4), (4, 5), (5, 6), (16, 7), (7, 8), (8, 9),
];

/// What each of the first [`BONES`] adds to the length from the head to the ankles (the mean of both sides), and its
/// usual length as a share of that.
#[rustfmt::skip]
const HEIGHT: [(f32, f32); 10] = [
    (1.0, 0.16), (1.0, 0.15), (1.0, 0.05), (1.0, 0.09),
    (0.5, 0.05), (0.5, 0.25), (0.5, 0.25), (0.5, 0.05), (0.5, 0.25), (0.5, 0.25),
];

/// The [`JOINTS`] with y up. In a picture z is 0. A missing joint is NaN.
pub type Pose = [[f32; 3]; JOINTS.len()];

/// The pose where nobody is seen.
pub const NOBODY: Pose = [[f32::NAN; 3]; JOINTS.len()];

/// A track's height is the mean of this many of its largest.
const TALLEST_FRAMES: usize = 10;
/// In a picture, the height is taken from this many seconds on either side.
const NEARBY_SECONDS: f64 = 1.5;
/// In a picture, a joint with less confidence is taken to be missing.
const LEAST_CONFIDENCE: f32 = 0.1;
/// In body heights. A joint further than this from the origin is a fault of the file.
const REACH: f32 = 4.0;

/// Whether any joint is seen.
pub fn is_seen(pose: &Pose) -> bool {
    pose.iter().any(|joint| !joint[0].is_nan())
}

/// The pose with left and right swapped, and x negated.
pub fn mirrored(pose: &Pose) -> Pose {
    const ORDER: [usize; 17] = [0, 1, 2, 3, 7, 8, 9, 4, 5, 6, 13, 14, 15, 10, 11, 12, 16];
    ORDER.map(|joint| [-pose[joint][0], pose[joint][1], pose[joint][2]])
}

/// The length along the bones from the head to the ankles. Bones that are not seen are taken to be in proportion to the
/// others; NaN if less than the trunk's worth is seen.
fn height(pose: &Pose) -> f32 {
    let (mut length, mut share) = (0.0, 0.0);
    for (&(a, b), (weight, usual)) in BONES.iter().zip(HEIGHT) {
        let (x, y, z) = (pose[a][0] - pose[b][0], pose[a][1] - pose[b][1], pose[a][2] - pose[b][2]);
        let bone = (x * x + y * y + z * z).sqrt();
        if bone.is_finite() {
            (length, share) = (length + weight * bone, share + weight * usual);
        }
    }
    if share >= 0.3 && length > 0.0 { length / share } else { f32::NAN }
}

/// The paper's estimate, for all frames alike.
fn track_height(heights: &[f32]) -> f32 {
    let mut known: Vec<f32> = heights.iter().copied().filter(|height| height.is_finite()).collect();
    if known.len() > TALLEST_FRAMES {
        known.select_nth_unstable_by(TALLEST_FRAMES, |a, b| b.total_cmp(a));
        known.truncate(TALLEST_FRAMES);
    }
    known.iter().sum::<f32>() / known.len() as f32
}

/// A person in a picture shrinks with distance, and their bones with foreshortening. So each frame takes the upper
/// quartile of the frames around it, worked out every half second and blended between.
fn nearby_heights(heights: &[f32], fps: FrameRate) -> Vec<f32> {
    let (step, reach) = (fps.frames(0.5).max(1), fps.frames(NEARBY_SECONDS).max(1));
    let around = |knot: usize| {
        let frames = (knot * step).saturating_sub(reach)..heights.len().min(knot * step + reach + 1);
        quantile(heights[frames].iter().copied(), 0.75).unwrap_or(f32::NAN)
    };
    let knots: Vec<f32> = (0..=heights.len().div_ceil(step)).map(around).collect();
    let blend = |frame: usize| {
        let (before, after) = (knots[frame / step], knots[frame / step + 1]);
        // Where most frames around it show a collapsed skeleton, a whole one must not become a giant.
        (before + (after - before) * (frame % step) as f32 / step as f32).max(heights[frame] / 1.15)
    };
    (0..heights.len()).map(blend).collect()
}

/// Divides a person's coordinates by their height. Frames that show too little to tell a height are left empty.
pub fn in_heights(poses: &mut [Pose], dims: Dims, fps: FrameRate) {
    let own: Vec<f32> = poses.iter().map(height).collect();
    let heights = match dims {
        Dims::Three => vec![track_height(&own); own.len()],
        Dims::Two => nearby_heights(&own, fps),
    };
    for ((pose, own), height) in poses.iter_mut().zip(own).zip(heights) {
        let scale = if own.is_finite() { height.recip() } else { f32::NAN };
        pose.as_flattened_mut().iter_mut().for_each(|value| *value *= scale);
    }
}

/// A pose in body heights with its lowest joint at y = 0 and its pelvis at x = z = 0.
pub fn placed(pose: &Pose) -> Pose {
    // A comparison with NaN is false, which skips missing joints.
    let floor = pose.iter().fold(f32::INFINITY, |floor, joint| if joint[1] < floor { joint[1] } else { floor });
    let [x, _, z] = *pose.iter().find(|joint| !joint[0].is_nan()).unwrap_or(&NOBODY[0]);
    pose.map(|joint| {
        let joint = [joint[0] - x, joint[1] - floor, joint[2] - z];
        if joint.iter().all(|value| value.abs() <= REACH) { joint } else { NOBODY[0] }
    })
}

/// A track's frames with y up, placed in a recording of `frames`.
fn upright(track: &Track, space: Space, frames: usize) -> Vec<Pose> {
    let sign = if space == Space::World { 1.0 } else { -1.0 };
    let pose = |frame: usize| match track.pose(frame) {
        None => NOBODY,
        Some(coords) if track.dims == 2 => std::array::from_fn(|j| [coords[2 * j], -coords[2 * j + 1], 0.0]),
        Some(coords) => std::array::from_fn(|j| [coords[3 * j], sign * coords[3 * j + 1], sign * coords[3 * j + 2]]),
    };
    (0..frames).map(pose).collect()
}

/// The poses of a track in the [`tcn::JOINTS`], which every estimator has, from which the others are estimated.
pub fn from_figure(track: &Track, space: Space, frames: usize) -> Vec<Pose> {
    upright(&JointMap::between(&tcn::JOINTS, &JOINTS).apply(track), space, frames)
}

fn in_picture(poses: &Poses, person: usize, frames: usize) -> Result<(Vec<Pose>, Vec<String>), Error> {
    let (mut track, mut notes) = mapped(poses, person, Layout::Coco17)?;
    track = JointMap::new(Layout::Coco17, &tcn::JOINTS).apply(&track);
    if poses.space.dims() == 3 {
        notes.push("the model reads 2D poses, so it is shown the 3D ones through a virtual camera".into());
        track = framing::project(track, poses.space);
    } else if let Some(scores) = &track.confidence {
        let joints = track.coords.as_chunks_mut::<2>().0.iter_mut().zip(scores);
        joints.filter(|(_, score)| **score < LEAST_CONFIDENCE).for_each(|(joint, _)| joint.fill(f32::NAN));
    }
    Ok((from_figure(&track, Space::Pixels(None), frames), notes))
}

/// One person in each frame of a recording, in body heights but not yet [`placed`], with notes on what was estimated.
pub fn person(recording: &Recording, person: usize, dims: Dims) -> Result<(Vec<Pose>, Vec<String>), Error> {
    let (mut poses, notes) = match (dims, recording.lifted.as_ref().unwrap_or(&recording.poses)) {
        (Dims::Two, _) => in_picture(&recording.poses, person, recording.frames)?,
        (Dims::Three, poses) if poses.space.dims() == 3 => {
            let (track, notes) = mapped_to(poses, person, &JOINTS)?;
            (upright(&track, poses.space, recording.frames), notes)
        }
        (Dims::Three, _) => {
            let problem = "the model maps 3D poses and these are 2D; the model activity-map-2d maps those";
            return Err(Error::Unsuited(problem.into()));
        }
    };
    in_heights(&mut poses, dims, recording.rate());
    Ok((poses, notes))
}

/// As [`person`], and [`placed`]: what is compared with a basis.
pub fn aligned(recording: &Recording, who: usize, dims: Dims) -> Result<(Vec<Pose>, Vec<String>), Error> {
    let (mut poses, notes) = person(recording, who, dims)?;
    poses.iter_mut().for_each(|pose| *pose = placed(pose));
    Ok((poses, notes))
}

#[cfg(test)]
pub(super) mod tests {
    use fallscope_testkit::assert_close;

    use super::*;

    /// Standing, with 1 from the head to each ankle along the bones.
    #[rustfmt::skip]
    pub const STANDING: Pose = [
        [0., 0.5, 0.], [0., 0.66, 0.], [0., 0.86, 0.], [0., 0.95, 0.], [0.1, 0.81, 0.], [0.1, 0.65, 0.], [0.1, 0.5, 0.],
        [-0.1, 0.81, 0.], [-0.1, 0.65, 0.], [-0.1, 0.5, 0.], [0.05, 0.5, 0.], [0.05, 0.25, 0.], [0.05, 0., 0.],
        [-0.05, 0.5, 0.], [-0.05, 0.25, 0.], [-0.05, 0., 0.], [0., 0.81, 0.],
    ];

    fn sized(size: f32) -> Pose {
        STANDING.map(|joint| joint.map(|value| value * size + 3.0))
    }

    #[test]
    fn the_joints_are_the_authors_and_mirror_by_name() {
        let kinect = [0, 1, 2, 3, 4, 5, 6, 8, 9, 10, 12, 13, 14, 16, 17, 18, 20];
        assert_eq!(JOINTS, kinect.map(|joint| Layout::Kinect25.joints()[joint]));
        let numbered: Pose = std::array::from_fn(|joint| [0.0, joint as f32, 0.0]);
        assert_eq!(mirrored(&numbered).map(|joint| JOINTS[joint[1] as usize]), JOINTS.map(Joint::mirrored));
    }

    #[test]
    fn a_tracks_height_is_the_mean_of_its_ten_largest() {
        let mut poses: Vec<_> = (1..=30).map(|size| sized(size as f32)).chain([NOBODY]).collect();
        in_heights(&mut poses, Dims::Three, FrameRate::ASSUMED);
        assert_close(&[height(&poses[29])], &[30.0 / 25.5], 1e-5, "the largest frame");
        assert!(!is_seen(&poses[30]));
    }

    #[test]
    fn hidden_legs_leave_the_height_as_it_is() {
        let mut pose = sized(2.0);
        [11, 12, 14, 15].into_iter().for_each(|joint| pose[joint] = NOBODY[0]);
        assert_close(&[height(&pose)], &[2.0], 1e-5, "height");
    }

    #[test]
    fn in_a_picture_the_height_follows_a_person_who_comes_closer() {
        let mut poses: Vec<_> = (0..600).map(|frame| sized(100.0 + frame as f32 / 3.0)).collect();
        in_heights(&mut poses, Dims::Two, FrameRate::ASSUMED);
        assert!(poses.iter().all(|pose| (0.88..1.05).contains(&height(pose))));
    }

    #[test]
    fn in_a_picture_no_frame_becomes_a_giant() {
        let mut poses: Vec<_> = (0..60).map(|frame| sized(if frame == 30 { 300.0 } else { 100.0 })).collect();
        in_heights(&mut poses, Dims::Two, FrameRate::ASSUMED);
        assert_close(&[height(&poses[29]), height(&poses[30])], &[1.0, 1.15], 1e-4, "heights");
    }

    #[test]
    fn placing_removes_the_position_and_nothing_else() {
        assert_close(placed(&sized(1.0)).as_flattened(), STANDING.as_flattened(), 1e-6, "joints");
        assert!(!is_seen(&placed(&NOBODY)));
    }
}
