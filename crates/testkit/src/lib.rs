//! What the tests of several crates share.

mod golden;

use std::{
    io::Write,
    path::{Path, PathBuf},
};

pub use golden::golden_weights;

fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// A committed file or folder under `tests/fixtures`.
pub fn fixture(path: &str) -> PathBuf {
    repository().join("tests/fixtures").join(path)
}

/// A file or folder of the reference data, which is not committed: in `FALLSCOPE_DATA`, else in `../shared`.
/// Where it is absent, this reports the calling test as skipped.
pub fn reference_data(path: &str) -> Option<PathBuf> {
    let root = std::env::var_os("FALLSCOPE_DATA").map_or_else(|| repository().join("../shared"), PathBuf::from);
    let found = Some(root.join(path)).filter(|path| path.exists());
    if found.is_none() {
        skip(&format!("{path}; set FALLSCOPE_DATA"));
    }
    found
}

/// Reports the calling test as skipped for want of something.
pub fn skip(needs: &str) {
    let thread = std::thread::current();
    // Written past the test harness, which would hide `eprintln!` for a test that passes.
    writeln!(std::io::stderr(), "skipped {}: needs {needs}", thread.name().unwrap_or("a test")).ok();
}

/// Fails unless the two have one length and differ by at most `tolerance` everywhere. NaN matches only NaN.
#[track_caller]
pub fn assert_close(actual: &[f32], expected: &[f32], tolerance: f32, what: &str) {
    assert_eq!(actual.len(), expected.len(), "{what}: lengths differ");
    for (index, (a, e)) in actual.iter().zip(expected).enumerate() {
        let close = a == e || (a - e).abs() <= tolerance || (a.is_nan() && e.is_nan());
        assert!(close, "{what}: element {index} is {a}, expected {e} within {tolerance}");
    }
}
