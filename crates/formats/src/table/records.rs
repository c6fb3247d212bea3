//! A table's records, one after another, with the line of each.
//!
//! This drives the csv crate's parser itself, because that crate's own reader numbers lines wrongly after a blank line
//! or a CRLF, and lets an unclosed quote swallow the rest of a file.

use std::{
    borrow::Cow,
    io::{self, Read},
    mem,
};

use csv_core::ReadRecordResult;

use super::{
    Dialect, Row, TableError,
    ahead::Ahead,
    block::{Block, Cutter},
};
use crate::Input;

/// The longest row, in bytes. A row of 64 people with 133 joints each is under 1 MiB.
const ROW_BYTES: usize = 4 << 20;
/// A shorter file is read before threads could start.
const WORTH_THREADS: u64 = 1 << 20;

/// Gives the next block for one that has been read.
type Supply<'a> = Box<dyn FnMut(Block) -> io::Result<Option<Block>> + 'a>;

pub(super) struct Records<'a> {
    /// The latest record.
    pub row: Row,
    supply: Supply<'a>,
    block: Block,
    /// Whether the block's cells are with `row`, which has left its own in their place.
    is_lent: bool,
    /// The next byte of the block, and the first of its lines that may start there.
    at: usize,
    next_line: usize,
    /// The line of the file that the next byte is on.
    line: usize,
    after_return: bool,
    /// Built when a row needs it, which takes longer than reading a small file.
    parser: Option<csv_core::Reader>,
    /// The parser's output: the cells' bytes, and where each ends.
    unquoted: Vec<u8>,
    ends: Vec<usize>,
}

fn in_turn<'a>(mut file: Cutter<impl Read + 'a>, dialect: Dialect, numeric: bool) -> Supply<'a> {
    Box::new(move |used| Ok(file.next(used)?.map(|block| block.split(dialect, numeric))))
}

impl<'a> Records<'a> {
    pub fn new(file: impl Read + 'a, dialect: Dialect) -> Self {
        Self::supplied(in_turn(Cutter::new(file), dialect, false), dialect)
    }

    /// Records whose plain numbers are read with them, on every core if the file is large.
    pub fn of_numbers(input: &Input, dialect: Dialect) -> Self {
        let file = Cutter::new(input.reader());
        if cfg!(target_family = "wasm") || input.len() < WORTH_THREADS {
            return Self::supplied(in_turn(file, dialect, true), dialect);
        }
        let mut ahead = Ahead::start(file, dialect);
        Self::supplied(Box::new(move |used| ahead.next(used)), dialect)
    }

    fn supplied(supply: Supply<'a>, dialect: Dialect) -> Self {
        Self {
            row: Row { dialect, ..Row::default() },
            supply,
            block: Block::default(),
            is_lent: false,
            at: 0,
            next_line: 0,
            line: 1,
            after_return: false,
            parser: None,
            unquoted: vec![0; 1024],
            ends: vec![0; 64],
        }
    }

    /// Reads one record into `row`, and says whether it was UTF-8.
    #[inline(always)]
    pub fn advance(&mut self) -> Result<Option<bool>, TableError> {
        if self.is_lent && self.take_line() { Ok(Some(true)) } else { self.advance_slowly() }
    }

    /// Makes the block's next line the row, if that needs no parser, as nearly every line does not.
    #[inline(always)]
    fn take_line(&mut self) -> bool {
        let (starts, bytes) = (&self.row.cells.starts, self.row.cells.text.as_bytes());
        while let Some(&[first, end]) = self.block.lines.get(self.next_line..).and_then(<[_]>::first_chunk) {
            let (start, next) = (starts[first as usize] as usize, starts[end as usize] as usize);
            if start > self.at || (self.block.has_quote && start == self.at && bytes[start..next].contains(&b'"')) {
                return false;
            }
            self.next_line += 1;
            if start == self.at {
                let is_blank = next == start + 1;
                (self.row.own, self.row.line, self.at) = (first as usize..end as usize, self.line, next);
                self.line += usize::from(!(is_blank && self.after_return && bytes[start] == b'\n'));
                self.after_return = bytes[next - 1] == b'\r';
                if !is_blank {
                    return true;
                }
            }
        }
        false
    }

    fn advance_slowly(&mut self) -> Result<Option<bool>, TableError> {
        if !self.skip_line_ends()? {
            return Ok(None);
        }
        self.lend(true);
        if self.take_line() {
            return Ok(Some(true));
        }
        self.lend(false);
        self.row.line = self.line;
        self.parse_record().map(Some)
    }

    /// Whether another record follows. The row stays as it is.
    pub fn has_more(&mut self) -> Result<bool, TableError> {
        let row = self.row.clone();
        let has_more = self.skip_line_ends();
        self.row = row;
        has_more
    }

    fn lend(&mut self, lent: bool) {
        if mem::replace(&mut self.is_lent, lent) != lent {
            mem::swap(&mut self.row.cells, &mut self.block.cells);
        }
    }

    /// Goes on to the next block if this one is used up. Its bytes from `at` are empty only at the end of the file.
    fn fill(&mut self) -> Result<(), TableError> {
        self.lend(false);
        if self.at == self.block.bytes().len() {
            let next = (self.supply)(mem::take(&mut self.block));
            let next = next.map_err(|error| TableError { line: self.line, problem: error.to_string() })?;
            (self.block, self.at, self.next_line) = (next.unwrap_or_default(), 0, 0);
        }
        Ok(())
    }

    fn parse_record(&mut self) -> Result<bool, TableError> {
        let delimiter = self.row.dialect.delimiter;
        let (mut bytes, mut cells, mut newlines) = (0, 0, 0);
        let last_byte = loop {
            self.fill()?;
            let parser = self.parser.get_or_insert_with(|| csv_core::ReaderBuilder::new().delimiter(delimiter).build());
            let buffered = &self.block.bytes()[self.at..];
            let at_end = buffered.is_empty();
            // A line end closes a last row that lacks one, unless a quote is still open.
            let (input, line) = (if at_end { b"\n" } else { buffered }, parser.line());
            let (result, read, wrote, ended) =
                parser.read_record(input, &mut self.unquoted[bytes..], &mut self.ends[cells..]);
            let last_byte = input[..read].last().copied();
            self.at += if at_end { 0 } else { read };
            (bytes, cells, newlines) = (bytes + wrote, cells + ended, newlines + parser.line() - line);
            match result {
                ReadRecordResult::Record | ReadRecordResult::End => break last_byte,
                ReadRecordResult::InputEmpty if at_end => {
                    return Err(self.row.error("a quote (\") opens here and is never closed"));
                }
                ReadRecordResult::InputEmpty => {}
                _ if bytes + cells >= ROW_BYTES => {
                    return Err(self.row.error("the row is longer than 4 MiB; is a quote (\") never closed?"));
                }
                ReadRecordResult::OutputFull => self.unquoted.resize(self.unquoted.len() * 2, 0),
                ReadRecordResult::OutputEndsFull => self.ends.resize(self.ends.len() * 2, 0),
            }
        };
        self.after_return = last_byte == Some(b'\r');
        self.line += newlines as usize + usize::from(self.after_return);

        let (mut start, mut is_utf8, own) = (0, true, &mut self.row.cells);
        own.text.clear();
        own.starts.splice(.., [0]);
        for &end in &self.ends[..cells] {
            let cell = String::from_utf8_lossy(&self.unquoted[mem::replace(&mut start, end)..end]);
            is_utf8 &= matches!(cell, Cow::Borrowed(_));
            own.text += &cell;
            own.text.push(delimiter.into());
            own.starts.push(own.text.len() as u32);
        }
        self.row.own = 0..cells;
        Ok(is_utf8)
    }

    /// Moves to the first byte of the next record, and says whether there is one.
    fn skip_line_ends(&mut self) -> Result<bool, TableError> {
        loop {
            self.fill()?;
            let buffered = &self.block.bytes()[self.at..];
            match buffered.first() {
                Some(&byte @ (b'\r' | b'\n')) => {
                    self.line += usize::from(byte == b'\r' || !self.after_return);
                    self.after_return = byte == b'\r';
                    self.at += 1;
                }
                Some(0xef) if self.line == 1 && buffered.starts_with("\u{feff}".as_bytes()) => self.at += 3,
                next => return Ok(next.is_some()),
            }
        }
    }
}
