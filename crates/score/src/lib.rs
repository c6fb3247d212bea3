//! Alignment, metrics and protocols for frame-level predictions.
