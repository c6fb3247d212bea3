//! SAFER-Activities' annotation files: `Action`, `Start Time` and `End Time`, one file for all cameras of a recording.

use fallscope_core::{Clock, FrameRate, Gaps, Marks, vocabulary::Vocabulary};

use super::{
    Format, Reading,
    builder::{Builder, Key},
    columns::{self, RECORDING},
    file::File,
};
use crate::table::{Row, Rows, TableError};

pub(super) fn read(file: &File) -> Reading {
    let columns = |row: &Row| Some([row.column(&["action"])?, row.column(&["starttime"])?, row.column(&["endtime"])?]);
    let Some((header, [action, start, end])) = file.preview().find(columns) else { return Ok(None) };
    let has_clock_times = file.preview().below(&header).iter().any(|row| row.cell(start).contains(':'));
    if !has_clock_times || header.column(RECORDING).is_some_and(|column| column > 0 || header.width() > 4) {
        return Ok(None);
    }
    let mut builder = Builder::default();
    let entry = builder.entry(Key::named(file.stem()));
    let (mut rows, mut recording) = (Rows::below(file.bytes, &header), None);
    while let Some(row) = rows.next_row()? {
        // The benchmark ignores the first column, but one that names several recordings makes this another table.
        if header.column(RECORDING).is_some() && recording.get_or_insert_with(|| row.cell(0).to_owned()) != row.cell(0)
        {
            return Ok(None);
        } else if [action, start, end].iter().any(|&column| row.cell(column).is_empty()) {
            builder.leave_out("rows without an action, a start or an end", row.line());
            continue;
        }
        match [time(row, start)?, time(row, end)?] {
            [start, end] if end < start => builder.leave_out("spans that end before they start", row.line()),
            span => _ = builder.seconds(entry, row.name(action), span, row.line())?,
        }
    }

    let classes = builder.annotations.classes.names();
    let knows_all = |vocabulary: &Vocabulary| classes.iter().all(|name| vocabulary.macro_class(name).is_some());
    let fitting: Vec<_> = [Vocabulary::Safer, Vocabulary::Wheelchair].into_iter().filter(knows_all).collect();
    builder.annotations.vocabulary = fitting.first().copied().filter(|_| fitting.len() == 1);
    builder.annotations.gaps = Some(Gaps::Unlabelled);
    let entry = builder.at(entry);
    entry.fps = fitting.first().map(|_| FrameRate::SAFER);
    (entry.clock, entry.labels_prefix) = (Clock::Safer, true);
    if let Marks::Seconds(marks) = &entry.marks {
        // Of the rows that cover a frame, the action that first appears latest in the file wins.
        entry.priorities = marks.iter().map(|mark| f32::from(mark.class.0)).collect();
    }
    Ok(Some(builder.finish(Format::SaferCsv)))
}

fn time(row: &Row, column: usize) -> Result<f64, TableError> {
    let cell = row.cell(column);
    let without_days = cell.split_once(':').filter(|_| cell.matches(':').count() == 3).map_or(cell, |(_, rest)| rest);
    columns::clock(without_days).ok_or_else(|| row.expected(column, "a time such as 00:01:02.345"))
}
