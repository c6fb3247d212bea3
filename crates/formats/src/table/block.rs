//! A stretch of a table's lines, split into cells ahead of their reader.

use std::io::{self, Read};

use super::{Dialect, plain};

/// Cells in a row of text.
#[derive(Clone, Debug, Default)]
pub(super) struct Cells {
    /// The cells, with one byte after each.
    pub text: String,
    /// Where each cell starts, and then where one more would.
    pub starts: Vec<u32>,
    /// Each cell's number, or NaN where it is not a plain one. Empty unless the table is one of numbers.
    pub floats: Vec<f32>,
}

/// Some lines of a file. They are split as if no quote were among them.
#[derive(Debug, Default)]
pub(super) struct Block {
    /// Empty where the bytes are not UTF-8.
    pub cells: Cells,
    /// The bytes, until they are known to be UTF-8.
    pub raw: Vec<u8>,
    /// The first cell of each line, and then of one more. A CRLF has an empty line between its two bytes.
    pub lines: Vec<u32>,
    pub has_quote: bool,
}

/// Cuts a file into blocks at line ends.
pub(super) struct Cutter<R> {
    file: R,
    /// The start of a line that the last block did not end.
    rest: Vec<u8>,
    size: usize,
}

impl<R: Read> Cutter<R> {
    /// A preview needs no more.
    const FIRST: usize = 16 << 10;
    /// Reads are dear in a browser, and a larger block would not fit the processor's cache.
    const LARGEST: usize = 128 << 10;

    pub fn new(file: R) -> Self {
        Self { file, rest: Vec::new(), size: Self::FIRST }
    }

    /// Reads the next bytes into the memory of `block`. `None` at the end of the file.
    pub fn next(&mut self, mut block: Block) -> io::Result<Option<Block>> {
        let mut bytes = std::mem::take(&mut block.cells.text).into_bytes();
        bytes.resize(self.rest.len() + self.size, 0);
        let mut filled = self.rest.len();
        bytes[..filled].copy_from_slice(&self.rest);
        while let count @ 1.. = self.file.read(&mut bytes[filled..])? {
            filled += count;
        }
        let end = memchr::memrchr2(b'\n', b'\r', &bytes[..filled]).map_or(filled, |last| last + 1);
        bytes[end..filled].clone_into(&mut self.rest);
        bytes.truncate(end);
        self.size = Self::LARGEST.min(2 * self.size);
        Ok((end > 0).then_some(Block { raw: bytes, ..block }))
    }
}

impl Block {
    pub fn bytes(&self) -> &[u8] {
        if self.raw.is_empty() { self.cells.text.as_bytes() } else { &self.raw }
    }

    /// Finds the cells and lines in `raw`, and their numbers if they are `numeric`.
    pub fn split(mut self, dialect: Dialect, numeric: bool) -> Self {
        self.lines.clear();
        if simdutf8::basic::from_utf8(&self.raw).is_err() {
            return self;
        }
        // SAFETY: the bytes were just found to be UTF-8.
        self.cells.text = unsafe { String::from_utf8_unchecked(std::mem::take(&mut self.raw)) };
        self.has_quote = memchr::memchr(b'"', self.bytes()).is_some();
        scan(&mut self.cells, &mut self.lines, dialect, numeric);
        self
    }
}

/// Most of a table's time goes here, and much of that to counting bits, which older x86 has no instructions for.
#[multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt"))]
fn scan(cells: &mut Cells, lines: &mut Vec<u32>, dialect: Dialect, numeric: bool) {
    find_cells(cells.text.as_bytes(), dialect.delimiter, &mut cells.starts, lines);
    cells.floats.resize(if numeric { cells.starts.len() - 1 } else { 0 }, 0.0);
    plain::parse_all(cells.text.as_bytes(), &cells.starts, dialect.decimal, &mut cells.floats);
}

/// Fills in [`Cells::starts`] and [`Block::lines`].
///
/// Cells are too short for `memchr`, which pays a call and a mispredicted branch for each. This pays them once for 64
/// bytes.
#[inline(always)]
fn find_cells(bytes: &[u8], delimiter: u8, starts: &mut Vec<u32>, lines: &mut Vec<u32>) {
    starts.clear();
    starts.push(0);
    lines.push(0);
    let (whole, rest) = bytes.as_chunks::<64>();
    let mut last = [0; 64];
    last[..rest.len()].copy_from_slice(rest);
    for (chunk, after) in whole.iter().chain([&last]).zip((1_u32..).step_by(64)) {
        let mut line_ends = bits_of(chunk, b'\n') | bits_of(chunk, b'\r');
        let mut cell_ends = line_ends | bits_of(chunk, delimiter);
        let before = starts.len();
        while line_ends != 0 {
            let earlier = cell_ends & (!line_ends & (line_ends - 1));
            lines.push(before as u32 + earlier.count_ones());
            line_ends &= line_ends - 1;
        }
        // Eight at a time, so that the number of cells rarely decides a branch.
        let count = cell_ends.count_ones() as usize;
        while cell_ends != 0 {
            starts.extend_from_slice(&[(); 8].map(|()| {
                let start = after + cell_ends.trailing_zeros();
                cell_ends &= cell_ends.wrapping_sub(1);
                start
            }));
        }
        starts.truncate(before + count);
    }
}

/// One bit for each byte that is `wanted`.
#[inline(always)]
fn bits_of(chunk: &[u8; 64], wanted: u8) -> u64 {
    let bits = |sixteen: &[u8; 16]| {
        u64::from(wide::u8x16::from_array(*sixteen).simd_eq(wide::u8x16::splat(wanted)).to_bitmask())
    };
    chunk.as_chunks().0.iter().rev().fold(0, |mask, sixteen| mask << 16 | bits(sixteen))
}
