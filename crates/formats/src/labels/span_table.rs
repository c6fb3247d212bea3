//! Tables with one span a row: a dataset's `labels.csv`, OmniFall's labels, and most tables that people type.

use fallscope_core::{Annotations, Ends, Marks, vocabulary};

use super::{
    Format, LabelError, Reading,
    builder::{Builder, Key},
    columns::{self, About, Unit},
    file::File,
};
use crate::table::{Row, Rows, TableError, key};

const START: &[&str] = &["start", "first", "begin", "onset", "from", "fallstart", "fallbegin"];
const END: &[&str] = &["end", "last", "stop", "offset", "to", "finish", "fallend"];
const DURATION: &[&str] = &["duration", "length"];

/// How a row says when its span is over.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Until {
    /// The header says that it is the last frame.
    Last(usize),
    End(usize),
    Duration(usize),
}

/// Where a row's label is.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Label {
    Column(usize),
    /// This column and all after it, which are its words.
    From(usize),
    /// The header says `fall_start`.
    Fall,
}

#[derive(Clone, Copy)]
pub(super) struct Columns {
    pub about: About,
    pub start: usize,
    pub until: Until,
    pub unit: Unit,
    pub label: Label,
}

pub(super) fn read(file: &File) -> Reading {
    let Some((header, (unit, until, start))) = file.preview().find(span_columns) else { return Ok(None) };
    let label = match columns::label(&header) {
        Some(column) => Label::Column(column),
        None if key(header.cell(start)).contains("fall") => Label::Fall,
        None => return Err(header.error("the table has spans but no `label` column").into()),
    };
    let columns = Columns { about: About::of(&header), start, until, unit, label };
    let has = |name: &&str| header.column(&[name]).is_some();
    let is_omnifall = ["path", "label", "start", "end", "subject", "cam"].iter().all(has);
    let (format, unit) = if is_omnifall { (Format::OmniFall, Unit::Seconds) } else { (Format::SegmentCsv, unit) };
    let mut builder = Columns { unit, ..columns }.read(file, || Rows::below(file.bytes, &header))?;
    if is_omnifall {
        let vocabulary = vocabulary::Vocabulary::OmniFall;
        let names: Vec<_> =
            (0..).zip(vocabulary.classes()).map(|(id, &name)| (format!("{id}"), name.to_owned())).collect();
        builder.annotations = Annotations { vocabulary: Some(vocabulary), ..builder.annotations.renamed(&names) };
    }
    Ok(Some(builder.finish(format)))
}

/// The best pair of columns: frames need no rounding, so they are taken where a table has times too.
fn span_columns(header: &Row) -> Option<(Unit, Until, usize)> {
    let keys: Vec<String> = header.cells().take(256).map(key).collect();
    let find = |words: &[&str]| -> Vec<(usize, Unit)> {
        let unit =
            |key: &str| words.iter().find_map(|word| Unit::named(key.strip_prefix(word).or(key.strip_suffix(word))?));
        keys.iter().enumerate().filter_map(|(column, key)| Some((column, unit(key)?))).collect()
    };
    let starts = Some(find(START)).filter(|starts| !starts.is_empty())?;
    let until = |column: usize| if keys[column].contains("last") { Until::Last(column) } else { Until::End(column) };
    let ends = find(END).into_iter().map(|(column, unit)| (until(column), unit));
    let untils = ends.chain(find(DURATION).into_iter().map(|(column, unit)| (Until::Duration(column), unit)));
    let pairs = untils.flat_map(|(until, unit)| {
        let fits = move |&&(_, other): &&(usize, Unit)| other == unit || other.max(unit) == Unit::Unstated;
        starts.iter().filter(fits).map(move |&(start, other)| (unit.min(other), until, start))
    });
    // A `duration` beside an end is as likely the whole recording's.
    pairs.min_by_key(|&(unit, until, start)| (matches!(until, Until::Duration(_)), unit, until, start))
}

impl Columns {
    fn end(&self) -> usize {
        let (Until::Last(column) | Until::End(column) | Until::Duration(column)) = self.until;
        column
    }

    /// `rows` may be called twice.
    pub fn read<'a>(self, file: &File, rows: impl Fn() -> Rows<'a>) -> Result<Builder, LabelError> {
        let mut builder = Builder::default();
        let unit = match self.unit {
            Unit::Unstated => self.unit_of(rows(), &mut builder.warnings)?,
            stated => stated,
        };
        let (mut rows, stem) = (rows(), file.stem());
        while let Some(row) = rows.next_row()? {
            // Audacity puts a label's range of frequencies on a line of its own.
            if row.cell(0) == "\\" {
                continue;
            }
            let label = match self.label {
                Label::Column(column) => row.name(column).to_owned(),
                Label::From(column) => row.cells().skip(column).collect::<Vec<_>>().join(" "),
                Label::Fall => vocabulary::FALL.to_owned(),
            };
            let bounds = [self.start, self.end()].map(|column| row.cell(column));
            let entry = self.about.entry(row, stem, &mut builder)?;
            let has_no_span = match self.label {
                Label::Fall => bounds == ["", ""] || bounds == ["0", "0"],
                _ => bounds == ["", ""] && label.is_empty(),
            };
            match unit {
                _ if has_no_span => {}
                Unit::Frames => builder.frames(entry, &label, self.frames(row)?, row.line())?,
                _ => _ = builder.seconds(entry, &label, self.seconds(row, unit)?, row.line())?,
            }
        }
        // A file of one recording's spans can have none.
        if self.about.recording.is_none() && builder.annotations.recordings.is_empty() {
            builder.entry(Key::named(stem));
        } else if unit == Unit::Frames && matches!(self.until, Until::End(_)) {
            settle_ends(&mut builder);
        }
        Ok(builder)
    }

    fn frames(&self, row: &Row) -> Result<[u64; 2], TableError> {
        let (start, end) = (row.whole(self.start)?, row.whole(self.end())?);
        match self.until {
            Until::Duration(_) => Ok([start, start.saturating_add(end)]),
            _ if end < start => Err(row.error(format!("the span ends at frame {end}, before it starts at {start}"))),
            Until::Last(_) | Until::End(_) => Ok([start, end.saturating_add(1)]),
        }
    }

    fn seconds(&self, row: &Row, unit: Unit) -> Result<[f64; 2], TableError> {
        let (start, end) = (unit.seconds(row, self.start)?, unit.seconds(row, self.end())?);
        Ok([start, if matches!(self.until, Until::Duration(_)) { start + end } else { end }])
    }

    /// The unit of columns that are only called `start` and `end`: a fraction or a clock time anywhere means seconds.
    fn unit_of(&self, mut rows: Rows, warnings: &mut Vec<String>) -> Result<Unit, TableError> {
        let mut all_have_points = true;
        while let Some(row) = rows.next_row()? {
            for column in [self.start, self.end()].into_iter().filter(|&column| !row.cell(column).is_empty()) {
                if !row.number(column).is_ok_and(|number| number.is_none_or(|number| number.fract() == 0.0)) {
                    return Ok(Unit::Seconds);
                }
                all_have_points &= row.cell(column).contains(['.', ',']);
            }
        }
        let (unit, taken, names) = match all_have_points {
            true => (Unit::Seconds, "seconds", "`first_frame` and `last_frame`"),
            false => (Unit::Frames, "frames", "`start_time` and `end_time`"),
        };
        warnings.push(format!("the spans have no unit and were taken as {taken}; if not, head their columns {names}"));
        Ok(unit)
    }
}

/// Decides from how neighbours meet whether `end` is a span's last frame, as the marks have taken it to be.
fn settle_ends(builder: &mut Builder) {
    let (mut included, mut excluded) = (0, 0);
    for entry in &builder.annotations.recordings {
        let Marks::Frames(marks) = &entry.marks else { continue };
        let mut spans: Vec<_> = marks.iter().map(|mark| (mark.start, mark.end - 1)).collect();
        spans.sort_unstable();
        spans.dedup();
        included += spans.iter().filter(|(start, end)| start == end).count();
        included += spans.windows(2).filter(|pair| pair[0].1 + 1 == pair[1].0).count();
        excluded += spans.windows(2).filter(|pair| pair[0].1 == pair[1].0).count();
    }
    let ends = if excluded > included { Ends::Excluded } else { Ends::Included };
    if (included == 0) == (excluded == 0) {
        let taken = if ends == Ends::Included { "its last frame" } else { "the frame after its last" };
        builder.warnings.push(format!("the file does not show what a span's end is; it was taken as {taken}"));
    }
    builder.annotations.ends = Some(ends);
    for entry in builder.annotations.recordings.iter_mut().filter(|_| ends == Ends::Excluded) {
        let Marks::Frames(marks) = &mut entry.marks else { continue };
        marks.iter_mut().for_each(|mark| mark.end -= 1);
    }
}
