//! Delimited text as people save it: the one reader behind every pose table and label table.
//!
//! A format first looks for its header in a [`Preview`] of the file's beginning, which settles the delimiter and skips
//! any title. It then streams the [`Rows`] that follow.
//!
//! ```
//! use fallscope_formats::table::{Preview, Rows};
//!
//! let file = b"Trial 3\r\n\r\nFrame;Nose X\r\n0;12,5\r\n".as_slice();
//! let (header, x) = Preview::of(file).find(|row| row.column(&["nosex"])).expect("a row names the column");
//! let mut rows = Rows::below(file, &header);
//! let row = rows.next_row()?.expect("a row follows");
//! assert_eq!((row.line(), row.number(x)?), (4, Some(12.5)));
//! # Ok::<(), fallscope_formats::table::TableError>(())
//! ```

mod ahead;
mod block;
mod number;
mod plain;
mod preview;
mod records;
mod row;
mod rows;
mod write;

pub use preview::Preview;
pub use row::{Row, key};
pub use rows::Rows;
pub use write::escape;

/// A fault in a table, with its place.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {problem}")]
pub struct TableError {
    /// The line on which the row begins, from 1.
    pub line: usize,
    /// The cause, and the remedy where there is one.
    pub problem: String,
}

/// How one file spells its cells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Dialect {
    delimiter: u8,
    decimal: number::Decimal,
}

/// The beginning of a user's text, short enough for a message.
pub fn excerpt(text: &str) -> String {
    let mut short: String = text.chars().take(60).map(|c| if c.is_control() { ' ' } else { c }).collect();
    if text.chars().nth(60).is_some() {
        short.push('…');
    }
    short
}

#[cfg(test)]
mod tests;
