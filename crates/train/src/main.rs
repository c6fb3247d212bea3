//! Trains Fallscope's networks with burn.

fn main() {}
