//! One file for each family of networks. Axis letters: t frames, v joints, c channels.

pub mod adjacency;
pub(crate) mod attention;
pub mod cnn1d;
pub mod fusion;
pub mod gcn;
pub mod motionagformer;
pub mod msg3d;
pub mod posec3d;
pub mod rgb;
pub mod skeleton;

/// Joints in the layouts that the benchmark's networks read.
pub const JOINTS: usize = 17;
/// Frames that the benchmark's classifiers see at once.
pub const WINDOW: usize = 48;

/// Which inputs a graph takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// Windows cut from features along a recording, as the engine and the trainer run it.
    Sliding,
    /// Each window as the authors' PyTorch module takes it, for export.
    Reference,
}
