//! The Fallscope page.

fn main() {}
