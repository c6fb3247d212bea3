//! Gzip files (RFC 1952).

use std::sync::Arc;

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
    /// Reads the header.
    pub fn new(input: &Input) -> Result<Self> {
        input.check_size(limits::BINARY_BYTES)?;
        let start = header_length(input).map_err(|error| error.in_file(&input.path))?;
        let stream = Stream::new(input.slice(start, input.len() - start)?, Ending::Gzip, input.len());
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
        let mut contents = Input::new(path, Inflated::new(&Arc::default(), stream, length));
        contents.in_folder = self.input.in_folder;
        Ok(Some(contents))
    }
}

fn header_length(input: &Input) -> Result<u64> {
    let head = input.head(80 << 10)?;
    let parse = || {
        let (flags, mut length) = (*head.get(3)?, 10);
        if flags & 4 != 0 {
            length += 2 + usize::from(u16::from_le_bytes([*head.get(10)?, *head.get(11)?]));
        }
        for name_or_comment in [8, 16] {
            if flags & name_or_comment != 0 {
                length += 1 + head.get(length..)?.iter().position(|&byte| byte == 0)?;
            }
        }
        // A flag of 2 adds a checksum of two bytes.
        Some(length + usize::from(flags & 2)).filter(|&length| length <= head.len())
    };
    parse().map(|length| length as u64).ok_or_else(|| Error::cut_short(input.len()))
}

/// The checksum in the trailer at `offset`, and where the next member's data starts.
pub(super) fn trailer(packed: &Input, offset: u64) -> Result<(u32, Option<u64>)> {
    let mut crc = [0; 4];
    packed.slice(offset, 8)?.read_at(0, &mut crc)?;
    let rest = packed.slice(offset + 8, packed.len() - offset - 8)?;
    let next = if is_gzip(&rest.head(3)?) { Some(offset + 8 + header_length(&rest)?) } else { None };
    Ok((u32::from_le_bytes(crc), next))
}
