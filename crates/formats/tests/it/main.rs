//! Files that other programs wrote, read through the public API.

mod arrays;
mod checkpoints;
mod labels;
