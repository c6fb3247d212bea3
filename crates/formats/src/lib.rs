//! Readers and writers of pose, label and checkpoint files.

pub mod archive;
mod array;
mod dtype;
mod error;
mod input;
pub mod joint_list;
pub mod keypoints;
pub mod labels;
pub mod map;
pub mod npy;
pub mod pickle;
pub mod poses;
pub mod table;
pub mod torch;

pub use array::{Array, shape_text};
pub use dtype::{Dtype, Element, Kind};
pub use error::{Error, Result, Warning};
pub use input::{Input, Source};
