//! A table's rows, streamed: memory does not grow with the file.

use std::{
    borrow::Cow,
    io::{BufRead, BufReader, Read},
    sync::Arc,
};

use csv_core::ReadRecordResult;

use super::{Dialect, Row, TableError};

/// The longest row, in bytes. A row of 64 people with 133 joints each is under 1 MiB.
const ROW_BYTES: usize = 4 << 20;

/// The rows of a table, but for blank ones, comments, repeats of the header, a first row of units and a last of totals.
///
/// This drives the csv crate's parser itself, because that crate's own reader numbers lines wrongly after a blank line
/// or a CRLF, and lets an unclosed quote swallow the rest of a file.
pub struct Rows<R> {
    input: BufReader<R>,
    /// Built when a row needs it, which takes longer than reading a small file.
    parser: Option<csv_core::Reader>,
    /// The parser's output: the cells' bytes, and where each ends.
    cells: Vec<u8>,
    ends: Vec<usize>,
    /// The line of the next byte.
    line: usize,
    after_return: bool,
    first_line: usize,
    header_width: usize,
    has_begun: bool,
    /// Whether the latest row began with `Total`, which is a spreadsheet's sum if it is the last.
    says_total: bool,
    row: Row,
}

impl<R: Read> Rows<R> {
    /// The rows below a header that a [`Preview`](super::Preview) found. `file` is read from its first byte.
    pub fn below(file: R, header: &Row) -> Self {
        let mut rows = Self::new(file, header.dialect);
        rows.first_line = header.line + 1;
        rows.header_width = header.ends.len();
        rows.row.header = Some(Arc::new(header.clone()));
        rows
    }

    /// The rows of a table without a header, from `first` on. `file` is read from its first byte.
    pub fn starting_at(file: R, first: &Row) -> Self {
        Self { first_line: first.line, ..Self::new(file, first.dialect) }
    }

    pub(super) fn new(file: R, dialect: Dialect) -> Self {
        Self {
            input: BufReader::with_capacity(64 << 10, file),
            parser: None,
            cells: vec![0; 1024],
            ends: vec![0; 64],
            line: 1,
            after_return: false,
            first_line: 1,
            header_width: usize::MAX,
            has_begun: false,
            says_total: false,
            row: Row { dialect, ..Row::default() },
        }
    }

    /// The next row, or `None` at the end of the file.
    pub fn next_row(&mut self) -> Result<Option<&Row>, TableError> {
        while let Some(is_utf8) = self.advance()? {
            let row = &self.row;
            if row.line < self.first_line || row.is_filler() {
                continue;
            }
            if !is_utf8 {
                return Err(row.error("the text is not UTF-8; save the file as UTF-8"));
            }
            if row.header.as_ref().is_some_and(|header| header.text == row.text && header.ends == row.ends) {
                continue;
            }
            let is_first = !std::mem::replace(&mut self.has_begun, true);
            if is_first && row.header.is_some() && row.width() > 1 && row.cells().all(is_unit) {
                continue;
            }
            if row.ends.len() > self.header_width && row.width() > self.header_width {
                let (cells, columns) = (row.width(), self.header_width);
                let remedy = "put quotes around a cell that holds the delimiter";
                return Err(row.error(format!("the row has {cells} cells and the header {columns}; {remedy}")));
            }
            let follows_total = std::mem::replace(&mut self.says_total, row.cell(0).eq_ignore_ascii_case("total"));
            if self.says_total && !follows_total && !is_first && !self.skip_line_ends()? {
                break;
            }
            return Ok(Some(&self.row));
        }
        Ok(None)
    }

    /// For a preview, which leaves faults to the format that claims the file.
    pub(super) fn next_lossy(&mut self) -> Option<Row> {
        loop {
            self.advance().ok()??;
            if !self.row.is_filler() {
                return Some(self.row.clone());
            }
        }
    }

    /// Reads one record into `row`, and says whether it was UTF-8.
    fn advance(&mut self) -> Result<Option<bool>, TableError> {
        if !self.skip_line_ends()? {
            return Ok(None);
        }
        self.row.line = self.line;
        self.row.text.clear();
        self.row.ends.clear();
        // Nearly every row lies whole in the buffer and has no quote, and so needs no parser.
        let buffered = self.input.buffer();
        if let Some(end) = memchr::memchr3(b'\n', b'\r', b'"', buffered).filter(|&end| buffered[end] != b'"')
            && let Ok(line) = simdutf8::basic::from_utf8(&buffered[..end])
        {
            self.row.text.push_str(line);
            find_all(self.row.dialect.delimiter, buffered, end, &mut self.row.ends);
            self.row.ends.push(end);
            self.after_return = buffered[end] == b'\r';
            self.line += 1;
            self.input.consume(end + 1);
            return Ok(Some(true));
        }
        self.parse_record().map(Some)
    }

    fn parse_record(&mut self) -> Result<bool, TableError> {
        let delimiter = self.row.dialect.delimiter;
        let parser = self.parser.get_or_insert_with(|| csv_core::ReaderBuilder::new().delimiter(delimiter).build());
        let newlines_before = parser.line();
        let (mut bytes, mut cells) = (0, 0);
        let last_byte = loop {
            let buffered = self.input.fill_buf().map_err(|error| self.row.error(error.to_string()))?;
            let at_end = buffered.is_empty();
            // A line end closes a last row that lacks one, unless a quote is still open.
            let input = if at_end { b"\n" } else { buffered };
            let (result, read, wrote, ended) =
                parser.read_record(input, &mut self.cells[bytes..], &mut self.ends[cells..]);
            let last_byte = input[..read].last().copied();
            self.input.consume(if at_end { 0 } else { read });
            bytes += wrote;
            cells += ended;
            match result {
                ReadRecordResult::Record | ReadRecordResult::End => break last_byte,
                ReadRecordResult::InputEmpty if at_end => {
                    return Err(self.row.error("a quote (\") opens here and is never closed"));
                }
                ReadRecordResult::InputEmpty => {}
                _ if bytes + cells >= ROW_BYTES => {
                    return Err(self.row.error("the row is longer than 4 MiB; is a quote (\") never closed?"));
                }
                ReadRecordResult::OutputFull => self.cells.resize(self.cells.len() * 2, 0),
                ReadRecordResult::OutputEndsFull => self.ends.resize(self.ends.len() * 2, 0),
            }
        };
        self.after_return = last_byte == Some(b'\r');
        self.line += (parser.line() - newlines_before) as usize + usize::from(self.after_return);

        let (mut start, mut is_utf8) = (0, true);
        for &end in &self.ends[..cells] {
            let cell = String::from_utf8_lossy(&self.cells[std::mem::replace(&mut start, end)..end]);
            is_utf8 &= matches!(cell, Cow::Borrowed(_));
            self.row.text += &cell;
            self.row.ends.push(self.row.text.len());
            self.row.text.push(self.row.dialect.delimiter.into());
        }
        self.row.text.pop();
        Ok(is_utf8)
    }

    /// Moves to the first byte of the next record, and says whether there is one.
    fn skip_line_ends(&mut self) -> Result<bool, TableError> {
        loop {
            let line = self.line;
            let buffered = self.input.fill_buf().map_err(|error| TableError { line, problem: error.to_string() })?;
            match buffered.first() {
                Some(&byte @ (b'\r' | b'\n')) => {
                    self.line += usize::from(byte == b'\r' || !self.after_return);
                    self.after_return = byte == b'\r';
                    self.input.consume(1);
                }
                Some(0xef) if line == 1 && buffered.starts_with("\u{feff}".as_bytes()) => self.input.consume(3),
                next => return Ok(next.is_some()),
            }
        }
    }
}

fn is_unit(cell: &str) -> bool {
    let units = ["", "-", "s", "sec", "seconds", "ms", "frames", "fps", "px", "pixels", "m", "cm", "mm", "%"];
    units.contains(&cell.trim_matches(['(', ')', '[', ']']))
}

/// Appends each position before `end` at which `bytes` has `wanted`.
///
/// Cells are too short for `memchr`, which pays a call and a mispredicted branch for each. This pays them once for 64
/// bytes, whose comparisons compile to vector instructions.
fn find_all(wanted: u8, bytes: &[u8], end: usize, positions: &mut Vec<usize>) {
    for start in (0..end).step_by(64) {
        let Some(block) = bytes[start..].first_chunk::<64>() else {
            return positions.extend((start..end).filter(|&at| bytes[at] == wanted));
        };
        let matches: [u8; 64] = std::array::from_fn(|at| u8::from(block[at] == wanted));
        // The product gathers the low bit of each of eight bytes in its top byte.
        let bits = |eight: &[u8; 8]| u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
        let mut mask = matches.as_chunks().0.iter().rev().fold(0, |mask, eight| mask << 8 | bits(eight));
        mask &= u64::MAX >> 64_usize.saturating_sub(end - start);
        positions.extend((0..mask.count_ones()).map(|_| {
            let at = mask.trailing_zeros() as usize;
            mask &= mask - 1;
            start + at
        }));
    }
}
