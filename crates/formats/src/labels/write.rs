//! Labels as CSV that this crate reads back unchanged, and that a spreadsheet shows as text.

use std::io::{self, Write};

use fallscope_core::{Annotated, Annotations, LabelSet, Marks, Timeline};

use crate::table::escape;

/// The first line of a frame CSV.
pub const FRAME_HEADER: &str = "recording,frame,label,confidence";

/// The labels that are given frame by frame, and the frame of the first: for windows, the first one's centre.
fn rows_of(entry: &Annotated) -> Option<(&Timeline, usize)> {
    match &entry.marks {
        Marks::Dense(rows) => Some((rows, 0)),
        Marks::Windows { rows, span } => Some((rows, span.unwrap_or(0) / 2)),
        Marks::Frames(_) | Marks::Seconds(_) => None,
    }
}

fn unfit(entry: &Annotated, problem: &str) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidInput, format!("the labels of `{}` {problem}", entry.name))
}

/// Writes [`FRAME_HEADER`] and the rows of every recording.
pub fn write_frames(annotations: &Annotations, mut out: impl Write) -> io::Result<()> {
    writeln!(out, "{FRAME_HEADER}")?;
    annotations.recordings.iter().try_for_each(|entry| write_frame_rows(entry, &annotations.classes, &mut out))
}

/// Writes one row for each frame or window. The confidence is the label's probability, where there is one.
pub fn write_frame_rows(entry: &Annotated, classes: &LabelSet, mut out: impl Write) -> io::Result<()> {
    let (rows, first) = rows_of(entry).ok_or_else(|| unfit(entry, "are spans, not frames"))?;
    let recording = escape(&entry.name);
    let mut chunk = Vec::new();
    let mut number = core::fmt::NumBuffer::new();
    for (span, class) in rows.runs() {
        let label = format!(",{},", escape(class.map_or("", |class| classes.name(class))));
        for row in span.range() {
            for part in [&recording, ",", (first + row).format_into(&mut number), &label] {
                chunk.extend_from_slice(part.as_bytes());
            }
            let confidence = entry
                .probabilities
                .as_ref()
                .zip(class)
                .and_then(|(p, class)| p.values.get(row * p.classes + class.index()));
            if let Some(&confidence) = confidence.filter(|confidence| confidence.is_finite()) {
                // Four decimals, without the float formatter, which would take most of the time.
                let parts = (f64::from(confidence).clamp(0.0, 1.0) * 1e4).round() as u32;
                let digit = |place: u32| b'0' + (parts / place % 10) as u8;
                chunk.extend([digit(10_000), b'.', digit(1000), digit(100), digit(10), digit(1)]);
            }
            chunk.push(b'\n');
            if chunk.len() >= 64 << 10 {
                out.write_all(&chunk)?;
                chunk.clear();
            }
        }
    }
    out.write_all(&chunk)
}

/// Writes `recording,first_frame,last_frame,label`, as in a dataset folder. A recording without labels gets a row with
/// only its name.
pub fn write_segments(annotations: &Annotations, out: impl Write) -> io::Result<()> {
    let mut out = io::BufWriter::new(out);
    writeln!(out, "recording,first_frame,last_frame,label")?;
    for entry in &annotations.recordings {
        let mut spans: Vec<_> = match (rows_of(entry), &entry.marks) {
            (Some((rows, first)), _) => {
                rows.segments().iter().map(|s| (first + s.span.start, first + s.span.end, s.class)).collect()
            }
            (_, Marks::Frames(marks)) => marks.iter().map(|mark| (mark.start, mark.end, mark.class)).collect(),
            _ => return Err(unfit(entry, "are in seconds, not frames")),
        };
        spans.retain(|(start, end, _)| start < end);
        let recording = escape(&entry.name);
        if spans.is_empty() {
            writeln!(out, "{recording},,,")?;
        }
        for (start, end, class) in spans {
            writeln!(out, "{recording},{start},{},{}", end - 1, escape(annotations.classes.name(class)))?;
        }
    }
    out.flush()
}
