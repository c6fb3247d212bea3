//! A table's rows, streamed: memory does not grow with the file.

use std::{io::Read, sync::Arc};

use super::{Row, TableError, records::Records};
use crate::Input;

/// The rows of a table, but for blank ones, comments, repeats of the header, a first row of units and a last of totals.
pub struct Rows<'a> {
    records: Records<'a>,
    first_line: usize,
    header_width: usize,
    /// Whether a row that starts with a number may be the header again.
    header_is_numbered: bool,
    has_begun: bool,
    /// Whether the latest row began with `Total`, which is a spreadsheet's sum if it is the last.
    says_total: bool,
}

impl<'a> Rows<'a> {
    /// The rows below a header that a [`Preview`](super::Preview) found. `file` is read from its first byte.
    pub fn below(file: impl Read + 'a, header: &Row) -> Self {
        Self::new(Records::new(file, header.dialect), header, true)
    }

    /// The rows of a table without a header, from `first` on. `file` is read from its first byte.
    pub fn starting_at(file: impl Read + 'a, first: &Row) -> Self {
        Self::new(Records::new(file, first.dialect), first, false)
    }

    /// The rows of a table that is mostly coordinates, below or from `first`. [`Row::float`] is fastest on these.
    pub fn of_numbers(file: &Input, first: &Row, is_header: bool) -> Self {
        Self::new(Records::of_numbers(file, first.dialect), first, is_header)
    }

    fn new(mut records: Records<'a>, first: &Row, is_header: bool) -> Self {
        records.row.header = is_header.then(|| Arc::new(first.clone()));
        Self {
            records,
            first_line: first.line + usize::from(is_header),
            header_width: if is_header { first.len() } else { usize::MAX },
            header_is_numbered: is_header && matches!(first.number(0), Ok(Some(_))),
            has_begun: false,
            says_total: false,
        }
    }

    /// The next row, or `None` at the end of the file.
    #[inline(always)]
    pub fn next_row(&mut self) -> Result<Option<&Row>, TableError> {
        while let Some(is_utf8) = self.records.advance()? {
            let row = &self.records.row;
            let is_usual = self.has_begun && row.starts_with_number() && row.len() <= self.header_width;
            if is_usual && !(self.header_is_numbered && row.repeats_header()) {
                self.says_total = false;
            } else if !self.keeps(is_utf8)? {
                continue;
            }
            return Ok(Some(&self.records.row));
        }
        Ok(None)
    }

    /// Whether the latest record is one of the rows.
    fn keeps(&mut self, is_utf8: bool) -> Result<bool, TableError> {
        let row = &self.records.row;
        if row.line < self.first_line || row.is_filler() {
            return Ok(false);
        }
        if !is_utf8 {
            return Err(row.error("the text is not UTF-8; save the file as UTF-8"));
        }
        if row.repeats_header() {
            return Ok(false);
        }
        let is_first = !std::mem::replace(&mut self.has_begun, true);
        if is_first && row.header.is_some() && row.width() > 1 && row.cells().all(is_unit) {
            return Ok(false);
        }
        if row.len() > self.header_width && row.width() > self.header_width {
            let (cells, columns) = (row.width(), self.header_width);
            let remedy = "put quotes around a cell that holds the delimiter";
            return Err(row.error(format!("the row has {cells} cells and the header {columns}; {remedy}")));
        }
        let follows_total = std::mem::replace(&mut self.says_total, row.cell(0).eq_ignore_ascii_case("total"));
        Ok(!self.says_total || follows_total || is_first || self.records.has_more()?)
    }
}

fn is_unit(cell: &str) -> bool {
    let units = ["", "-", "s", "sec", "seconds", "ms", "frames", "fps", "px", "pixels", "m", "cm", "mm", "%"];
    units.contains(&cell.trim_matches(['(', ')', '[', ']']))
}
