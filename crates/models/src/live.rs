//! The live loop behind the SAFER paper's ImViA table: poses are smoothed in blocks and queued for the classifier.

use fallscope_core::{ClassId, Probabilities, Track};

use crate::framing::FRAME;

/// Frames that are smoothed together.
const BLOCK: usize = 10;
/// A person takes part in a block if seen in this many of its frames.
const LEAST_SEEN: usize = 3;
/// A frame joins the queue once this many frames, counted from it, have been read.
pub const DELAY: usize = BLOCK + 1;
/// Frames read when the loop writes its first row.
pub const FIRST_ROW: usize = 49;
/// A fall of lower probability gives way to the second class.
const LEAST_FALL: f32 = 0.3;

/// All that ever joins a person's queue.
#[derive(Clone, Debug, PartialEq)]
pub struct Queue {
    /// The smoothed poses in order, with nothing between them where the person was away.
    pub track: Track,
    /// The recording's frame for each.
    pub frames: Vec<usize>,
}

/// The queue of a person, given as pixels of the benchmark's frame, in a recording of `frames`.
pub fn queue(track: &Track, frames: usize) -> Queue {
    let (mut coords, mut scores, mut sources) = (Vec::new(), Vec::new(), Vec::new());
    let queued = (frames + 1).saturating_sub(DELAY);
    for first in (0..queued).step_by(BLOCK) {
        if (first..first + BLOCK).filter(|&frame| track.is_seen(frame)).count() < LEAST_SEEN {
            continue;
        }
        let block = smoothed_block(track, first);
        for frame in first..queued.min(first + BLOCK) {
            for joint in &block {
                let [x, y, score] = [0, 1, 2].map(|part| joint[part][frame - first] as f32);
                let inside = [x.clamp(0.0, FRAME[0] - 1.0), y.clamp(0.0, FRAME[1] - 1.0)];
                coords.extend(if x == 0.0 && y == 0.0 { [f32::NAN; 2] } else { inside });
                scores.push(if score.is_nan() { 0.0 } else { score.clamp(0.0, 1.0) });
            }
            sources.push(frame);
        }
    }
    let track = Track { start: 0, joints: track.joints, dims: 2, coords, confidence: Some(scores) };
    Queue { track, frames: sources }
}

/// For each joint, its x, y and score over the block that starts at frame `first`, with gaps filled and then smoothed.
pub fn smoothed_block(track: &Track, first: usize) -> Vec<[[f64; BLOCK]; 3]> {
    let value = |frame: usize, joint: usize, part: usize| match (track.pose(frame), &track.confidence) {
        (Some(pose), _) if pose[2 * joint].is_nan() => 0.0,
        (Some(pose), _) if part < 2 => pose[2 * joint + part],
        (Some(_), Some(scores)) => scores[(frame - track.start) * track.joints + joint],
        (Some(_), None) => 1.0,
        (None, _) => 0.0,
    };
    let series = |joint, part| std::array::from_fn(|offset| f64::from(value(first + offset, joint, part)));
    (0..track.joints).map(|joint| [0, 1, 2].map(|part| low_pass(filled(series(joint, part))))).collect()
}

/// Zeros are gaps: filled in a straight line, and held at the ends.
fn filled(series: [f64; BLOCK]) -> [f64; BLOCK] {
    std::array::from_fn(|at| {
        let known = |&position: &usize| series[position] != 0.0;
        match ((0..=at).rev().find(known), (at..BLOCK).find(known)) {
            (Some(a), Some(b)) if a < b => series[a] + (series[b] - series[a]) * (at - a) as f64 / (b - a) as f64,
            (Some(only), _) | (_, Some(only)) => series[only],
            (None, None) => 0.0,
        }
    })
}

/// A second-order Butterworth low-pass at 3/8.5 of Nyquist, forwards and backwards over a point-mirrored extension.
fn low_pass(series: [f64; BLOCK]) -> [f64; BLOCK] {
    const B: [f64; 3] = [0.169_709_056_600_837_27, 0.339_418_113_201_674_53, 0.169_709_056_600_837_27];
    const A: [f64; 2] = [-0.545_921_491_324_747_1, 0.224_757_717_728_096_36];
    /// The state that a constant input of 1 leaves.
    const STEADY: [f64; 2] = [0.830_290_943_399_162_4, -0.055_048_661_127_259_03];
    const LAST: usize = BLOCK - 1;
    let mut extended: [f64; BLOCK + 2 * LAST] = std::array::from_fn(|at| match at {
        _ if at < LAST => 2.0 * series[0] - series[LAST - at],
        _ if at <= 2 * LAST => series[at - LAST],
        _ => 2.0 * series[LAST] - series[3 * LAST - at],
    });
    for _ in 0..2 {
        let mut state = STEADY.map(|steady| steady * extended[0]);
        for value in &mut extended {
            let (input, output) = (*value, B[0] * *value + state[0]);
            state = [B[1] * input - A[0] * output + state[1], B[2] * input - A[1] * output];
            *value = output;
        }
        extended.reverse();
    }
    std::array::from_fn(|at| extended[LAST + at])
}

/// Whether the loop calls a window with these probabilities a fall.
pub fn says_fall(probabilities: &[f32], fall: ClassId) -> bool {
    Probabilities::best(probabilities) == Some(fall) && probabilities[fall.index()] >= LEAST_FALL
}
