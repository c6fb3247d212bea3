//! Turns a clip of 17 joints into the numbers that each kind of network reads. Missing joints give zeros.

use fallscope_core::Track;

use crate::{
    framing::FRAME,
    networks::{JOINTS, cnn1d::Channels, posec3d::SIDE},
};

type Pose = [[f32; 2]; JOINTS];

const SHOULDERS: [usize; 2] = [5, 6];
/// Graph networks are not told where a joint of at most this score is.
const LEAST_SCORE: f32 = 0.01;

fn poses(clip: &Track) -> &[Pose] {
    clip.coords.as_chunks().0.as_chunks().0
}

/// Each joint as x, y and score. A missing joint is all zeros, and a score that is no number is 0.
fn scored(clip: &Track) -> impl Iterator<Item = [f32; 3]> + '_ {
    clip.coords.as_chunks().0.iter().enumerate().map(|(joint, &[x, y])| {
        let score = clip.confidence.as_ref().map_or(1.0, |scores| scores[joint]);
        if (x + y).is_finite() { [x, y, if score.is_finite() { score } else { 0.0 }] } else { [0.0; 3] }
    })
}

/// Inside the frame. A pose that lies wholly in its corner at the origin is missing.
fn clamped(pose: &Pose) -> Pose {
    let inside = pose.map(|[x, y]| [x.clamp(0.0, FRAME[0] - 1.0), y.clamp(0.0, FRAME[1] - 1.0)]);
    if inside.as_flattened().iter().any(|&value| value > 0.0) { inside } else { [[f32::NAN; 2]; JOINTS] }
}

/// From between the shoulders, in units of the pose's height. Without shoulders, from the other joints' centre.
fn from_neck(pose: &Pose) -> Pose {
    let centre = |joints: &[[f32; 2]]| {
        let seen = joints.iter().filter(|joint| !joint[0].is_nan());
        let ([x, y], count) =
            seen.fold(([0.0, 0.0], 0.0), |([x, y], count), joint| ([x + joint[0], y + joint[1]], count + 1.0));
        (count > 0.0).then(|| [x / count, y / count])
    };
    let neck = centre(&SHOULDERS.map(|joint| pose[joint])).or_else(|| centre(pose)).unwrap_or_default();
    // A comparison with NaN is false, which skips missing joints.
    let (top, bottom) = pose.iter().fold((f32::INFINITY, f32::NEG_INFINITY), |(top, bottom), &[_, y]| {
        (if y < top { y } else { top }, if y > bottom { y } else { bottom })
    });
    let height = if bottom > top { bottom - top } else { 1.0 };
    pose.map(|[x, y]| [(x - neck[0]) / height, (y - neck[1]) / height])
}

/// CNN1D's input, (frame, channel), from pixels. Motion is to the frame `step` later, and zero where there is none.
pub fn channels(clip: &Track, channels: Channels, step: usize) -> Vec<f32> {
    let poses: Vec<Pose> = poses(clip).iter().map(clamped).collect();
    let mut rows = vec![0.0; poses.len() * channels.count()];
    for (frame, (pose, row)) in poses.iter().zip(rows.chunks_exact_mut(channels.count())).enumerate() {
        match channels {
            Channels::Pixels => {
                row.copy_from_slice(pose.map(|joint| joint.map(|value| value / FRAME[0])).as_flattened())
            }
            Channels::Neck => row.copy_from_slice(from_neck(pose).as_flattened()),
            Channels::NeckMotion => {
                let (place, next) = (from_neck(pose), poses.get(frame + step).unwrap_or(pose));
                for (joint, values) in row.as_chunks_mut().0.iter_mut().enumerate() {
                    let motion = [0, 1].map(|dim| (next[joint][dim] - pose[joint][dim]) / FRAME[0]);
                    *values = [place[joint][0], place[joint][1], motion[0], motion[1]];
                }
            }
        }
        zero_missing(row);
    }
    rows
}

fn zero_missing(values: &mut [f32]) {
    values.iter_mut().for_each(|value| *value = if value.is_finite() { *value } else { 0.0 });
}

/// A graph network's input, (frame, joint, 3): pixels from the frame's centre with their score, or lifted poses as they are.
pub fn skeleton(clip: &Track) -> Vec<f32> {
    if clip.dims == 3 {
        let mut rows = clip.coords.clone();
        zero_missing(&mut rows);
        return rows;
    }
    let [right, down] = FRAME.map(|side| side / 2.0);
    let centred = |[x, y, score]: [f32; 3]| {
        if score <= LEAST_SCORE { [0.0, 0.0, score] } else { [(x - right) / right, (y - down) / down, score] }
    };
    scored(clip).flat_map(centred).collect()
}

/// PoseC3D's input for each window that starts at one of `starts`: (window, frame, joint, 3), as column, row and score
/// in the heatmap of a square around all that the window shows.
pub fn heatmap_joints(clip: &Track, starts: impl Iterator<Item = usize>, frames: usize, step: usize) -> Vec<f32> {
    let joints: Vec<[f32; 3]> = scored(clip).collect();
    let mut rows = Vec::new();
    for start in starts {
        let window = || joints.as_chunks::<JOINTS>().0.iter().skip(start).step_by(step).take(frames).flatten();
        let [(left, across), (top, down)] = crop(window);
        let place = |value: f32, origin: f32, scale: f32| if value == 0.0 { 0.0 } else { (value - origin) * scale };
        rows.extend(window().flat_map(|&[x, y, score]| [place(x, left, across), place(y, top, down), score]));
    }
    rows
}

/// For each axis, the crop's first pixel and its cells for each pixel. The precision of each step is the reference's.
fn crop<'j, I: Iterator<Item = &'j [f32; 3]>>(joints: impl Fn() -> I) -> [(f32, f32); 2] {
    const LEAST_RANGE: f32 = 10.0;
    const MARGIN: f64 = 1.25;
    let bounds = [0, 1].map(|dim| {
        let seen = joints().map(|joint| joint[dim]).filter(|&value| value != 0.0);
        seen.fold((f32::INFINITY, f32::NEG_INFINITY), |(least, most), value| (least.min(value), most.max(value)))
    });
    let ranges = bounds.map(|(least, most)| most - least);
    if ranges.iter().any(|&range| range < LEAST_RANGE) {
        return FRAME.map(|side| (0.0, SIDE as f32 / side));
    }
    let reach = MARGIN * f64::from(ranges[0].max(ranges[1])) / 2.0;
    bounds.map(|(least, most)| {
        let centre = f64::from(most + least) / 2.0;
        let (first, last) = ((centre - reach).trunc(), (centre + reach).trunc());
        (first as f32, (SIDE as f64 / (last - first)) as f32)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn upright(missing: Option<usize>) -> Track {
        let joint = |joint| if missing == Some(joint) { [f32::NAN; 2] } else { [900.0, 400.0 + 10.0 * joint as f32] };
        Track { start: 0, joints: JOINTS, dims: 2, coords: (0..JOINTS).flat_map(joint).collect(), confidence: None }
    }

    #[test]
    fn a_missing_joint_leaves_the_others_as_they_are() {
        let mut expected = channels(&upright(None), Channels::Neck, 1);
        expected[18..20].fill(0.0);
        assert_eq!(channels(&upright(Some(9)), Channels::Neck, 1), expected);
    }

    #[test]
    fn a_missing_joint_has_no_score() {
        assert_eq!(skeleton(&upright(Some(0)))[..3], [0.0; 3]);
        assert_eq!(heatmap_joints(&upright(Some(0)), 0..1, 1, 1)[..3], [0.0; 3]);
    }
}
