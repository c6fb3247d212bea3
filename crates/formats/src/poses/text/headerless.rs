//! A bare table of numbers with one row a frame, as `numpy.savetxt` and pandas write a flattened array.

use super::{Reading, sheet::check_ending};
use crate::{
    Array, Input,
    poses::{Clip, PoseFile, npz::looks_like_poses},
    table::{Preview, Row, Rows},
};

pub fn read(input: &Input, preview: &Preview) -> Reading {
    let fits =
        |width: usize| Array::from_values(vec![1, width], &vec![0f32; width]).is_ok_and(|row| looks_like_poses(&row));
    let is_numbers = |row: &Row| row.width() > 30 && (0..row.width()).all(|column| row.float(column).is_ok());
    let Some((first, ())) = preview.find(|row| is_numbers(row).then_some(())) else { return Ok(None) };
    // A row with a spoilt cell is data, and is refused below. One like `frame,0,1,2` heads some other table.
    let counts_up =
        |row: &Row| matches!([2, 3].map(|column| row.whole(column)), [Ok(a), Ok(b)] if b.checked_sub(a) == Some(1));
    let is_spoilt = |row: &&Row| row.width() == first.width() && row.is_mostly_numbers() && !counts_up(row);
    let first = preview.above(&first).iter().find(is_spoilt).unwrap_or(&first).clone();
    // pandas numbers the columns in a first row, and the rows in a first column.
    let skipped = usize::from(first.cell(0).is_empty() || !fits(first.width()));
    let columns = skipped..first.width();
    let is_header = columns.clone().zip(0..).all(|(column, number)| first.whole(column) == Ok(number));
    let sum = |row: &Row| columns.clone().filter_map(|column| row.float(column).ok()).sum::<f32>();
    let are_probabilities = preview.below(&first).first().is_some_and(|row| (sum(row) - 1.0).abs() < 0.01);
    if !fits(columns.len()) || are_probabilities || preview.above(&first).iter().any(|row| row.width() >= columns.len())
    {
        return Ok(None);
    }
    let mut rows = Rows::of_numbers(input, &first, is_header);
    let mut values = Vec::new();
    while let Some(row) = rows.next_row()? {
        if row.width() > columns.end || values.len() as u64 > 4 * input.len() {
            return Err(row
                .error(format!("the row has {} numbers, and the first has {}", row.width(), columns.end))
                .into());
        }
        for column in columns.clone() {
            values.push(row.float(column)?);
        }
    }
    check_ending(input, &first)?;
    let array = Array::from_values(vec![values.len() / columns.len(), columns.len()], &values)?;
    Ok(Some(PoseFile::new("numbers-csv", vec![Clip::bare((input.stem().to_owned(), array))])))
}
