//! Lifts a track to 3D clip by clip: what goes into MotionAGFormer, and what is made of its output.

use fallscope_core::{JointMap, Layout, Track};

use crate::{Rules, framing::FRAME, networks::JOINTS};

type Pose = [[f32; 3]; JOINTS];

/// A clip whose mean score is below this is not lifted.
const LEAST_MEAN_SCORE: f32 = 0.1;

/// A track on its way to 3D.
pub struct Lifting {
    /// Human3.6M joints as x, y and score, in the lifter's units.
    flat: Vec<Pose>,
    seen: Vec<bool>,
    lifted: Vec<Pose>,
    start: usize,
    clip_frames: usize,
    rules: Rules,
}

fn mirrored(pose: &Pose, partners: &[usize]) -> Pose {
    std::array::from_fn(|joint| {
        let [x, y, z] = pose[partners[joint]];
        [-x, y, z]
    })
}

impl Lifting {
    /// Starts on COCO joints in the benchmark's frame, for a lifter that takes `clip_frames` at once.
    pub fn new(track: &Track, clip_frames: usize, rules: Rules) -> Self {
        let mut joints = JointMap::new(Layout::Coco17, Layout::H36m17.joints()).apply(track);
        if rules == Rules::Benchmark {
            // The benchmark leaves the scores in COCO's order.
            joints.confidence.clone_from(&track.confidence);
        }
        let units = |[x, y]: [f32; 2]| [x / FRAME[0] * 2.0 - 1.0, y / FRAME[0] * 2.0 - FRAME[1] / FRAME[0]];
        let points = joints.coords.as_chunks::<2>().0;
        // A missing joint stays where it was last seen, or is first seen. The benchmark puts it at the origin.
        let mut held: [[f32; 2]; JOINTS] = std::array::from_fn(|joint| {
            let first = points.iter().skip(joint).step_by(JOINTS).find(|point| !point[0].is_nan());
            first.copied().unwrap_or(FRAME.map(|side| side / 2.0))
        });
        let lifter_joint = |(index, &point): (usize, &[f32; 2])| {
            let score = joints.confidence.as_ref().map_or(1.0, |scores| scores[index]);
            let (point, score) = match rules {
                Rules::Benchmark => (if point[0].is_nan() { [0.0; 2] } else { point }, score),
                Rules::Ours if point[0].is_nan() => (held[index % JOINTS], 0.0),
                Rules::Ours => (point, if score.is_finite() { score } else { 0.0 }),
            };
            held[index % JOINTS] = point;
            let [x, y] = units(point);
            [x, y, score]
        };
        let flat: Vec<[f32; 3]> = points.iter().enumerate().map(lifter_joint).collect();
        let seen: Vec<bool> = track.span().range().map(|frame| track.is_seen(frame)).collect();
        let lifted = vec![[[f32::NAN; 3]; JOINTS]; seen.len()];
        Self { flat: flat.as_chunks().0.to_vec(), seen, lifted, start: track.start, clip_frames, rules }
    }

    /// The number of clips.
    pub fn clips(&self) -> usize {
        self.flat.len().div_ceil(self.clip_frames)
    }

    /// The frames that a clip gives the poses of.
    fn own_frames(&self, clip: usize) -> std::ops::Range<usize> {
        clip * self.clip_frames..self.flat.len().min((clip + 1) * self.clip_frames)
    }

    /// The frame at each position of a clip. A short last clip reaches back into the one before, and a track shorter than
    /// a clip holds its last frame; the benchmark stretches either instead.
    fn frames(&self, clip: usize) -> Vec<usize> {
        let (own, last) = (self.own_frames(clip), self.clip_frames - 1);
        let frame = |position: usize| match self.rules {
            Rules::Benchmark => {
                own.start + ((position * (own.len() - 1)) as f64 / last as f64).round_ties_even() as usize
            }
            Rules::Ours => (own.end.saturating_sub(self.clip_frames) + position).min(own.end - 1),
        };
        (0..=last).map(frame).collect()
    }

    /// A clip and its mirror image, as (2, frame, joint, 3). `None` if it cannot be lifted; its poses then stay missing.
    pub fn input(&self, clip: usize) -> Option<Vec<f32>> {
        let frames = self.frames(clip);
        let counted = frames.iter().filter(|&&frame| self.rules == Rules::Benchmark || self.seen[frame]);
        let scores: Vec<f32> = counted.flat_map(|&frame| self.flat[frame].map(|joint| joint[2])).collect();
        // A NaN score, which only the benchmark's rules leave in, spoils the clip there too.
        let usable = scores.iter().sum::<f32>() / scores.len() as f32 >= LEAST_MEAN_SCORE;
        let partners = Layout::H36m17.mirror();
        let plain = || frames.iter().map(|&frame| self.flat[frame]);
        let both = plain().chain(plain().map(|pose| mirrored(&pose, &partners)));
        (usable && frames.iter().any(|&frame| self.seen[frame])).then(|| both.flatten().flatten().collect())
    }

    /// Takes the lifter's output for [`Self::input`].
    pub fn store(&mut self, clip: usize, output: &[f32]) {
        let (plain, mirror) = output.as_chunks::<3>().0.as_chunks::<JOINTS>().0.split_at(self.clip_frames);
        let partners = Layout::H36m17.mirror();
        // The benchmark does not undo its stretch, so its last clip is in slow motion.
        let first = self.frames(clip)[0];
        for frame in self.own_frames(clip).filter(|&frame| self.rules == Rules::Benchmark || self.seen[frame]) {
            let (a, b) = (plain[frame - first], mirrored(&mirror[frame - first], &partners));
            let mut pose: Pose =
                std::array::from_fn(|joint| [0, 1, 2].map(|dim| (a[joint][dim] + b[joint][dim]) / 2.0));
            pose[0] = [0.0; 3];
            self.lifted[frame] = pose;
        }
    }

    /// The lifted track: Human3.6M joints in the lifter's units.
    pub fn finish(self) -> Track {
        let coords = self.lifted.into_flattened().into_flattened();
        Track { start: self.start, joints: JOINTS, dims: 3, coords, confidence: None }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Lifts with a network that returns its input, and gives each frame's nose height in pixels.
    fn heights(frames: usize, rules: Rules) -> Vec<f32> {
        let coords = (0..frames).flat_map(|frame| [[500.0, 100.0 + frame as f32]; JOINTS]).flatten().collect();
        let mut lifting =
            Lifting::new(&Track { start: 0, joints: JOINTS, dims: 2, coords, confidence: None }, 5, rules);
        for clip in 0..lifting.clips() {
            lifting.store(clip, &lifting.input(clip).unwrap());
        }
        lifting.finish().coords.chunks(JOINTS * 3).map(|pose| (pose[9 * 3 + 1] * 960.0 + 440.0).round()).collect()
    }

    #[test]
    fn every_frame_gets_its_own_pose() {
        assert_eq!(heights(8, Rules::Ours), [0., 1., 2., 3., 4., 5., 6., 7.]);
        assert_eq!(heights(3, Rules::Ours), [0., 1., 2.]);
    }

    #[test]
    fn the_benchmarks_last_clip_is_in_slow_motion() {
        assert_eq!(heights(8, Rules::Benchmark), [0., 1., 2., 3., 4., 5., 5., 6.]);
    }
}
