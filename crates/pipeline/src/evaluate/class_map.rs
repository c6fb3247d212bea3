//! Class maps as people type or save them.

use fallscope_core::ParseError;
use fallscope_formats::{
    Error, Input,
    table::{Preview, Row, Rows},
};
use fallscope_score::ClassMap;

fn names(old: &str, new: &str) -> Option<(String, String)> {
    (!old.is_empty() && !new.is_empty()).then(|| (old.into(), new.into()))
}

fn pair(text: &str) -> Option<(String, String)> {
    text.split_once('=').and_then(|(old, new)| names(old.trim(), new.trim()))
}

/// A built-in map's name, or pairs such as `bend=other,run=walk`.
pub fn parse_class_map(text: &str) -> Result<ClassMap, ParseError> {
    let custom =
        || Some(ClassMap { name: ClassMap::CUSTOM.into(), pairs: text.split(',').map(pair).collect::<Option<_>>()? });
    ClassMap::named(text).or_else(custom).ok_or_else(|| {
        let names: Vec<_> = ClassMap::built_in().into_iter().map(|map| map.name).collect();
        ParseError::new(text, format!("a file, pairs such as OLD=NEW, or one of the maps {}", names.join(", ")))
    })
}

/// A row's old and new name: in two cells, or in one with `=` between them.
fn row_pair(row: &Row) -> Option<(String, String)> {
    match (0..row.width()).map(|column| row.name(column)).filter(|cell| !cell.is_empty()).collect::<Vec<_>>()[..] {
        [old, new] => names(old, new),
        [both] => pair(both),
        _ => None,
    }
}

/// A table with an old and a new name in each row: in that order, or under headers such as `from` and `to`.
pub fn read_class_map(input: &Input) -> Result<ClassMap, Error> {
    let bytes = input.bytes()?;
    let located = |error: Error| error.remedy("give each row an old name and a new one").in_file(&input.path);
    let preview = Preview::of(&bytes[..bytes.len().min(Preview::BYTES)]);
    let header = preview.find(|row| row.column(&["from", "old", "source"]).zip(row.column(&["to", "new", "target"])));
    let (mut rows, columns) = match (header, preview.find(row_pair)) {
        (Some((header, columns)), _) => (Rows::below(&bytes[..], &header), Some(columns)),
        (None, Some((first, _))) => (Rows::starting_at(&bytes[..], &first), None),
        (None, None) => return Err(located(Error::new("no row has two names"))),
    };
    let mut pairs = Vec::new();
    while let Some(row) = rows.next_row().map_err(|error| located(Error::new(error)))? {
        let pair = columns.map_or_else(|| row_pair(row), |(old, new)| names(row.name(old), row.name(new)));
        pairs.push(pair.ok_or_else(|| located(Error::new(row.error("this is no pair of names"))))?);
    }
    if pairs.is_empty() {
        return Err(located(Error::new("there is only a header")));
    }
    Ok(ClassMap { name: input.name().into(), pairs })
}
