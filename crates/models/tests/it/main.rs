//! The networks, their preprocessing and their files, against the reference implementation's outputs.

mod checkpoints;
mod export;
mod golden;
mod model_file;
mod networks;
mod preprocessing;
