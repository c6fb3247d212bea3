//! Tables with one row for each person in each frame, and columns such as `nose_x`, `x0` or `PELVIS.x`.

use std::collections::HashMap;

use super::{
    Reading,
    columns::CONFIDENCE,
    sheet::{Sheet, at, check_ending},
};
use crate::{
    Input, Result,
    poses::{PoseFile, Stated, Third, frames::trailing_number},
    table::{Preview, Row, Rows, key},
};

/// Fewer pairs of x and y than this are the corners of a box.
const FEWEST_JOINTS: usize = 5;
/// Things that have an x and a y and are no joints.
const NOT_JOINTS: [&str; 5] = ["box", "orient", "quat", "rot", "veloc"];

/// Where one person's numbers are in a row.
pub struct Columns {
    pub names: Vec<String>,
    /// Shaped (joint, channel).
    places: Vec<usize>,
    has_z: bool,
}

impl Columns {
    /// From each joint's name and a way to find its column for a word. A channel counts if every joint has it.
    pub fn new(names: Vec<String>, find: impl Fn(&str, &str) -> Option<usize>) -> Option<Self> {
        let channel = |words: &[&str]| -> Option<Vec<usize>> {
            names.iter().map(|name| words.iter().find_map(|word| find(name, word))).collect()
        };
        let (z, confidence) = (channel(&["z"]), channel(&CONFIDENCE));
        let has_z = z.is_some();
        let channels: Vec<_> = [channel(&["x"])?, channel(&["y"])?].into_iter().chain(z).chain(confidence).collect();
        let places = (0..names.len()).flat_map(|joint| channels.iter().map(move |channel| channel[joint])).collect();
        (!names.is_empty()).then_some(Self { names, places, has_z })
    }

    /// Each column is a joint's name with a word after it, or each with a word before it.
    fn of_header(header: &Row) -> Option<Self> {
        let keys: Vec<String> = header.cells().map(|cell| key(cell).replace("position", "")).collect();
        let places: HashMap<&str, usize> = keys.iter().map(String::as_str).zip(0..).collect();
        let scheme = |word_is_last: bool| {
            let find = |name: &str, word: &str| {
                let key = if word_is_last { [name, word].concat() } else { [word, name].concat() };
                places.get(key.as_str()).copied()
            };
            let names =
                keys.iter().filter_map(|key| if word_is_last { key.strip_suffix('x') } else { key.strip_prefix('x') });
            let is_joint = |name: &&str| {
                !name.is_empty()
                    && find(name, "y").is_some()
                    && find(name, "w").is_none()
                    && !NOT_JOINTS.iter().any(|word| name.contains(word))
            };
            let mut names: Vec<_> = names.filter(is_joint).map(str::to_owned).collect();
            if names.iter().all(|name| trailing_number(name).is_some()) {
                names.sort_by_key(|name| trailing_number(name).map(|(_, number)| number));
            }
            Self::new(names, find)
        };
        let most = [false, true].into_iter().filter_map(scheme).max_by_key(|columns| columns.names.len());
        most.filter(|columns| columns.names.len() >= FEWEST_JOINTS)
    }

    fn channels(&self) -> usize {
        self.places.len() / self.names.len()
    }
}

pub fn read(input: &Input, preview: &Preview) -> Reading {
    let is_header = |row: &Row| row.width() >= 2 * FEWEST_JOINTS && row.cells().any(|cell| cell.contains(['x', 'X']));
    let Some((header, columns)) = preview.find(|row| is_header(row).then(|| Columns::of_header(row))?) else {
        return Ok(None);
    };
    read_rows("wide-csv", input, &header, Sheet::new(&header), &[columns]).map(Some)
}

/// Reads the rows below `header`. Each has one person for each of `people`, who all have the same joints.
pub fn read_rows(
    format: &'static str,
    input: &Input,
    header: &Row,
    mut sheet: Sheet,
    people: &[Columns],
) -> Result<PoseFile> {
    let (mut rows, mut values) = (Rows::of_numbers(input, header, true), vec![0.0; people[0].places.len()]);
    let (mut last_row, channels) = (None, people[0].channels());
    while let Some(row) = rows.next_row()? {
        let place = sheet.place(row)?;
        let detections = &mut sheet.parts[place.recording].detections;
        for (slot, person) in (0..).zip(people) {
            row.floats(&person.places, &mut values)?;
            let id = if people.len() > 1 { Some(slot) } else { place.person };
            let bits = |value: &f32| value.to_bits();
            let is_repeat =
                || detections.rows().next_back().is_some_and(|last| last.iter().map(bits).eq(values.iter().map(bits)));
            if !(values.iter().all(|value| value.is_nan()) || (last_row == Some(place) && is_repeat())) {
                detections.push(place.frame, id, channels, &values).map_err(|error| at(row, error))?;
            }
        }
        last_row = Some(place);
    }
    check_ending(input, header)?;
    let mut stated = Stated { third_is_z: people[0].has_z, ..Stated::default() };
    stated.third = (channels == 3 && !people[0].has_z).then_some(Third::Confidence);
    stated.name_joints(&people[0].names);
    sheet.finish(format, input, &stated)
}
