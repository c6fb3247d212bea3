//! The largest inputs that Fallscope takes. Anything beyond is refused before memory is spent on it.

/// Bytes in a pickle, an `.npy` file or an archive.
pub const BINARY_BYTES: u64 = 16 << 30;
/// Bytes in a text file.
pub const TEXT_BYTES: u64 = 1 << 30;
/// Frames in a recording.
pub const FRAMES: usize = 10_000_000;
/// People in a frame.
pub const PEOPLE: usize = 64;
/// Classes in a label set.
pub const CLASSES: usize = 1_000;
/// Depth of nested containers in a file.
pub const NESTING: usize = 128;
