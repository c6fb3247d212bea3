//! Label pose files frame by frame, and score the labels.

fn main() {}
