//! Gzip files (RFC 1952).

use fallscope_core::limits;

use super::inflate::{Ending, Inflated, Stream};
use crate::{Error, Input, Result};

/// Whether a file that begins with `head` is gzipped.
pub fn is_gzip(head: &[u8]) -> bool {
    head.starts_with(&[0x1f, 0x8b, 8])
}

/// Measures a gzip file a block at a time. It states its length only modulo 4 GiB, and only for its last member.
pub struct Gunzip {
    input: Input,
    stream: Option<Stream>,
    position: u64,
}

impl Gunzip {
    /// Starts at the first member.
    pub fn new(input: &Input) -> Result<Self> {
        input.check_size(limits::BINARY_BYTES)?;
        let stream = Stream::new(input.clone(), Ending::Gzip, input.len());
        Ok(Self { input: input.clone(), stream: Some(stream), position: 0 })
    }

    /// The number of packed bytes passed so far.
    pub fn position(&self) -> u64 {
        self.position
    }

    /// Goes on for a block. At the end, gives the contents, named without `.gz`.
    pub fn advance(&mut self) -> Result<Option<Input>> {
        let mut stream = self.stream.take().expect("`advance` is not called after an error or the end");
        let (consumed, length, ended) = stream.advance().map_err(|error| error.in_file(&self.input.path))?;
        self.position = consumed;
        if length > limits::BINARY_BYTES {
            return Err(Error::new("the file unpacks to more than the limit of 16 GiB").in_file(&self.input.path));
        }
        if !ended {
            self.stream = Some(stream);
            return Ok(None);
        }
        let path = &self.input.path;
        let path = if self.input.extension() == "gz" { &path[..path.len() - ".gz".len()] } else { path };
        let mut contents = Input::new(path, Inflated::new(stream, length));
        contents.in_folder = self.input.in_folder;
        Ok(Some(contents))
    }
}
