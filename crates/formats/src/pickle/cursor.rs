//! A position in an input, with a buffer that suits both runs of small items and long skips.

use crate::{Error, Input, Result};

const SMALLEST_READ: usize = 4 << 10;
const LARGEST_READ: usize = 1 << 20;

pub struct Cursor {
    pub input: Input,
    buffer: Vec<u8>,
    /// The offset of the buffer's first byte.
    start: u64,
    /// The next byte's place in the buffer.
    next: usize,
}

impl Cursor {
    pub fn new(input: Input) -> Self {
        Self { input, buffer: Vec::new(), start: 0, next: 0 }
    }

    pub fn position(&self) -> u64 {
        self.start + self.next as u64
    }

    /// The next `count` bytes; `count` is at most [`SMALLEST_READ`].
    #[inline]
    pub fn take(&mut self, count: usize) -> Result<&[u8]> {
        if self.buffer.len() - self.next < count {
            self.refill(count)?;
        }
        self.next += count;
        Ok(&self.buffer[self.next - count..self.next])
    }

    /// A little-endian unsigned number of `width` bytes, at most 8.
    #[inline]
    pub fn number(&mut self, width: usize) -> Result<u64> {
        Ok(self.take(width)?.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte)))
    }

    /// The text up to the next newline.
    pub fn line(&mut self) -> Result<String> {
        let mut line = Vec::new();
        while line.len() < SMALLEST_READ {
            match self.take(1)?[0] {
                b'\n' => return Ok(String::from_utf8_lossy_owned(line)),
                byte => line.push(byte),
            }
        }
        Err(Error::new("a name has no end"))
    }

    /// Passes `count` bytes without reading them.
    pub fn skip(&mut self, count: u64) -> Result<()> {
        if count > self.input.len() - self.position() {
            return Err(Error::cut_short(self.input.len()));
        }
        if count <= (self.buffer.len() - self.next) as u64 {
            self.next += count as usize;
        } else {
            (self.start, self.next) = (self.position() + count, 0);
            self.buffer.clear();
        }
        Ok(())
    }

    /// Reads twice as much as last time, so that reads are large until the next skip.
    #[cold]
    fn refill(&mut self, count: usize) -> Result<()> {
        (self.start, self.next) = (self.position(), 0);
        let wanted = (2 * self.buffer.len()).clamp(SMALLEST_READ, LARGEST_READ);
        self.buffer.resize((self.input.len() - self.start).min(wanted as u64) as usize, 0);
        if self.buffer.len() < count {
            return Err(Error::cut_short(self.input.len()));
        }
        self.input.read_at(self.start, &mut self.buffer)
    }
}
