//! One row and its cells.

use std::{ops::Range, sync::Arc};

use super::{
    Dialect, TableError, excerpt,
    number::{self, Decimal, Fault},
    write::unguard,
};

/// What two spellings of a column's name have in common: its letters and digits, in lower case.
pub fn key(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// A row that is not blank. A cell past its end is empty.
#[derive(Clone, Debug, Default)]
pub struct Row {
    /// The cells, unquoted, with a delimiter between each two.
    pub(super) text: String,
    /// Where each cell ends in `text`.
    pub(super) ends: Vec<usize>,
    pub(super) line: usize,
    pub(super) dialect: Dialect,
    /// Names the columns in messages.
    pub(super) header: Option<Arc<Row>>,
}

impl Row {
    /// The line on which the row begins, from 1.
    pub fn line(&self) -> usize {
        self.line
    }

    /// The byte between cells.
    pub fn delimiter(&self) -> u8 {
        self.dialect.delimiter
    }

    /// The number of cells up to the last that is not empty.
    pub fn width(&self) -> usize {
        (0..self.ends.len()).rfind(|&column| !self.cell(column).is_empty()).map_or(0, |last| last + 1)
    }

    #[inline]
    fn place(&self, column: usize) -> Range<usize> {
        let Some(&end) = self.ends.get(column) else { return 0..0 };
        if column == 0 { 0..end } else { self.ends[column - 1] + 1..end }
    }

    #[inline]
    fn untrimmed(&self, column: usize) -> &str {
        &self.text[self.place(column)]
    }

    /// A cell, without the spaces around it.
    #[inline]
    pub fn cell(&self, column: usize) -> &str {
        let cell = self.untrimmed(column);
        let is_bare = |edge: Option<&u8>| edge.is_some_and(u8::is_ascii_graphic);
        if is_bare(cell.as_bytes().first()) && is_bare(cell.as_bytes().last()) { cell } else { cell.trim() }
    }

    /// Every cell up to the last that is not empty.
    pub fn cells(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        (0..self.width()).map(|column| self.cell(column))
    }

    /// A cell that holds a name, without the apostrophe that [`escape`](super::escape) puts before a formula.
    #[inline]
    pub fn name(&self, column: usize) -> &str {
        unguard(self.cell(column))
    }

    /// In a header, the column whose [`key`] is the earliest of `keys` to occur.
    pub fn column(&self, keys: &[&str]) -> Option<usize> {
        let found: Vec<String> = self.cells().map(key).collect();
        keys.iter().find_map(|wanted| found.iter().position(|key| key == wanted))
    }

    /// A finite number; `None` for an empty cell, `NaN`, `NA`, `n/a`, `null` or `None`.
    #[inline]
    pub fn number(&self, column: usize) -> Result<Option<f64>, TableError> {
        number::parse(self.untrimmed(column), self.dialect.decimal).map_err(|fault| self.refuse(column, fault))
    }

    /// As [`Row::number`], with NaN for `None`, and faster: for coordinates.
    #[inline]
    pub fn float(&self, column: usize) -> Result<f32, TableError> {
        let cell = self.place(column);
        match number::parse_plain(&self.text.as_bytes()[cell.start..], cell.len(), self.dialect.decimal) {
            Some(number) => Ok(number),
            None => self.unusual_float(column),
        }
    }

    #[inline(never)]
    fn unusual_float(&self, column: usize) -> Result<f32, TableError> {
        Ok(self.number(column)?.map_or(f32::NAN, |number| number as f32))
    }

    /// A whole number from 0 up, such as a frame, which must be there. `12.0` is 12.
    #[inline]
    pub fn whole(&self, column: usize) -> Result<u64, TableError> {
        let cell = self.cell(column);
        if let Ok(number) = cell.parse() {
            return Ok(number);
        }
        let point_is_decimal = self.dialect.decimal == Decimal::Point || self.dialect.delimiter != b';';
        if number::could_group(cell) && !(cell.contains('.') && point_is_decimal) {
            return Err(self.refuse(column, Fault::Ambiguous));
        }
        match self.number(column) {
            Ok(Some(number)) if number.fract() == 0.0 && (0.0..9e15).contains(&number) => Ok(number as u64),
            _ => Err(self.expected(column, "a whole number from 0 up")),
        }
    }

    /// Says that a cell does not hold `what`, such as "a number".
    #[cold]
    pub fn expected(&self, column: usize, what: &str) -> TableError {
        let place = match self.header.as_ref().map(|header| header.cell(column)) {
            Some(name) if !name.is_empty() => format!("column `{}`", excerpt(name)),
            _ => format!("column {}", column + 1),
        };
        self.error(match self.cell(column) {
            "" => format!("{place} is empty; it should hold {what}"),
            cell => format!("{place} holds `{}`; it should hold {what}", excerpt(cell)),
        })
    }

    /// A fault in this row.
    pub fn error(&self, problem: impl Into<String>) -> TableError {
        TableError { line: self.line, problem: problem.into() }
    }

    #[cold]
    fn refuse(&self, column: usize, fault: Fault) -> TableError {
        let what = match fault {
            Fault::NotANumber => "a number",
            Fault::Ambiguous => "a number with the file's own decimal mark and no thousands separator",
        };
        self.expected(column, what)
    }

    /// Whether the row says nothing: no cell is filled, or it is a `#` comment or the fence of a Markdown block.
    #[inline]
    pub(super) fn is_filler(&self) -> bool {
        match self.text.as_bytes().first() {
            Some(b'#' | b'`') => self.width() == 1 && (self.text.starts_with('#') || self.text.starts_with("```")),
            Some(byte) if byte.is_ascii_graphic() && self.ends[0] > 0 => false,
            _ => self.width() == 0,
        }
    }
}
