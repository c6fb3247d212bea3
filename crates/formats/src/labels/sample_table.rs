//! Tables with a time and a label in each row. A label holds until the next row's time.

use super::{
    Format, Reading,
    builder::Builder,
    columns::{self, About, Unit},
    file::File,
};
use crate::table::{Row, Rows, key};

/// The span that a recording's latest rows are still extending.
struct Open {
    label: String,
    line: usize,
    start: f64,
    latest: f64,
    /// The time between the latest two rows.
    step: f64,
}

pub(super) fn read(file: &File) -> Reading {
    let time = |header: &Row| {
        let units = header.cells().map(|name| Unit::named(&key(name)));
        units.enumerate().find_map(|(column, unit)| {
            Some((column, unit.filter(|unit| matches!(unit, Unit::Seconds | Unit::Milliseconds))?))
        })
    };
    let Some((header, (label, (time, unit)))) = file.preview().find(|row| Some((columns::label(row)?, time(row)?)))
    else {
        return Ok(None);
    };
    let (about, mut builder) = (About::of(&header), Builder::default());
    let close = |builder: &mut Builder, entry, open: &Open, end| match open.label.as_str() {
        "" => Ok(false),
        label => builder.seconds(entry, label, [open.start, end], open.line),
    };
    let mut spans: Vec<Open> = Vec::new();
    let mut rows = Rows::below(file.bytes, &header);
    while let Some(row) = rows.next_row()? {
        let (entry, now) = (about.entry(row, file.stem(), &mut builder)?, unit.seconds(row, time)?);
        let begin = |step| Open { label: row.name(label).to_owned(), line: row.line(), start: now, latest: now, step };
        match spans.get_mut(entry) {
            None => spans.push(begin(0.0)),
            Some(open) if now == open.latest && open.label == row.name(label) => {}
            Some(open) if now <= open.latest => {
                return Err(row
                    .error(format!("{now} s follows {} s; times must rise within a recording", open.latest))
                    .into());
            }
            Some(open) if open.label == row.name(label) => (open.step, open.latest) = (now - open.latest, now),
            Some(open) => {
                close(&mut builder, entry, open, now)?;
                *open = begin(now - open.latest);
            }
        }
    }
    for (entry, open) in spans.iter().enumerate() {
        if open.start == open.latest && !open.label.is_empty() && builder.warnings.is_empty() {
            let problem = "nothing says when the last label ends, so it lasts as long as the row before it";
            builder.warnings.push(format!("line {}: {problem}; a last row with an empty label ends it", open.line));
        }
        close(&mut builder, entry, open, open.latest + open.step)?;
    }
    Ok(Some(builder.finish(Format::TimeCsv)))
}
