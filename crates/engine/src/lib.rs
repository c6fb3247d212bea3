//! Runs a graph fast: WGSL kernels on wgpu, SIMD on the CPU.
//!
//! A graph becomes a `network` (constants folded, layers fused), then a `plan` (steps of four kernels over strided
//! memory, with work shared between windows), which the `cpu` or the `gpu` runs on one pass of windows at a time.

// The browser's GPU handles are neither `Send` nor `Sync`; natively the same types are both.
#![cfg_attr(target_arch = "wasm32", allow(clippy::arc_with_non_send_sync))]

mod backend;
mod cpu;
mod engine;
mod error;
mod feed;
mod gpu;
mod known_answer;
mod network;
mod plan;
mod program;
mod run;

pub use backend::{Backend, Choice};
pub use cpu::helpers;
pub use engine::{Engine, Options};
pub use error::Error;
pub use feed::Feed;
pub use program::Program;
pub use run::Run;

/// What the engine's locks guard is whole at every moment, so a panic elsewhere does not spoil it.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
