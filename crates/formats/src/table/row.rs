//! One row and its cells.

use std::{ops::Range, sync::Arc};

use super::{
    Dialect, TableError,
    block::Cells,
    excerpt,
    number::{self, Decimal, Fault},
    write::unguard,
};

/// What two spellings of a column's name have in common: its letters and digits, in lower case.
pub fn key(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// A row that is not blank. A cell past its end is empty.
#[derive(Debug, Default)]
pub struct Row {
    /// Its cells, unquoted, and perhaps those of the rows around it.
    pub(super) cells: Cells,
    /// Which of those are its own.
    pub(super) own: Range<usize>,
    pub(super) line: usize,
    pub(super) dialect: Dialect,
    /// Names the columns in messages.
    pub(super) header: Option<Arc<Row>>,
}

impl Clone for Row {
    /// Leaves the other rows' cells behind.
    fn clone(&self) -> Self {
        let starts = self.cells.starts[self.own.start..=self.own.end].iter();
        let starts = starts.map(|start| start - self.cells.starts[self.own.start]).collect();
        let cells = Cells { text: self.text().to_owned(), starts, floats: Vec::new() };
        Self { cells, own: 0..self.len(), header: self.header.clone(), ..*self }
    }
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
        (0..self.len()).rfind(|&column| !self.cell(column).is_empty()).map_or(0, |last| last + 1)
    }

    /// The number of cells, empty ones included.
    #[inline]
    pub(super) fn len(&self) -> usize {
        self.own.end - self.own.start
    }

    /// Where some of [`Row::cells`] lie in its text, with the delimiters between them.
    #[inline]
    fn place(&self, cells: Range<usize>) -> Range<usize> {
        self.cells.starts[cells.start] as usize..self.cells.starts[cells.end] as usize - 1
    }

    /// The cells, with a delimiter between each two.
    #[inline]
    pub(super) fn text(&self) -> &str {
        &self.cells.text[self.place(self.own.clone())]
    }

    #[inline]
    fn untrimmed(&self, column: usize) -> &str {
        let cell = self.own.start.wrapping_add(column);
        if column < self.len() { &self.cells.text[self.place(cell..cell + 1)] } else { "" }
    }

    /// The cell's number if it is known to be a plain one, and otherwise NaN.
    #[inline(always)]
    fn plain(&self, column: usize) -> f32 {
        self.cells
            .floats
            .get(self.own.start.wrapping_add(column))
            .filter(|_| column < self.len())
            .map_or(f32::NAN, |&plain| plain)
    }

    /// Whether the first cell is known to be a plain number.
    #[inline]
    pub(super) fn starts_with_number(&self) -> bool {
        !self.plain(0).is_nan()
    }

    pub(super) fn repeats_header(&self) -> bool {
        self.header.as_ref().is_some_and(|header| header.text() == self.text() && header.cells().eq(self.cells()))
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

    /// Whether it is a row of data though some cell may be spoilt, and no title or header of names.
    pub fn is_mostly_numbers(&self) -> bool {
        2 * (0..self.width()).filter(|&column| matches!(self.number(column), Ok(Some(_)))).count() > self.width()
    }

    /// As [`Row::number`], with NaN for `None`, and faster: for coordinates.
    #[inline(always)]
    pub fn float(&self, column: usize) -> Result<f32, TableError> {
        let plain = self.plain(column);
        if plain.is_nan() { self.unusual_float(column) } else { Ok(plain) }
    }

    /// The [`Row::float`] of each of `columns`.
    #[inline(always)]
    pub fn floats(&self, columns: &[usize], values: &mut [f32]) -> Result<(), TableError> {
        let plain = self.cells.floats.get(self.own.clone()).unwrap_or_default();
        for (value, &column) in values.iter_mut().zip(columns) {
            *value = match plain.get(column) {
                Some(&number) if !number.is_nan() => number,
                _ => self.unusual_float(column)?,
            };
        }
        Ok(())
    }

    #[inline(never)]
    fn unusual_float(&self, column: usize) -> Result<f32, TableError> {
        Ok(self.number(column)?.map_or(f32::NAN, |number| number as f32))
    }

    /// A whole number from 0 up, such as a frame, which must be there. `12.0` is 12.
    #[inline(always)]
    pub fn whole(&self, column: usize) -> Result<u64, TableError> {
        self.digits(column).map_or_else(|| self.unusual_whole(column), |number| Ok(number.into()))
    }

    /// The number in a cell that has a few digits and nothing else.
    #[inline(always)]
    pub fn digits(&self, column: usize) -> Option<u32> {
        let cell = self.own.start.wrapping_add(column);
        let digits = &self.cells.text.as_bytes()[(column < self.len()).then(|| self.place(cell..cell + 1))?];
        let add = |sum: u32, digit: &u8| digit.is_ascii_digit().then(|| 10 * sum + u32::from(digit - b'0'));
        if matches!(digits.len(), 1..=9) { digits.iter().try_fold(0, add) } else { None }
    }

    #[inline(never)]
    fn unusual_whole(&self, column: usize) -> Result<u64, TableError> {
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
        let text = self.text();
        match text.as_bytes().first() {
            Some(b'#' | b'`') => self.width() == 1 && (text.starts_with('#') || text.starts_with("```")),
            Some(byte) if byte.is_ascii_graphic() && !self.untrimmed(0).is_empty() => false,
            _ => self.width() == 0,
        }
    }
}
