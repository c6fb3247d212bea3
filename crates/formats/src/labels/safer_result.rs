//! The SAFER benchmark's `result.pkl`: for each video, one `[predicted, true, first frame]` for each window.

use std::io::{self, Write};

use fallscope_core::{Annotations, Marks, Timeline, limits, vocabulary::NO_LABEL};

use super::{
    Format, LabelError, LabelFile,
    builder::{Builder, Key},
};
use crate::{
    pickle::{Value, Writer},
    table::excerpt,
};

/// A small pickle can refer to one long list any number of times.
const ROWS: usize = 10 * limits::FRAMES;

fn fields(row: Value<'_>) -> Option<([&str; 2], usize)> {
    Some(([row.at(0)?.str()?, row.at(1)?.str()?], row.at(2)?.count()?))
}

/// Reads a pickle of results. `Ok(None)` means that it holds something else.
pub fn from_pickle(root: Value) -> Result<Option<LabelFile>, LabelError> {
    let Some(videos) = root.entries() else { return Ok(None) };
    if videos.clone().find_map(|(_, rows)| rows.at(0)).and_then(fields).is_none() {
        return Ok(None);
    }
    let mut sides: [Builder; 2] = Default::default();
    let (mut total, mut uneven) = (0, None);
    for (name, rows) in videos {
        let name = name.str().ok_or_else(|| LabelError::new("a key of the results is not a video's name"))?;
        let fault = |problem: &str| LabelError::new(format!("`{}`: {problem}", excerpt(name)));
        let rows = rows.items().ok_or_else(|| fault("its rows are not a list"))?;
        total += rows.len();
        if rows.len() > limits::FRAMES || total > ROWS {
            return Err(fault(&format!("a video can have at most {} rows, and a file {ROWS}", limits::FRAMES)));
        }
        let mut timelines: [Timeline; 2] = Default::default();
        for (position, row) in rows.enumerate() {
            let shape = || fault(&format!("row {} is not [predicted name, true name, first frame]", position + 1));
            let (labels, start) = fields(row).ok_or_else(shape)?;
            uneven = uneven.or((start != position).then_some((name, position, start)));
            for ((builder, timeline), label) in sides.iter_mut().zip(&mut timelines).zip(labels) {
                timeline.push(builder.class(label, 0).map_err(|error| fault(&error.problem))?, 1);
            }
        }
        for (builder, rows) in sides.iter_mut().zip(timelines) {
            let entry = builder.entry(Key::named(name));
            builder.at(entry).marks = Marks::Windows { rows, span: None };
        }
    }
    let [mut predicted, truth] = sides;
    if let Some((name, position, start)) = uneven {
        let problem = format!("in `{}`, row {} starts at frame {start}, not {position}", excerpt(name), position + 1);
        predicted.warnings.push(format!("{problem}; rows are taken in order, as the benchmark's scorer takes them"));
    }
    Ok(Some(predicted.finish_with_truth(Format::SaferResult, Some(truth))))
}

/// Writes a `result.pkl` for the benchmark's own scorer. Both sides hold the same recordings in the same order, row for
/// row, as [`Marks::Windows`]. A row without a label is written as `no_label`.
pub fn write_result(predictions: &Annotations, truth: &Annotations, out: impl Write) -> io::Result<()> {
    let unfit = || io::Error::new(io::ErrorKind::InvalidInput, "predictions and truth do not label the same windows");
    if predictions.recordings.len() != truth.recordings.len() {
        return Err(unfit());
    }
    let mut pickle = Writer::new(io::BufWriter::new(out))?;
    pickle.begin_dict()?;
    for (predicted, actual) in predictions.recordings.iter().zip(&truth.recordings) {
        let (Marks::Windows { rows, .. }, Marks::Windows { rows: true_rows, .. }) = (&predicted.marks, &actual.marks)
        else {
            return Err(unfit());
        };
        if predicted.name != actual.name || rows.frames() != true_rows.frames() {
            return Err(unfit());
        }
        pickle.str(&predicted.name)?.begin_list()?;
        for (start, (label, true_label)) in (0..).zip(rows.labels().zip(true_rows.labels())) {
            let label = label.map_or(NO_LABEL, |class| predictions.classes.name(class));
            let true_label = true_label.map_or(NO_LABEL, |class| truth.classes.name(class));
            pickle.begin_list()?.str(label)?.str(true_label)?.int(start)?.end()?;
        }
        pickle.end()?;
    }
    pickle.finish()?.flush()
}
