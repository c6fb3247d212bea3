//! Bytes that can be read at any offset, and the path that they go by.

use std::{fmt, io, sync::Arc};

use fallscope_core::limits;

use crate::{Error, Result};

/// Bytes of a known length: a file, a buffer, or an entry of an archive.
#[allow(clippy::len_without_is_empty, reason = "implementers should need two methods, and no caller asks")]
pub trait Source: Send + Sync {
    /// The number of bytes.
    fn len(&self) -> u64;

    /// Fills `buffer` from `offset`. Callers stay within [`Source::len`].
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()>;
}

impl Source for Vec<u8> {
    fn len(&self) -> u64 {
        self.as_slice().len() as u64
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        buffer.copy_from_slice(&self[offset as usize..][..buffer.len()]);
        Ok(())
    }
}

/// A file that is opened for each read, so that a folder of thousands does not use up the process's descriptors.
#[cfg(not(target_family = "wasm"))]
struct DiskFile {
    path: std::path::PathBuf,
    length: u64,
}

#[cfg(not(target_family = "wasm"))]
impl Source for DiskFile {
    fn len(&self) -> u64 {
        self.length
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        use io::{Read, Seek};
        let mut file = std::fs::File::open(&self.path)?;
        file.seek(io::SeekFrom::Start(offset))?;
        file.read_exact(buffer)
    }
}

/// A source with its path. Clones share the source.
#[derive(Clone)]
pub struct Input {
    /// The path that messages show, with `/` between folders. An archive counts as a folder.
    pub path: String,
    /// Whether it came with a folder or an archive. Such a file is passed over if it is of no known kind.
    pub in_folder: bool,
    source: Arc<dyn Source>,
    start: u64,
    length: u64,
}

impl Input {
    /// Names a source.
    pub fn new(path: impl Into<String>, source: impl Source + 'static) -> Self {
        Self { path: path.into(), in_folder: false, start: 0, length: source.len(), source: Arc::new(source) }
    }

    /// Bytes in memory.
    pub fn from_bytes(path: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        Self::new(path, bytes.into())
    }

    /// A file on disk. A pipe is read to its end at once.
    #[cfg(not(target_family = "wasm"))]
    pub fn open(path: &std::path::Path) -> Result<Self> {
        use io::Read;
        let name = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
        let open = || -> Result<Self> {
            let metadata = std::fs::metadata(path)?;
            if metadata.is_file() {
                return Ok(Self::new(&name, DiskFile { path: path.to_owned(), length: metadata.len() }));
            }
            let mut bytes = Vec::new();
            std::fs::File::open(path)?.take(limits::TEXT_BYTES + 1).read_to_end(&mut bytes)?;
            let piped = Self::from_bytes(&name, bytes);
            piped.check_size(limits::TEXT_BYTES).map(|()| piped)
        };
        open().map_err(|error| error.in_file(&name))
    }

    /// Marks the input as one that came with a folder.
    #[must_use]
    pub fn found(self) -> Self {
        Self { in_folder: true, ..self }
    }

    /// The number of bytes.
    pub fn len(&self) -> u64 {
        self.length
    }

    /// Whether there are no bytes.
    pub fn is_empty(&self) -> bool {
        self.length == 0
    }

    /// The last part of the path.
    pub fn name(&self) -> &str {
        self.path.rsplit_once('/').map_or(&self.path, |(_, name)| name)
    }

    /// The name without its last extension.
    pub fn stem(&self) -> &str {
        self.name().rsplit_once('.').map_or(self.name(), |(stem, _)| stem)
    }

    /// The last extension, in lower case.
    pub fn extension(&self) -> String {
        self.name().rsplit_once('.').map_or_default(|(_, extension)| extension.to_lowercase())
    }

    /// The path without the name; empty if there is only a name.
    pub fn folder(&self) -> &str {
        self.path.rsplit_once('/').map_or("", |(folder, _)| folder)
    }

    /// Refuses a file of more than `limit` bytes, a whole number of GiB.
    pub fn check_size(&self, limit: u64) -> Result<()> {
        if self.length <= limit {
            return Ok(());
        }
        let error = Error::over_limit(format!("the file has {} bytes", self.length), format!("{} GiB", limit >> 30));
        Err(error.remedy("split it into smaller files").in_file(&self.path))
    }

    /// The `length` bytes from `offset` as an input of their own, if they exist.
    pub fn slice(&self, offset: u64, length: u64) -> Result<Self> {
        self.check_range(offset, length)?;
        Ok(Self { start: self.start + offset, length, ..self.clone() })
    }

    /// Fills `buffer` from `offset`.
    pub fn read_at(&self, offset: u64, buffer: &mut [u8]) -> Result<()> {
        self.check_range(offset, buffer.len() as u64)?;
        self.source.read_at(self.start + offset, buffer).map_err(|error| Error::from(error).in_file(&self.path))
    }

    /// The first `count` bytes, or as many as there are.
    pub fn head(&self, count: usize) -> Result<Vec<u8>> {
        let mut bytes = vec![0; self.length.min(count as u64) as usize];
        self.read_at(0, &mut bytes)?;
        Ok(bytes)
    }

    /// All the bytes, up to the limit for a text file.
    pub fn bytes(&self) -> Result<Vec<u8>> {
        self.check_size(limits::TEXT_BYTES)?;
        self.head(usize::MAX)
    }

    /// A reader of the bytes from the start. It is not buffered.
    pub fn reader(&self) -> impl io::Read + use<> {
        rawzip::RangeReader::new(self.clone(), 0..self.length)
    }

    fn check_range(&self, offset: u64, length: u64) -> Result<()> {
        match offset.checked_add(length) {
            Some(end) if end <= self.length => Ok(()),
            _ => Err(Error::cut_short(self.start + self.length).in_file(&self.path)),
        }
    }
}

impl rawzip::ReaderAt for Input {
    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        let count = self.length.saturating_sub(offset).min(buffer.len() as u64) as usize;
        Input::read_at(self, offset.min(self.length), &mut buffer[..count])?;
        Ok(count)
    }
}

impl fmt::Debug for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({} bytes)", self.path, self.length)
    }
}
