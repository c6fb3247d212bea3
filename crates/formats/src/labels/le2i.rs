//! Le2i (ImViA) annotation files: the fall's first and last frame on a line each, counted from 1, then one line
//! `frame,code,left,top,right,bottom` for each frame.

use fallscope_core::{Gaps, vocabulary};

use super::{
    Format, LabelError, Reading,
    builder::{Builder, Key, frame_count},
    file::File,
};

fn integers(line: &[u8]) -> Option<Vec<i64>> {
    let cells = str::from_utf8(line).ok()?.split([',', ';', '\t']).map(str::trim).filter(|cell| !cell.is_empty());
    cells.take(7).map(|cell| cell.parse().ok()).collect()
}

pub(super) fn read(file: &File) -> Reading {
    let (mut bounds, mut last_box) = (Vec::new(), None);
    for (line, text) in file.lines() {
        match integers(text).as_deref() {
            Some([]) => {}
            // In a few of the dataset's files the two lines stand among the boxes.
            Some(&[frame]) if frame >= 0 && bounds.len() < 2 => bounds.push((line, frame as u64)),
            Some(&[frame, _, _, _, _, _]) if frame > 0 && (frame == 1 || last_box.is_some() || bounds.len() == 2) => {
                last_box = last_box.max(Some((frame as u64, line)));
            }
            _ if bounds.len() == 2 && last_box.is_some() => {
                return Err(LabelError::at(line, "the line should be six whole numbers: a frame, a code and a box"));
            }
            _ => return Ok(None),
        }
    }
    let is_named_as_le2i = file.stem().to_lowercase().starts_with("video (");
    if last_box.is_none() && !(bounds.len() == 2 && is_named_as_le2i) {
        return Ok(None);
    }

    let mut builder = Builder::default();
    let entry = builder.entry(Key::named(&name(file)));
    builder.at(entry).frames = last_box.map(|(frames, line)| frame_count(frames, line)).transpose()?;
    builder.class(vocabulary::FALL, 1)?;
    builder.annotations.gaps = Some(Gaps::Other);
    match bounds[..] {
        [(_, 0), (_, 0)] => {}
        [(line, first), (_, last)] if first == 0 || last < first => {
            return Err(LabelError::at(
                line,
                format!("a fall cannot run from frame {first} to {last}; frames count from 1"),
            ));
        }
        [(line, first), (_, last)] => {
            builder.frames(entry, vocabulary::FALL, [first - 1, last], line)?;
            builder.at(entry).frames = builder.at(entry).frames.filter(|&frames| frames as u64 >= last);
        }
        [(line, _)] => return Err(LabelError::at(line, "the fall has a first frame but no last one")),
        _ => {
            builder.annotations.gaps = Some(Gaps::Unlabelled);
            let remedy = "two first lines of `0` say that there is no fall";
            builder.warnings.push(format!("the fall's frames are missing, so the recording is not labelled; {remedy}"));
        }
    }
    Ok(Some(builder.finish(Format::Le2i)))
}

/// Every room has a `video (1)`, so in the dataset's own folders the room goes first, as in SAFER's results.
fn name(file: &File) -> String {
    let mut folders = file.path.rsplit(['/', '\\']).skip(1);
    match (folders.next(), folders.next()) {
        (Some("Annotation_files" | "Annotations_files"), Some(room)) => format!("{room}_{}", file.stem()),
        _ => file.stem().to_owned(),
    }
}
