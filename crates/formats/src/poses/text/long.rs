//! Tables with one row for each joint: `frame`, `landmark`, `x`, `y`, and perhaps `z`, a confidence and a person.

use std::collections::HashMap;

use fallscope_core::Layout;

use super::{
    Reading,
    columns::{CONFIDENCE, JOINT},
    grid::{Grid, keep_joints},
    sheet::{Sheet, at, check_ending},
};
use crate::{
    Error, Input, Result,
    poses::{Stated, Third, clip::JOINTS},
    table::{Preview, Row, Rows, key},
};

struct Header {
    joint: usize,
    /// x, y, then z, confidence or both.
    channels: Vec<usize>,
    has_z: bool,
}

impl Header {
    fn of(row: &Row) -> Option<Self> {
        let axis = |name: &str| {
            let spellings = ["", "position", "pos"].map(|word| [word, name].concat());
            row.column(&spellings.each_ref().map(String::as_str))
        };
        let (x, y, z) = (axis("x")?, axis("y")?, axis("z"));
        // `id` and `name` are a joint's only where nothing says that the rows are boxes.
        let joint =
            row.column(&JOINT[..if row.column(&["w", "width"]).is_some() { JOINT.len() - 2 } else { JOINT.len() }])?;
        let channels = [x, y].into_iter().chain(z).chain(row.column(&CONFIDENCE)).collect();
        Sheet::new(row).has_clock().then_some(Self { joint, channels, has_z: z.is_some() })
    }
}

/// The joints that the file has named so far. Those that it numbers keep their numbers.
#[derive(Default)]
struct Joints {
    names: Vec<String>,
    indices: HashMap<String, usize>,
    /// Whether each index has been seen.
    seen: Vec<bool>,
    latest: usize,
}

impl Joints {
    /// The joint that a row's `column` stands for, if that is the number of one that has been seen.
    #[inline(always)]
    fn numbered(&self, row: &Row, column: usize) -> Option<usize> {
        row.digits(column).map(|index| index as usize).filter(|&index| self.seen.get(index) == Some(&true))
    }

    /// The same for any cell.
    fn look_up(&mut self, row: &Row, column: usize) -> Result<usize> {
        let cell = row.cell(column);
        let index = if let Some(next) = self.next_named(cell) {
            next
        } else if let Ok(index) = cell.parse() {
            index
        } else if cell.starts_with(|c: char| c.is_ascii_digit()) || cell.is_empty() {
            row.whole(column)?.min(JOINTS as u64) as usize
        } else if let Some(&index) = self.indices.get(cell) {
            index
        } else {
            let known = self.names.iter().position(|name| key(name) == key(cell));
            self.names.extend(known.is_none().then(|| cell.to_owned()));
            *self.indices.entry(cell.to_owned()).or_insert(known.unwrap_or(self.names.len() - 1))
        };
        if index >= JOINTS {
            return Err(row.expected(column, &format!("one of at most {JOINTS} joints")).into());
        }
        self.seen.resize(self.seen.len().max(index + 1), false);
        (self.seen[index], self.latest) = (true, index);
        Ok(index)
    }

    /// The joint after the latest, if this is its name, as it is in nearly every row of a file that names them.
    fn next_named(&self, cell: &str) -> Option<usize> {
        let next = if self.latest + 1 < self.names.len() { self.latest + 1 } else { 0 };
        (self.names.get(next)? == cell).then_some(next)
    }

    /// The index of the first joint, and the number of joints. MediaPipe exports can leave landmarks out altogether.
    fn range(&self, are_landmarks: bool) -> (usize, usize) {
        let count = self.seen.len();
        let is_known = |count| Layout::ALL.iter().any(|layout| layout.joints().len() == count);
        match self.seen.split_first() {
            Some((false, rest)) if !rest.contains(&false) && is_known(rest.len()) => (1, rest.len()),
            _ if are_landmarks && self.names.is_empty() && (23..33).contains(&count) => (0, 33),
            _ => (0, count),
        }
    }
}

pub fn read(input: &Input, preview: &Preview) -> Reading {
    let Some((header_row, header)) = preview.find(Header::of) else { return Ok(None) };
    let (mut sheet, mut rows) = (Sheet::new(&header_row), Rows::of_numbers(input, &header_row, true));
    let (mut joints, mut grids, mut poses) = (Joints::default(), Vec::<Grid>::new(), 0);
    let (channels, mut values) = (header.channels.len(), [0.0; 4]);
    let check_density = |poses: usize, joints: usize| match poses as u64 * joints as u64 > 4 * input.len() {
        true => Err(at(&header_row, Error::new(format!("most frames have almost none of the {joints} joints")))),
        false => Ok(()),
    };
    while let Some(row) = rows.next_row()? {
        let place = sheet.place(row)?;
        let joint = match joints.numbered(row, header.joint) {
            Some(joint) => joint,
            None if row.cell(header.joint).is_empty() && row.cell(header.channels[0]).is_empty() => continue,
            None => joints.look_up(row, header.joint)?,
        };
        row.floats(&header.channels, &mut values)?;
        check_density(poses, joints.seen.len())?;
        if place.recording >= grids.len() {
            grids.resize_with(place.recording + 1, Grid::default);
        }
        let detections = &mut sheet.parts[place.recording].detections;
        poses -= detections.sightings.len();
        grids[place.recording].put(detections, place, joint, &values[..channels]);
        poses += detections.sightings.len();
    }
    check_ending(input, &header_row)?;

    let (first, count) = joints.range(key(header_row.cell(header.joint)).starts_with("landmark"));
    check_density(poses, count)?;
    for part in sheet.parts.iter_mut().filter(|part| !part.detections.sightings.is_empty()) {
        keep_joints(&mut part.detections, first, count);
    }
    let mut stated = Stated { third_is_z: header.has_z, ..Stated::default() };
    stated.third = (channels == 3 && !header.has_z).then_some(Third::Confidence);
    if joints.names.len() == count {
        stated.name_joints(&joints.names);
    }
    sheet.finish("long-csv", input, &stated).map(Some)
}
