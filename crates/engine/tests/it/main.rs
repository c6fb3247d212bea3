//! The engine against the plain evaluator, on every backend.

mod backends;
mod harness;
mod helpers;
mod operations;
mod rewrites;
mod runs;
