//! Tables without a header, known by which columns hold numbers: Audacity, sed_eval, ELAN's text export, UR Fall,
//! class names, and plain lists of frames.

use std::cmp::Reverse;

use fallscope_core::LabelSet;

use super::{
    Content, Format, LabelError, Reading,
    builder::is_fraction,
    columns::{About, Unit},
    file::File,
    frame_table, lists,
    span_table::{self, Label, Until},
};
use crate::table::{Row, Rows, excerpt};

/// UR Fall's codes describe posture: its clips of daily activities have all three, and no fall.
const UR_FALL_CODES: [(&str, &str); 3] = [("-1", "not_lying"), ("0", "transition"), ("1", "lying")];

fn time(row: &Row, column: usize) -> Option<f64> {
    Unit::Seconds.seconds(row, column).ok()
}

/// The greatest wins a tie.
fn commonest<T: Ord + Copy>(values: impl Iterator<Item = T>) -> Option<T> {
    let mut values: Vec<T> = values.collect();
    values.sort_unstable();
    values.chunk_by(T::eq).max_by_key(|equal| equal.len()).map(|equal| equal[0])
}

pub(super) fn read(file: &File) -> Reading {
    let first_number = |row: &Row| (0..row.width().min(4)).find(|&column| time(row, column).is_some());
    let preview = file.preview();
    let Some((first, _)) = preview.find(|row| first_number(row).filter(|_| row.width() > 1)) else { return Ok(None) };
    let rows: Vec<&Row> =
        std::iter::once(&first).chain(preview.below(&first)).filter(|row| row.cell(0) != "\\").collect();
    // The shape is that of most rows, so that one bad cell is reported and does not hide the format.
    let Some(names) = commonest(rows.iter().filter_map(|row| first_number(row)).map(Reverse)) else { return Ok(None) };
    let Reverse(names @ 0..=2) = names else { return Ok(None) };
    let numbers_in = |row: &Row| (names..row.width()).take_while(|&column| time(row, column).is_some()).count();
    // Audacity's labels can be empty or numbers, so rows that end in text have the say.
    let before_text = rows
        .iter()
        .map(|row| (numbers_in(row), row))
        .filter(|(n, row)| (1..row.width().saturating_sub(names)).contains(n));
    let before_text = commonest(before_text.map(|(numbers, _)| numbers));
    let (numbers, has_text) = (before_text.unwrap_or_else(|| numbers_in(&first)), before_text.is_some());

    if names == 0
        && numbers == 1
        && has_text
        && let Some(found) = lists::class_names(file, &first)?
    {
        return Ok(Some(found));
    }
    // A wider row above is a header that no format knows, and the columns could then mean anything.
    if preview.above(&first).iter().any(|row| row.width() > 1) {
        return Ok(None);
    }
    let most = |test: &dyn Fn(&Row) -> bool| 2 * rows.iter().filter(|row| test(row)).count() > rows.len();
    let counts_up =
        rows.windows(2).filter(|pair| time(pair[0], names).map(|t| t + 1.0) == time(pair[1], names)).count();
    let are_frames = 2 * counts_up >= rows.len() && most(&|row| row.whole(names).is_ok());
    let about = About { recording: (names > 0).then_some(0), ..About::default() };
    let frames = frame_table::Columns { about, frame: Some(names), label: Some(names + 1), ..Default::default() };
    let all_rows = || Rows::starting_at(file.bytes, &first);

    if names == 1 && most(&is_ur_fall) {
        return read_ur_fall(file, frames, all_rows());
    }
    if are_frames && names < 2 && most(&|row| row.width() == names + 2 && !is_fraction(row.cell(names + 1))) {
        return frames.read(file, all_rows(), Format::FrameCsv);
    }
    let is_tabbed = first.delimiter() == b'\t';
    let (about, end, label) = match (numbers, has_text) {
        (2, true) if names == 0 && is_tabbed => (about, 1, Label::From(2)),
        (2, true) => (about, names + 1, Label::Column(names + 2)),
        (3, false) if is_tabbed && most(&|row| row.whole(names + 2).is_ok()) => {
            (about, names + 1, Label::Column(names + 2))
        }
        // ELAN: tier, participant, then begin, end and duration, each in up to three forms.
        (3 | 6 | 9, true) if names > 0 && is_tabbed => {
            (About { tier: Some(0), ..About::default() }, names + numbers / 3, Label::Column(names + numbers))
        }
        _ => return Ok(None),
    };
    if !most(&|row| time(row, names).zip(time(row, end)).is_some_and(|(start, end)| 0.0 <= start && start <= end)) {
        return Ok(None);
    }
    let unit = match (about.tier, rows.iter().all(|row| row.cell(end).parse::<u64>().is_ok())) {
        (Some(_), true) => Unit::Milliseconds,
        (None, true) => Unit::Unstated,
        (_, false) => Unit::Seconds,
    };
    let columns = span_table::Columns { about, start: names, until: Until::End(end), unit, label };
    Ok(Some(columns.read(file, all_rows)?.finish(if about.tier.is_some() {
        Format::Elan
    } else {
        Format::OnsetOffset
    })))
}

fn is_ur_fall(row: &Row) -> bool {
    let is_its_name =
        row.cell(0).to_lowercase().split_once('-').is_some_and(|(kind, _)| ["fall", "adl"].contains(&kind));
    (is_its_name || row.width() == 11)
        && row.number(2).is_ok_and(|code| code.is_some_and(|code| [-1.0, 0.0, 1.0].contains(&code)))
}

fn read_ur_fall(file: &File, columns: frame_table::Columns, rows: Rows) -> Reading {
    let mut found = frame_table::Columns { counts_from_one: true, ..columns }.read(file, rows, Format::UrFall)?;
    if let Some(Content::Labels { annotations, .. }) = found.as_mut().map(|found| &mut found.content) {
        if let Some(code) = annotations
            .classes
            .names()
            .iter()
            .find(|code| UR_FALL_CODES.iter().all(|known| known.0 != LabelSet::key(code)))
        {
            return Err(LabelError::new(format!("`{}` is not one of UR Fall's codes, -1, 0 and 1", excerpt(code))));
        }
        *annotations =
            std::mem::take(annotations).renamed(&UR_FALL_CODES.map(|(code, name)| (code.into(), name.into())));
        let camera = file.stem().split('-').find(|part| part.starts_with("cam"));
        annotations.recordings.iter_mut().for_each(|entry| entry.camera = camera.map(str::to_owned));
    }
    Ok(found)
}
