//! Each architecture, its preprocessing, checkpoint import and the bundled weights.
