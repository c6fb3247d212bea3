//! Brings poses of any space and rate to the flat pictures that the network knows.

use fallscope_core::{JointMap, Layout, Poses, Space, Track};

use super::{Features, JOINTS, NOBODY, Pose, features::has_size, mirrored};
use crate::{Error, footage::mapped};

/// The pictures of each moment, whose probabilities are averaged.
pub const VIEWS: usize = 2;

/// A joint with less confidence is taken to be missing.
const LEAST_CONFIDENCE: f32 = 0.1;
/// How far a camera that films 3D poses looks down, in radians.
const PITCH: f32 = 0.3;

/// A person in the [`JOINTS`]. Frames that show too little to tell a body's size are left empty.
pub fn track(poses: &Poses, person: usize) -> Result<Track, Error> {
    let map = JointMap::new(Layout::Coco17, &JOINTS);
    let mut track = match poses.tracks.get(person) {
        Some(own) if poses.layout == Some(Layout::Coco17) => map.apply(own),
        _ => map.apply(&mapped(poses, person, Layout::Coco17)?.0),
    };
    let width = JOINTS.len() * track.dims;
    for (index, frame) in track.span().range().enumerate() {
        if !has_size(&picture(&track, poses.space, frame, 1.0)) {
            track.coords[index * width..][..width].fill(f32::NAN);
        }
    }
    Ok(track)
}

/// A frame of a track in the [`JOINTS`], as it is and as a mirror shows it. A 3D pose is filmed from half-way to its
/// side, which makes its mirror image a view at a right angle.
pub fn views(track: &Track, space: Space, frame: usize) -> [Pose; VIEWS] {
    let plain = picture(track, space, frame, 1.0);
    [plain, mirrored(&if space.dims() == 2 { plain } else { picture(track, space, frame, -1.0) })]
}

/// One frame. A 3D pose is filmed from this `side`, 1 or −1.
fn picture(track: &Track, space: Space, frame: usize, side: f32) -> Pose {
    let mut pose = NOBODY;
    let Some(coords) = track.pose(frame) else { return pose };
    let film = |x: f32, up: f32, near: f32| {
        let (sin, cos) = PITCH.sin_cos();
        let (across, near) = ((x + side * near) / 2f32.sqrt(), (near - side * x) / 2f32.sqrt());
        [across, near * sin - up * cos]
    };
    if let Space::Pixels(_) = space
        && track.dims == 2
    {
        pose.as_flattened_mut().copy_from_slice(coords);
    } else {
        for (own, point) in pose.iter_mut().zip(coords.chunks_exact(track.dims)) {
            *own = match space {
                Space::Pixels(_) => [point[0], point[1]],
                Space::World => film(point[0], point[1], point[2]),
                Space::Camera => film(point[0], -point[1], -point[2]),
            };
        }
    }
    let confidence = track.confidence.as_deref().map_or(&[][..], |all| &all[(frame - track.start) * JOINTS.len()..]);
    for (own, &confidence) in pose.iter_mut().zip(confidence) {
        if confidence < LEAST_CONFIDENCE {
            *own = [f32::NAN; 2];
        }
    }
    pose
}

/// The input, as (step, channel), for a clip of COCO joints that is already at the network's rate.
pub fn rows(clip: &Track) -> Vec<f32> {
    let (track, mut features) = (JointMap::new(Layout::Coco17, &JOINTS).apply(clip), Features::default());
    track.span().range().flat_map(|step| features.next(&picture(&track, Space::Pixels(None), step, 1.0))).collect()
}

/// The pose a share of the way from one frame to the next. Where either lacks a joint, the nearer frame decides.
pub fn between(earlier: &Pose, later: &Pose, share: f32) -> Pose {
    let mut pose = if share < 0.5 { *earlier } else { *later };
    for ((own, a), b) in pose.iter_mut().zip(earlier).zip(later) {
        let point = [a[0] + (b[0] - a[0]) * share, a[1] + (b[1] - a[1]) * share];
        if share < 1.0 && !point[0].is_nan() {
            *own = point;
        }
    }
    pose
}
