//! Windows as an exported network takes them, which other runtimes need to be compared with ours.

use fallscope_graph::{Op, Tensor, evaluate};

use crate::{
    Card, Footage, Form, PoseInput, Windows,
    networks::{JOINTS, posec3d::SIDE},
};

impl Card {
    /// The poses of the window that starts at this frame, in the [`Form::Reference`]. `None` if the network reads none.
    pub fn reference_window(&self, footage: &Footage, first: isize) -> Option<Tensor> {
        let (series, frames) =
            (self.pose_series(footage, Windows { first, count: 1, hop: 1 })?, self.architecture.frames());
        let width = series.rows.len() / if series.step == 1 { frames } else { self.span() };
        let mut rows: Vec<f32> = series.rows.chunks(width).step_by(series.step).flatten().copied().collect();
        Some(match self.architecture.pose_input()? {
            PoseInput::Steps => Tensor::new([frames, width], rows),
            PoseInput::Channels(_) => Tensor::new([frames, width], rows).permuted(&[1, 0]),
            PoseInput::Map(_) => Tensor::new([frames, width, 1], rows).permuted(&[2, 1, 0]),
            PoseInput::Skeleton(_) => {
                // Any further person is empty.
                let graph = self.graph(Form::Reference);
                let shape = graph.nodes[graph.inputs[0].1].shape.clone();
                rows.resize(shape.iter().product(), 0.0);
                Tensor::new(shape, rows)
            }
            PoseInput::Heatmaps => {
                let (joints, draw) =
                    (Tensor::new([frames, JOINTS, 3], rows), Op::Heatmaps { side: SIDE, flipped: false });
                evaluate::op(&draw, &[&joints], &[frames, SIDE, SIDE, JOINTS]).permuted(&[3, 0, 1, 2])
            }
        })
    }
}
