//! The SAFER benchmark's results on ImViA: `Predicted` and `GT` for each window, scored by row order alone.

use fallscope_core::{Marks, Timeline, vocabulary};

use super::{
    Format, Reading,
    builder::{Builder, Key, frame_count},
    file::File,
};
use crate::table::{Row, Rows, key};

const NON_FALL: &str = "non_fall";

pub(super) fn read(file: &File) -> Reading {
    let columns = |row: &Row| Some((row.column(&["predicted"])?, row.column(&["gt"])?));
    let Some((header, (predicted, truth))) = file.preview().find(columns) else { return Ok(None) };
    let name = file.stem().strip_suffix("_pred_gt");
    if name.is_none() && header.column(&["numdetections"]).is_none() {
        return Ok(None);
    }
    let other_tracks: Vec<usize> =
        (0..header.width()).filter(|&column| key(header.cell(column)).contains("action")).collect();
    let label = |row: &Row, column: usize| match key(row.cell(column)).as_str() {
        "fall" => Ok(vocabulary::FALL),
        "nonfall" => Ok(NON_FALL),
        "noprediction" | "" => Ok(""),
        _ => Err(row.expected(column, "`fall`, `non_fall` or `No Prediction`")),
    };

    let mut sides: [(Builder, Timeline); 2] = Default::default();
    let mut rows = Rows::below(file.bytes, &header);
    while let Some(row) = rows.next_row()? {
        let any_falls = other_tracks.iter().any(|&column| key(row.cell(column)) == "fall");
        let labels = [if any_falls { vocabulary::FALL } else { label(row, predicted)? }, label(row, truth)?];
        for ((builder, timeline), label) in sides.iter_mut().zip(labels) {
            timeline.push(builder.class(label, row.line())?, 1);
            frame_count(timeline.frames() as u64, row.line())?;
        }
    }
    let [predicted, truth] = sides.map(|(mut builder, rows)| {
        let entry = builder.entry(Key::named(name.unwrap_or(file.stem())));
        builder.at(entry).marks = Marks::Windows { rows, span: None };
        builder
    });
    Ok(Some(predicted.finish_with_truth(Format::Imvia, Some(truth))))
}
