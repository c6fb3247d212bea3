//! DeepLabCut's CSV: header rows of `scorer`, perhaps `individuals`, `bodyparts` and `coords`, then a row a frame.

use std::collections::HashMap;

use super::{
    Reading,
    sheet::Sheet,
    wide::{Columns, read_rows},
};
use crate::{
    Error, Input,
    table::{Preview, key},
};

pub fn read(input: &Input, preview: &Preview) -> Reading {
    let Some((header, ())) = preview.find(|row| (key(row.cell(0)) == "coords").then_some(())) else { return Ok(None) };
    let above = |title: &str| preview.above(&header).iter().find(|row| key(row.cell(0)) == title);
    let Some(parts) = above("bodyparts") else { return Ok(None) };
    let individuals = preview.above(parts).last().filter(|row| key(row.cell(0)) != "scorer");
    let individual = |column| individuals.map_or("", |row| row.cell(column));
    let cells = 1..header.width();
    let places: HashMap<_, _> = cells
        .clone()
        .map(|column| ((individual(column), parts.cell(column), key(header.cell(column))), column))
        .collect();

    // `single` holds the landmarks that belong to nobody.
    let xs: Vec<_> =
        cells.filter(|&column| key(header.cell(column)) == "x" && individual(column) != "single").collect();
    let person = |xs: &[usize]| {
        let names = xs.iter().map(|&column| parts.cell(column).to_owned()).collect();
        Columns::new(names, |name, word| places.get(&(individual(xs[0]), name, word.to_owned())).copied())
    };
    let people: Option<Vec<_>> = xs.chunk_by(|&a, &b| individual(a) == individual(b)).map(person).collect();
    let people =
        people.filter(|people| !people.is_empty() && people.iter().all(|person| person.names == people[0].names));
    let unlike = || Error::new("the header does not give each individual the same body parts, with x and y");
    let people = people.ok_or_else(|| unlike().at(format!("line {}", parts.line())))?;

    // The index is the frame, or for labelled images a path that can take several columns.
    let mut sheet = Sheet::default();
    sheet.frame = Some(xs[0] - 1);
    read_rows("deeplabcut", input, &header, sheet, &people).map(Some)
}
