//! Tables with one row for each joint: `frame`, `landmark`, `x`, `y`, and perhaps `z`, a confidence and a person.

use std::collections::HashMap;

use fallscope_core::Layout;

use super::{
    Reading,
    columns::{CONFIDENCE, JOINT},
    sheet::{Place, Sheet, at, check_ending},
    stream,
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

/// One person in one frame: the joints given, and their numbers.
struct Pose {
    place: Place,
    joints: Vec<u16>,
    /// One more than the highest of `joints`.
    reach: u16,
    values: Vec<f32>,
}

/// The joints that the file has named so far. Those that it numbers keep their numbers.
#[derive(Default)]
struct Joints {
    names: Vec<String>,
    indices: HashMap<String, usize>,
    /// Whether each index has been seen.
    seen: Vec<bool>,
}

impl Joints {
    /// The joint that `cell`, which is in `column` of `row`, stands for.
    fn index(&mut self, cell: &str, row: &Row, column: usize) -> Result<usize> {
        let index = if let Ok(index) = cell.parse() {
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
        self.seen[index] = true;
        Ok(index)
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
    let (mut sheet, mut rows) = (Sheet::new(&header_row), Rows::below(stream(input), &header_row));
    let (mut joints, mut poses, mut latest) = (Joints::default(), Vec::<Pose>::new(), HashMap::new());
    let (channels, mut current) = (header.channels.len(), 0);
    while let Some(row) = rows.next_row()? {
        let place = sheet.place(row)?;
        let cell = row.cell(header.joint);
        if cell.is_empty() && row.cell(header.channels[0]).is_empty() {
            continue;
        }
        let joint = joints.index(cell, row, header.joint)? as u16;
        let mut values = [0.0; 4];
        for (value, &column) in values.iter_mut().zip(&header.channels) {
            *value = row.float(column)?;
        }
        if poses.get(current).is_none_or(|pose| pose.place != place) {
            current = *latest.entry(place).or_insert(poses.len());
        }
        // A joint that comes again is a repeated row if it is the same, and otherwise another person's.
        if let Some((pose, earlier)) = poses
            .get(current)
            .filter(|pose| joint < pose.reach)
            .and_then(|pose| Some((pose, pose.joints.iter().position(|&own| own == joint)?)))
        {
            if pose.values[earlier * channels..][..2].iter().zip(values).all(|(a, b)| *a == b && *a != 0.0) {
                continue;
            }
            current = poses.len();
            latest.insert(place, current);
        }
        if current == poses.len() {
            let usual = poses.last().map_or(0, |pose| pose.joints.len());
            poses.push(Pose {
                place,
                reach: 0,
                joints: Vec::with_capacity(usual),
                values: Vec::with_capacity(usual * channels),
            });
        }
        let pose = &mut poses[current];
        pose.reach = pose.reach.max(joint + 1);
        pose.joints.push(joint);
        pose.values.extend(values.into_iter().take(channels));
    }
    check_ending(input, &header_row)?;

    let (first, count) = joints.range(key(header_row.cell(header.joint)).starts_with("landmark"));
    if poses.len() as u64 * count as u64 > 4 * input.len() {
        return Err(at(&header_row, Error::new(format!("most frames have almost none of the {count} joints"))));
    }
    for pose in poses {
        let mut values = vec![f32::NAN; count * channels];
        for (&joint, given) in pose.joints.iter().zip(pose.values.chunks_exact(channels)) {
            values[(usize::from(joint) - first) * channels..][..channels].copy_from_slice(given);
        }
        sheet.parts[pose.place.recording].detections.push(pose.place.frame, pose.place.person, channels, &values)?;
    }
    let mut stated = Stated { third_is_z: header.has_z, ..Stated::default() };
    stated.third = (channels == 3 && !header.has_z).then_some(Third::Confidence);
    if joints.names.len() == count {
        stated.name_joints(&joints.names);
    }
    sheet.finish("long-csv", input, &stated).map(Some)
}
