//! The arithmetic behind the views. It needs no browser, so its tests run natively.

pub mod camera;
pub mod curve;
pub mod damage;
pub mod edit;
pub mod runs;
pub mod summary;
pub mod take;
pub mod viewport;

/// A timeline from one character a frame: a digit is a class, anything else is unlabelled.
#[cfg(test)]
fn timeline(text: &str) -> fallscope_core::Timeline {
    text.chars().map(|c| c.to_digit(10).map(|id| fallscope_core::ClassId(id as u16))).collect()
}
