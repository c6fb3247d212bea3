//! A table's rows, streamed: memory does not grow with the file.

use std::{io::Read, sync::Arc};

use super::{Row, TableError, records::Records};
use crate::Input;

/// The rows of a table, but for blank ones, comments, repeats of the header, a first row of units and a last of totals.
pub struct Rows<'a> {
    records: Records<'a>,
    first_line: usize,
    header_width: usize,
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
            has_begun: false,
            says_total: false,
        }
    }

    /// The next row, or `None` at the end of the file.
    #[inline]
    pub fn next_row(&mut self) -> Result<Option<&Row>, TableError> {
        while let Some(is_utf8) = self.records.advance()? {
            let row = &self.records.row;
            let repeats_header =
                row.header.as_ref().is_some_and(|header| header.text() == row.text() && header.cells().eq(row.cells()));
            if self.has_begun && row.starts_with_number() && row.len() <= self.header_width && !repeats_header {
                self.says_total = false;
                return Ok(Some(&self.records.row));
            }
            if row.line < self.first_line || row.is_filler() {
                continue;
            }
            if !is_utf8 {
                return Err(row.error("the text is not UTF-8; save the file as UTF-8"));
            }
            if repeats_header {
                continue;
            }
            let is_first = !std::mem::replace(&mut self.has_begun, true);
            if is_first && row.header.is_some() && row.width() > 1 && row.cells().all(is_unit) {
                continue;
            }
            if row.len() > self.header_width && row.width() > self.header_width {
                let (cells, columns) = (row.width(), self.header_width);
                let remedy = "put quotes around a cell that holds the delimiter";
                return Err(row.error(format!("the row has {cells} cells and the header {columns}; {remedy}")));
            }
            let follows_total = std::mem::replace(&mut self.says_total, row.cell(0).eq_ignore_ascii_case("total"));
            if self.says_total && !follows_total && !is_first && !self.records.has_more()? {
                break;
            }
            return Ok(Some(&self.records.row));
        }
        Ok(None)
    }
}

fn is_unit(cell: &str) -> bool {
    let units = ["", "-", "s", "sec", "seconds", "ms", "frames", "fps", "px", "pixels", "m", "cm", "mm", "%"];
    units.contains(&cell.trim_matches(['(', ')', '[', ']']))
}
