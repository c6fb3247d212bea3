//! The lists that go with labels: the recordings of a split, and the names of class ids.

use std::collections::HashSet;

use fallscope_core::{LabelSet, limits};

use super::{
    Content, Format, LabelError, LabelFile, Reading, Split,
    columns::RECORDING,
    file::{File, file_name, stem},
};
use crate::table::{Row, Rows};

const SPLIT_WORDS: [&str; 6] = ["split", "train", "test", "val", "bundle", "list"];

/// Reads a file that is known to list recordings: one a line, or in a table's recording column.
pub fn read_split(path: &str, bytes: &[u8]) -> Result<Split, LabelError> {
    let file =
        File::of_text(path, bytes)?.ok_or_else(|| LabelError::new("a split is text, with one recording a line"))?;
    file.text()?;
    let mut recordings = Vec::new();
    if let Some((header, column)) = file.preview().find(|row| row.column(RECORDING)) {
        let mut rows = Rows::below(file.bytes, &header);
        while let Some(row) = rows.next_row()? {
            recordings.push(row.name(column).to_owned());
        }
    } else {
        recordings.extend(file.lines().map(|(_, line)| String::from_utf8_lossy(line).trim_matches('"').to_owned()));
    }
    let mut seen = HashSet::new();
    recordings.retain(|name| !name.is_empty() && seen.insert(name.clone()));
    if recordings.is_empty() {
        return Err(LabelError::new("the split lists no recording"));
    }
    Ok(Split { name: file.stem().to_owned(), recordings })
}

/// A split looks like one label a line, but no line repeats, and the lines are file names or the file is named as one.
pub(super) fn read(file: &File) -> Reading {
    let mut seen = HashSet::new();
    let (mut with_extension, mut with_digit) = (0, 0);
    for (_, line) in file.lines() {
        let Ok(name) = str::from_utf8(line) else { return Ok(None) };
        if !seen.insert(name) || name.contains([',', ';', '\t', '{', '<']) || name.split(' ').count() > 4 {
            return Ok(None);
        }
        with_extension += usize::from(stem(name) != file_name(name));
        with_digit += usize::from(name.contains(|c: char| c.is_ascii_digit()) && name.parse::<f64>().is_err());
    }
    let name = file_name(file.path).to_lowercase();
    let mut words = name.split(|c: char| !c.is_alphabetic());
    let is_named_as_one = words.any(|word| SPLIT_WORDS.iter().any(|known| word.starts_with(known)));
    let are_ids = seen.len() > 1 && with_digit == seen.len();
    if seen.is_empty() || !(with_extension == seen.len() || are_ids || is_named_as_one) {
        return Ok(None);
    }
    let content = Content::Split(read_split(file.path, file.bytes)?);
    Ok(Some(LabelFile { format: Format::SplitList, content, warnings: Vec::new() }))
}

/// MS-TCN's `mapping.txt`: an id and a name a row, from `first` on. Where a name repeats, the rows are frames instead.
pub(super) fn class_names(file: &File, first: &Row) -> Reading {
    let (mut ids, mut keys, mut names) = (HashSet::new(), HashSet::new(), Vec::new());
    let mut rows = Rows::starting_at(file.bytes, first);
    while let Some(row) = rows.next_row()? {
        let name = row.cells().skip(1).collect::<Vec<_>>().join(" ");
        let Ok(id) = row.cell(0).parse::<i32>() else { return Ok(None) };
        let is_name = !name.is_empty() && (row.width() == 2 || row.delimiter() == b'\t');
        if !is_name || !ids.insert(id) || !keys.insert(LabelSet::key(&name)) || names.len() == limits::CLASSES {
            return Ok(None);
        }
        names.push((id.to_string(), name));
    }
    let found = LabelFile { format: Format::ClassNames, content: Content::ClassNames(names), warnings: Vec::new() };
    Ok((ids.len() > 1).then_some(found))
}
