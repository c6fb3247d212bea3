//! Class maps as people type or save them.

use fallscope_core::ParseError;
use fallscope_formats::{
    Error, Input,
    table::{Preview, Row, Rows},
};
use fallscope_score::ClassMap;

fn pair(text: &str) -> Option<(String, String)> {
    let (old, new) = text.split_once('=').map(|(old, new)| (old.trim(), new.trim()))?;
    (!old.is_empty() && !new.is_empty()).then(|| (old.into(), new.into()))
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
        [old, new] => Some((old.into(), new.into())),
        [both] => pair(both),
        _ => None,
    }
}

/// A table with an old and a new name in each row. A header does no harm, as it names no class.
pub fn read_class_map(input: &Input) -> Result<ClassMap, Error> {
    let bytes = input.bytes()?;
    let located = |error: Error| error.remedy("give each row an old name and a new one").in_file(&input.path);
    let first = Preview::of(&bytes[..bytes.len().min(Preview::BYTES)]).find(row_pair);
    let (first, _) = first.ok_or_else(|| located(Error::new("no row has two names")))?;
    let (mut rows, mut pairs) = (Rows::starting_at(bytes.as_slice(), &first), Vec::new());
    while let Some(row) = rows.next_row().map_err(|error| located(Error::new(error)))? {
        pairs.push(row_pair(row).ok_or_else(|| located(Error::new(row.error("this is no pair of names"))))?);
    }
    Ok(ClassMap { name: input.name().into(), pairs })
}
