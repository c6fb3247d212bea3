//! Zip archives and gzip files. Their contents are inputs that are unpacked only as they are read.

mod gzip;
mod inflate;
mod zip;

pub use gzip::{Gunzip, is_gzip};
pub use zip::{Entry, ZipWriter, entries, is_zip};
