//! The scorer against reference outputs, naive definitions and the rules of alignment.

mod classes;
mod comparison;
mod golden;
mod lengths;
mod mixtures;
mod naive;
mod properties;
mod recordings;
mod spans;
mod support;
