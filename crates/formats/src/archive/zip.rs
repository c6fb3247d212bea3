//! Zip archives, ZIP64 included.

use std::io::{self, Write};

use fallscope_core::limits;
use rawzip::{CompressionMethod, ZipArchiveWriter, ZipLocator};

use super::inflate::{Ending, Inflated, Stream};
use crate::{Error, Input, Result};

/// Deflate's best ratio (RFC 1951: 258 bytes from two bits).
const BEST_RATIO: u64 = 1032;

/// Whether a file that begins with `head` is a zip archive.
pub fn is_zip(head: &[u8]) -> bool {
    head.starts_with(b"PK\x03\x04") || head.starts_with(b"PK\x05\x06")
}

/// A file in an archive.
#[derive(Debug)]
pub struct Entry {
    /// Its path within the archive.
    pub name: String,
    /// Its contents, or why they cannot be read.
    pub input: Result<Input>,
}

fn damaged(error: rawzip::Error) -> Error {
    Error::new(format!("the zip archive is cut short or damaged ({error})")).remedy("copy or download it again")
}

/// The files of an archive, in its own order.
pub fn entries(input: &Input) -> Result<Vec<Entry>> {
    input.check_size(limits::BINARY_BYTES)?;
    list(input).map_err(|error| error.in_file(&input.path))
}

fn list(input: &Input) -> Result<Vec<Entry>> {
    let mut buffer = vec![0; rawzip::RECOMMENDED_BUFFER_SIZE];
    let located = ZipLocator::new().locate_in_reader(input, &mut buffer, input.len());
    let archive = located.map_err(|(_, error)| damaged(error))?;
    let (mut entries, mut packed_bytes) = (Vec::new(), 0);
    let mut records = archive.entries(&mut buffer);
    while let Some(record) = records.next_entry().map_err(damaged)? {
        let name = String::from_utf8_lossy(record.file_path().as_ref()).replace('\\', "/");
        if name.ends_with('/') {
            continue;
        }
        let (start, end) = archive.get_entry(record.wayfinder()).map_err(damaged)?.compressed_data_range();
        let (path, length) = (format!("{}/{name}", input.path), record.uncompressed_size_hint());
        let mut packed = input.slice(start, end.saturating_sub(start))?;
        packed.path.clone_from(&path);
        packed_bytes += packed.len();
        if packed_bytes > input.len() {
            return Err(Error::new("the zip archive's files overlap").remedy("make the archive again"));
        }
        let contents = match record.compression_method() {
            _ if record.flags().is_encrypted() => Err(Error::new("the file is encrypted").remedy("unzip it first")),
            CompressionMethod::STORE => Ok(packed),
            CompressionMethod::DEFLATE if length / BEST_RATIO > packed.len() => {
                Err(Error::new(format!("{} packed bytes cannot hold the {length} declared", packed.len())))
            }
            CompressionMethod::DEFLATE => {
                let stream = Stream::new(packed, Ending::Known { crc: record.crc32(), length }, input.len());
                Ok(Input::new(&path, Inflated::new(stream, length)))
            }
            method => Err(Error::new(format!("compression method {method} is not supported")).remedy("unzip it first")),
        };
        let input = contents.map_err(|error| error.in_file(&path)).map(Input::found);
        entries.push(Entry { name, input });
    }
    Ok(entries)
}

/// Writes an archive of uncompressed files.
pub struct ZipWriter<W>(ZipArchiveWriter<W>);

impl<W: Write> ZipWriter<W> {
    /// An empty archive.
    pub fn new(out: W) -> Self {
        Self(ZipArchiveWriter::new(out))
    }

    /// Adds a file.
    pub fn add(&mut self, name: &str, bytes: &[u8]) -> io::Result<()> {
        let (mut entry, config) = self.0.new_file(name).start().map_err(io::Error::other)?;
        let mut writer = config.wrap(&mut entry);
        writer.write_all(bytes)?;
        let (_, descriptor) = writer.finish().map_err(io::Error::other)?;
        entry.finish(descriptor).map(drop).map_err(io::Error::other)
    }

    /// Writes the directory.
    pub fn finish(self) -> io::Result<W> {
        self.0.finish().map_err(io::Error::other)
    }
}
