//! One label a frame and nothing else: on a line each, as in MS-TCN's truth, or all on one line, as in its results.

use fallscope_core::{Marks, Timeline};

use super::{
    Format, LabelError, Reading,
    builder::{Builder, Key, frame_count, is_fraction},
    columns::{LABEL, PREDICTED, TRUTH},
    file::{File, file_name, first_line},
};
use crate::table::{excerpt, key};

const RESULT_HEADER: &[u8] = b"### Frame level recognition";

/// Whether a line could name a class, and is not prose, code or a row of a table.
fn is_label(text: &str) -> bool {
    let is_number = |word: &&str| word.parse::<f64>().is_ok();
    let words = || text.split_whitespace();
    text.len() <= 120
        && words().count() <= 8
        && words().filter(is_number).count() < 2
        && !text.contains(|c: char| c.is_control() || [',', ';', '{', '}', '=', '"'].contains(&c))
        && !is_fraction(text)
}

/// Splits off the first piece, as `piece` measures it, and its repeats; gives the piece and how often it stands there.
/// Labels come in long runs, so this compares bytes where a parser would look each label up.
fn take_run<'a>(bytes: &mut &'a [u8], piece: impl Fn(&[u8]) -> usize) -> Option<(&'a [u8], usize)> {
    let length = Some(piece(bytes)).filter(|&length| length > 0)?;
    let (earlier, later) = (&bytes[..bytes.len() - length], &bytes[length..]);
    let blocks =
        earlier.as_chunks::<32>().0.iter().zip(later.as_chunks::<32>().0).take_while(|(a, b)| a == b).count() * 32;
    let same = blocks + earlier[blocks..].iter().zip(&later[blocks..]).take_while(|(a, b)| a == b).count();
    let mut count = 1 + same / length;
    // The last of several lines that end in CR may go on with an LF.
    count -= usize::from(count > 1 && piece(&bytes[(count - 1) * length..]) != length);
    Some((&bytes.split_off(..count * length)?[..length], count))
}

fn finish(mut builder: Builder, name: &str, timeline: Timeline, format: Format) -> Reading {
    let entry = builder.entry(Key::named(name));
    builder.at(entry).marks = Marks::Dense(timeline);
    Ok(Some(builder.finish(format)))
}

pub(super) fn read(file: &File) -> Reading {
    let (mut builder, mut timeline) = (Builder::default(), Timeline::default());
    let (mut rest, mut next_line, mut blank_line) = (file.bytes, 1, None);
    while let Some((bytes, count)) = take_run(&mut rest, |bytes| first_line(bytes).len()) {
        let line = next_line;
        next_line += count;
        let text = String::from_utf8_lossy(bytes);
        let label = text.trim().trim_end_matches([',', ';']);
        let label = label.strip_circumfix('"', '"').unwrap_or(label);
        // A title stands once, above a blank line.
        let is_title = || {
            let has_gap = !rest.is_empty() && first_line(rest).trim_ascii().is_empty();
            line == 1 && has_gap && label.contains(' ') && memchr::memmem::find(rest, label.as_bytes()).is_none()
        };
        let is_header = || count == 1 && [LABEL, PREDICTED, TRUTH].concat().contains(&key(label).as_str());
        // A spreadsheet writes an empty cell of a single column as a pair of quotes.
        if label.is_empty() && !text.contains('"') {
            blank_line = blank_line.or((timeline.frames() > 0).then_some(line));
            continue;
        } else if label.starts_with('#') || (timeline.frames() == 0 && (is_header() || (count == 1 && is_title()))) {
            continue;
        }
        let known = builder.annotations.classes.len();
        let class = builder.class(label, line)?;
        if builder.annotations.classes.len() > known {
            let is_prose = known >= 30 && 2 * known > timeline.frames();
            if is_prose || (!is_label(label) && timeline.frames() < 4 * known.max(1)) {
                return Ok(None);
            } else if !is_label(label) {
                return Err(LabelError::at(
                    line,
                    format!("`{}` is not one label, as the lines above are", excerpt(label)),
                ));
            }
        }
        if let Some(line) = blank_line.take() {
            builder.leave_out("blank lines, which were skipped,", line);
        }
        timeline.push(class, frame_count(count as u64, line)?);
        frame_count(timeline.frames() as u64, line)?;
    }
    if timeline.frames() < 2 {
        return Ok(None);
    }
    file.text()?;
    finish(builder, file.stem(), timeline, Format::Lines)
}

pub(super) fn read_result(file: &File) -> Reading {
    let has_header = file.bytes.trim_ascii_start().starts_with(RESULT_HEADER);
    let mut lines = file.lines().peekable();
    let is_one_long_line =
        |line: &[u8]| line.iter().filter(|&&byte| byte == b' ').count() > 8 && file.lines().count() == 1;
    if !has_header && !lines.peek().is_some_and(|(_, line)| is_one_long_line(line)) {
        return Ok(None);
    }
    let (mut builder, mut timeline) = (Builder::default(), Timeline::default());
    let word = |bytes: &[u8]| bytes.iter().position(u8::is_ascii_whitespace).map_or(bytes.len(), |at| at + 1);
    for (line, mut rest) in lines {
        while let Some((bytes, count)) = take_run(&mut rest, word) {
            let label = String::from_utf8_lossy(bytes.trim_ascii());
            if !has_header && (!is_label(&label) || builder.annotations.classes.len() > 30 + timeline.frames() / 4) {
                return Ok(None);
            } else if !label.is_empty() {
                timeline.push(builder.class(&label, line)?, frame_count(count as u64, line)?);
                frame_count(timeline.frames() as u64, line)?;
            }
        }
    }
    if !has_header && 2 * timeline.segments().len() > timeline.frames() {
        return Ok(None);
    } else if timeline.frames() == 0 {
        return Err(LabelError::at(2, "no labels follow the heading; the file may be cut short"));
    }
    file.text()?;
    // MS-TCN names a result after its video, without an extension, so a dot may belong to the name.
    let name = if file.path.ends_with(".txt") { file.stem() } else { file_name(file.path) };
    finish(builder, name.trim_suffix(".gz"), timeline, Format::MsTcnResult)
}
