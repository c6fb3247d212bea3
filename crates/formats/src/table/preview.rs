//! The first rows of a file, among which a format looks for its header.

use super::{Dialect, Row, number::Decimal, records::Records};

/// The first rows of a file, split at each delimiter that it may use.
#[derive(Clone, Debug)]
pub struct Preview {
    /// The likeliest first; never empty.
    readings: Vec<Vec<Row>>,
}

impl Preview {
    /// How much of a file [`Preview::of`] looks at.
    pub const BYTES: usize = 256 << 10;
    const ROWS: usize = 100;

    /// Splits the beginning of a file. Bytes that are no table give rows that no format knows.
    pub fn of(head: &[u8]) -> Self {
        let is_cut = head.len() >= Self::BYTES;
        let head = &head[..head.len().min(Self::BYTES)];
        let split_rows = |rows: &Vec<Row>| rows.iter().filter(|row| row.len() > 1).count();
        // On a tie the comma comes last, because it is also a decimal mark.
        let mut readings: Vec<_> = b"\t;,"
            .iter()
            .copied()
            .filter(|&delimiter| delimiter == b',' || head.contains(&delimiter))
            .map(|delimiter| Self::split(head, delimiter, is_cut))
            .filter(|rows| rows.first().is_none_or(|row| row.delimiter() == b',') || split_rows(rows) > 0)
            .collect();
        readings.sort_by_key(|rows| std::cmp::Reverse(split_rows(rows)));
        Self { readings }
    }

    fn split(head: &[u8], delimiter: u8, is_cut: bool) -> Vec<Row> {
        let mut records = Records::new(head, Dialect { delimiter, decimal: Decimal::Unknown });
        // Faults are left to the format that claims the file.
        let next = || records.advance().ok()?.map(|_| (!records.row.is_filler()).then(|| records.row.clone()));
        let mut rows: Vec<Row> = std::iter::from_fn(next).flatten().take(Self::ROWS + 1).collect();
        if is_cut || rows.len() > Self::ROWS {
            rows.pop();
        }
        let decimal = match Decimal::shown_by(rows.iter().flat_map(Row::cells)) {
            // Times such as `3,300` show nothing by themselves, but nobody groups thousands in them.
            Decimal::Unknown if delimiter != b',' && rows.iter().any(|row| row.text().contains(',')) => Decimal::Comma,
            shown => shown,
        };
        rows.iter_mut().for_each(|row| row.dialect.decimal = decimal);
        rows
    }

    /// The rows under the likeliest delimiter, without blank rows and comments.
    pub fn rows(&self) -> &[Row] {
        &self.readings[0]
    }

    /// The first row that `recognise` knows, under the likeliest delimiter that gives one, and what it made of it.
    pub fn find<T>(&self, mut recognise: impl FnMut(&Row) -> Option<T>) -> Option<(Row, T)> {
        self.readings.iter().flatten().find_map(|row| recognise(row).map(|found| (row.clone(), found)))
    }

    /// The previewed rows before one that [`Preview::find`] gave.
    pub fn above(&self, row: &Row) -> &[Row] {
        let rows = self.reading_of(row);
        &rows[..rows.partition_point(|other| other.line < row.line)]
    }

    /// The previewed rows that follow one that [`Preview::find`] gave.
    pub fn below(&self, row: &Row) -> &[Row] {
        let rows = self.reading_of(row);
        &rows[rows.partition_point(|other| other.line <= row.line)..]
    }

    fn reading_of(&self, row: &Row) -> &[Row] {
        let has_its_dialect = |rows: &&Vec<Row>| rows.first().is_some_and(|first| first.dialect == row.dialect);
        self.readings.iter().find(has_its_dialect).map_or(&[], Vec::as_slice)
    }
}
