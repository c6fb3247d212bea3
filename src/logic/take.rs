//! Poses that were found at any times, as a recording with even frames.

use fallscope_core::{FrameRate, ImageSize, Layout, Poses, Recording, Space, Track};

/// What the estimator finds.
pub const LAYOUT: Layout = Layout::Mediapipe33;
const JOINTS: usize = LAYOUT.joints().len();
/// Nothing is known of the person between pictures that are more seconds apart.
const LONGEST_STEP: f64 = 1.0;

/// Each joint's x and y in shares of the picture, and its visibility. Empty where nobody was found.
pub type Landmarks = Vec<[f32; 3]>;

/// A recording in the making.
pub struct Take {
    name: String,
    fps: FrameRate,
    size: ImageSize,
    track: Track,
    latest: Option<(f64, Landmarks)>,
}

impl Take {
    /// An empty one, of pictures of this size.
    pub fn new(name: String, fps: FrameRate, size: ImageSize) -> Self {
        let track = Track { start: 0, joints: JOINTS, dims: 2, coords: Vec::new(), confidence: Some(Vec::new()) };
        Self { name, fps, size, track, latest: None }
    }

    /// Takes what was found so many seconds after the start, and gives the frames that this completes. Between two
    /// pictures a joint moves in a straight line; if one of them shows nobody, the nearer one holds.
    pub fn add(&mut self, time: f64, landmarks: Landmarks) -> Poses {
        let start = self.track.span().end;
        let (mut coords, mut confidence) = (Vec::new(), Vec::new());
        let (before, earlier) = self.latest.take().unwrap_or((f64::MIN, Vec::new()));
        for at in (start..).map(|frame| self.fps.seconds(frame)).take_while(|&at| at <= time + 1e-6) {
            let share = ((at - before) / (time - before)) as f32;
            for joint in 0..JOINTS {
                let found = match (earlier.get(joint), landmarks.get(joint)) {
                    (_, later) if time - at < 1e-6 => later.copied(),
                    _ if time - before > LONGEST_STEP => None,
                    (Some(a), Some(b)) => Some([0, 1, 2].map(|part| a[part] + (b[part] - a[part]) * share)),
                    (a, b) => if share < 0.5 { a } else { b }.copied(),
                };
                let [x, y, visibility] = found.unwrap_or([f32::NAN, f32::NAN, 0.0]);
                coords.extend([x * self.size.width as f32, y * self.size.height as f32]);
                confidence.push(visibility);
            }
        }
        self.latest = Some((time, landmarks));
        self.track.coords.extend(&coords);
        self.track.confidence.get_or_insert_default().extend(&confidence);
        poses(self.size, Track { start, joints: JOINTS, dims: 2, coords, confidence: Some(confidence) })
    }

    /// Whether anybody was found in a frame.
    pub fn is_seen(&self, frame: usize) -> bool {
        self.track.is_seen(frame)
    }

    /// All of it.
    pub fn finish(self) -> Recording {
        let Self { name, fps, size, track, .. } = self;
        Recording {
            name,
            frames: track.span().end,
            fps: Some(fps),
            subject: None,
            poses: poses(size, track),
            lifted: None,
        }
    }
}

fn poses(size: ImageSize, track: Track) -> Poses {
    Poses { layout: Some(LAYOUT), space: Space::Pixels(Some(size)), tracks: vec![track] }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The first joint's column in each frame, at 10 frames a second in a picture 100 wide.
    fn columns(pictures: &[(f64, Option<f32>)]) -> Vec<Option<i32>> {
        let mut take = Take::new("take".into(), FrameRate::new(10.0).unwrap(), ImageSize { width: 100, height: 50 });
        for &(time, x) in pictures {
            take.add(time, x.map_or_default(|x| vec![[x, 0.5, 1.0]; JOINTS]));
        }
        take.finish().poses.tracks[0].poses().map(|pose| (!pose[0].is_nan()).then(|| pose[0].round() as i32)).collect()
    }

    #[test]
    fn a_video_keeps_its_own_frames() {
        let pictures = [(0.0, Some(0.1)), (0.1, None), (0.2, Some(0.7)), (0.3, Some(0.2))];
        assert_eq!(columns(&pictures), [Some(10), None, Some(70), Some(20)]);
    }

    #[test]
    fn a_slow_camera_keeps_its_timing() {
        let pictures = [(0.0, Some(0.0)), (0.25, Some(0.5)), (0.62, None)];
        assert_eq!(columns(&pictures), [Some(0), Some(20), Some(40), Some(50), Some(50), None, None]);
    }

    #[test]
    fn no_motion_is_made_up_across_a_long_pause() {
        let found = columns(&[(0.0, Some(0.1)), (2.0, Some(0.9))]);
        assert_eq!(found, [vec![Some(10)], vec![None; 19], vec![Some(90)]].concat());
    }
}
