//! Brings poses of any space and rate to the flat pictures that the network knows.

use fallscope_core::{JointMap, Layout, Poses, Space, Track};

use super::{Features, JOINTS, NOBODY, Pose, body_size, mirrored};
use crate::{Error, footage::mapped};

/// The pictures of each moment, whose probabilities are averaged.
pub const VIEWS: usize = 2;

/// A joint with less confidence is taken to be missing.
const LEAST_CONFIDENCE: f32 = 0.1;
/// How far a camera that films 3D poses looks down, in radians.
const PITCH: f32 = 0.3;

/// A person in the [`JOINTS`]. Frames that show too little to tell a body's size are left empty.
pub fn track(poses: &Poses, person: usize) -> Result<Track, Error> {
    let mut track = JointMap::new(Layout::Coco17, &JOINTS).apply(&mapped(poses, person, Layout::Coco17)?.0);
    let width = JOINTS.len() * track.dims;
    for (index, frame) in track.span().range().enumerate() {
        if body_size(&views(&track, poses.space, frame)[0]).is_none() {
            track.coords[index * width..][..width].fill(f32::NAN);
        }
    }
    Ok(track)
}

/// A frame of a track in the [`JOINTS`], as it is and as a mirror shows it. A 3D pose is filmed from half-way to its
/// side, which makes its mirror image a view at a right angle.
pub fn views(track: &Track, space: Space, frame: usize) -> [Pose; VIEWS] {
    let Some(coords) = track.pose(frame) else { return [NOBODY; VIEWS] };
    let confidence = track.confidence.as_deref().map(|all| &all[(frame - track.start) * JOINTS.len()..]);
    let (sin, cos) = PITCH.sin_cos();
    let seen_from = |side: f32| {
        let film = |x: f32, up: f32, near: f32| {
            let (across, near) = ((x + side * near) / 2f32.sqrt(), (near - side * x) / 2f32.sqrt());
            [across, near * sin - up * cos]
        };
        std::array::from_fn(|joint| match (&coords[joint * track.dims..], space) {
            _ if confidence.is_some_and(|all| all[joint] < LEAST_CONFIDENCE) => [f32::NAN; 2],
            (point, Space::Pixels(_)) => [point[0], point[1]],
            (point, Space::World) => film(point[0], point[1], point[2]),
            (point, Space::Camera) => film(point[0], -point[1], -point[2]),
        })
    };
    [seen_from(1.0), mirrored(&seen_from(-1.0))]
}

/// The input, as (step, channel), for a clip of COCO joints that is already at the network's rate.
pub fn rows(clip: &Track) -> Vec<f32> {
    let (track, mut features) = (JointMap::new(Layout::Coco17, &JOINTS).apply(clip), Features::default());
    track.span().range().flat_map(|step| features.next(&views(&track, Space::Pixels(None), step)[0])).collect()
}

/// The pose a share of the way from one frame to the next. Where either lacks a joint, the nearer frame decides.
pub fn between(earlier: &Pose, later: &Pose, share: f32) -> Pose {
    std::array::from_fn(|joint| {
        let (a, b) = (earlier[joint], later[joint]);
        let point = [0, 1].map(|axis| a[axis] + (b[axis] - a[axis]) * share);
        match point[0].is_nan() {
            false if share < 1.0 => point,
            _ if share < 0.5 => a,
            _ => b,
        }
    })
}
