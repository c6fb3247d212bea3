//! What each kind of network is given of the main person at one frame, by the preprocessing that feeds it, for showing.

use fallscope_core::{FrameRate, Recording, Track};
use fallscope_graph::{Op, Tensor, evaluate};
use serde::{Deserialize, Serialize};

use crate::{
    Architecture, Card, Error, Footage, PoseInput, Rules, features,
    networks::{JOINTS, WINDOW, adjacency, cnn1d::Channels, posec3d::SIDE},
    tcn,
};

/// A way of presenting poses to a network.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Sight {
    /// The TCN's [`joints`].
    Joints,
    /// CNN1D's [`table`].
    Table(Channels),
    /// The graph networks' [`nodes`].
    Graph,
    /// PoseC3D's [`heatmap`].
    Heatmaps,
    /// A window of the [activity map](crate::activity_map).
    Map,
}

impl Card {
    /// How the poses are presented to it, if it reads any.
    pub fn sight(&self) -> Option<Sight> {
        self.architecture.pose_input().map(|input| match input {
            PoseInput::Map(_) => Sight::Map,
            PoseInput::Steps => Sight::Joints,
            PoseInput::Channels(channels) => Sight::Table(channels),
            PoseInput::Skeleton(_) => Sight::Graph,
            PoseInput::Heatmaps => Sight::Heatmaps,
        })
    }

    /// The seconds that it reads before the frame that it labels, and after.
    pub fn reach(&self) -> [f64; 2] {
        let after = match &self.architecture {
            Architecture::Tcn(network) => network.look_ahead(),
            _ => self.span() / 2,
        };
        [self.span() - after, after].map(|frames| self.fps.seconds(frames))
    }
}

/// For each of the [`tcn::JOINTS`] that is seen, x and y from the trunk's centre and their velocities. The body's size
/// is averaged from the start of `recording`.
pub fn joints(recording: &Recording, frame: usize) -> Result<Vec<Option<[f32; 4]>>, Error> {
    let (track, pace) = (tcn::track(&recording.poses, 0)?, recording.rate().get().max(1.0) / tcn::RATE.get());
    let view = |frame: usize| tcn::views(&track, recording.poses.space, frame)[0];
    let (mut features, mut row) = (tcn::Features::default(), [0.0; tcn::CHANNELS]);
    for steps_back in (0..=(frame as f64 / pace) as usize).rev() {
        let time = (frame as f64 - steps_back as f64 * pace).max(0.0);
        row = features.next(&tcn::between(&view(time as usize), &view(time as usize + 1), time.fract() as f32));
    }
    let joints = row.as_chunks().0.iter().take(tcn::JOINTS.len());
    Ok(joints.map(|&[x, y, right, down, seen]| (seen > 0.0).then_some([x, y, right, down])).collect())
}

/// The benchmark's window around a frame.
fn window(recording: &Recording, frame: usize) -> Result<Track, Error> {
    let footage = Footage::in_pixels(recording, 0, FrameRate::SAFER, Rules::Ours)?;
    let first = (frame as f64 / footage.pace()).round() as isize - WINDOW as isize / 2;
    Ok(footage.clip(first..first + WINDOW as isize))
}

/// The window as (frame, joint, value).
pub fn table(recording: &Recording, frame: usize, channels: Channels) -> Result<Vec<f32>, Error> {
    Ok(features::channels(&window(recording, frame)?, channels, 1))
}

/// For each frame of the window, each joint's x, y and score.
pub fn nodes(recording: &Recording, frame: usize) -> Result<Vec<[[f32; 3]; JOINTS]>, Error> {
    Ok(features::skeleton(&window(recording, frame)?).as_chunks().0.as_chunks().0.to_vec())
}

/// The pairs of [`nodes`] that ST-GCN++ starts out mixing.
pub fn edges() -> Vec<[usize; 2]> {
    let links = adjacency::spatial();
    let pairs = (0..JOINTS * JOINTS).map(|pair| [pair / JOINTS, pair % JOINTS]);
    pairs.filter(|&[parent, child]| links.at([1, parent, child]) > 0.0).collect()
}

/// One frame of PoseC3D's input.
#[derive(Clone, Debug, PartialEq)]
pub struct Heatmap {
    /// The greatest of the joints' maps, as ([`SIDE`], [`SIDE`]).
    pub cells: Vec<f32>,
    /// The column, row and score of each joint in each frame of the window.
    pub peaks: Vec<[f32; 3]>,
}

/// The middle frame of the window's heatmaps.
pub fn heatmap(recording: &Recording, frame: usize) -> Result<Heatmap, Error> {
    let peaks = features::heatmap_joints(&window(recording, frame)?, 0..1, WINDOW, 1);
    let middle = Tensor::new([1, JOINTS, 3], peaks[WINDOW / 2 * JOINTS * 3..][..JOINTS * 3].to_vec());
    let maps = evaluate::op(&Op::Heatmaps { side: SIDE, flipped: false }, &[&middle], &[1, SIDE, SIDE, JOINTS]);
    let cells = maps.data.as_chunks::<JOINTS>().0.iter().map(|cell| cell.iter().copied().fold(0.0, f32::max)).collect();
    Ok(Heatmap { cells, peaks: peaks.as_chunks().0.to_vec() })
}

#[cfg(test)]
mod tests {
    use fallscope_core::{ImageSize, Layout, Poses, Space};
    use fallscope_testkit::assert_close;

    use super::*;
    use crate::Windows;

    fn walker(fps: FrameRate) -> Recording {
        let joint = |at: usize| [300 + at % 17 % 2 * 90 + at / 17 * 5, 100 + at % 17 * 40 + at % 7].map(|x| x as f32);
        let coords = (0..100 * JOINTS).flat_map(joint).collect();
        let tracks = vec![Track { start: 0, joints: JOINTS, dims: 2, coords, confidence: None }];
        let poses = Poses { layout: Some(Layout::Coco17), space: Space::Pixels(Some(ImageSize::SAFER)), tracks };
        Recording { name: "walker".into(), frames: 100, fps: Some(fps), subject: None, poses, lifted: None }
    }

    #[test]
    fn the_joints_are_the_rows_that_the_tcn_is_run_on() {
        let recording = walker(tcn::RATE);
        let rows = tcn::rows(&recording.poses.tracks[0]);
        for (joint, shown) in joints(&recording, 60).unwrap().into_iter().enumerate() {
            assert_close(&shown.unwrap(), &rows[60 * tcn::CHANNELS + 5 * joint..][..4], 1e-6, "joint");
        }
    }

    #[test]
    fn the_table_is_the_window_that_cnn1d_is_run_on() {
        let model = crate::Model::from_bytes(crate::bundled::find("cnn1d").unwrap().bytes).unwrap();
        let (card, recording) = (model.card(), walker(FrameRate::ASSUMED));
        let Some(Sight::Table(channels)) = card.sight() else { panic!("CNN1D reads a table") };
        let footage = Footage::in_pixels(&recording, 0, card.fps, Rules::Ours).unwrap();
        // Frame 60 at 30 a second is frame 50 at 25.
        let fed = card.pose_series(&footage, Windows { first: 50 - 24, count: 1, hop: 1 }).unwrap();
        assert_eq!(table(&recording, 60, channels).unwrap(), fed.rows);
    }

    #[test]
    fn the_graph_is_a_tree_and_each_joint_warms_its_own_cell() {
        assert_eq!(edges().len(), JOINTS - 1);
        let Heatmap { cells, peaks } = heatmap(&walker(FrameRate::SAFER), 50).unwrap();
        for [column, row, _] in &peaks[24 * JOINTS..25 * JOINTS] {
            assert!(cells[row.round() as usize * SIDE + column.round() as usize] > 0.49);
        }
        assert_eq!(cells[0], 0.0);
    }
}
