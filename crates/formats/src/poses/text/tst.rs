//! TST Fall Detection's `FileskeletonSkSpace.csv`: no header, and in each frame 6 bodies of 25 rows
//! `x,y,z,trackingState,bodyIndex`, in millimetres. An absent body's rows are `0,0,0,9999,9999`.

use fallscope_core::{FrameRate, Layout};

use super::{Reading, sheet::at};
use crate::{
    Error, Input,
    poses::{Clip, Detections, PoseFile, Stated, Third, Units, Up},
    table::{Preview, Row, Rows},
};

const BODIES: u64 = 6;
const JOINTS: u64 = 25;
const ABSENT: f32 = 9999.0;

/// What Kinect v2 states of its skeletons.
pub fn kinect(units: Units) -> Stated {
    let (layout, third, units, up) = (Some(Layout::Kinect25), Some(Third::Depth), Some(units), Some(Up::Y));
    Stated { fps: FrameRate::new(30.0), layout, third, units, up, ..Stated::default() }
}

pub fn read(input: &Input, preview: &Preview) -> Reading {
    let is_joint = |row: &Row| row.width() == 5 && (0..5).all(|column| row.float(column).is_ok());
    let is_absent = |row: &Row| is_joint(row) && [3, 4].map(|column| row.float(column)) == [Ok(ABSENT), Ok(ABSENT)];
    let Some((absent, ())) = preview.find(|row| is_absent(row).then_some(())) else { return Ok(None) };
    let is_data = |row: &&Row| is_joint(row) || row.width() == 5 && row.is_mostly_numbers();
    let first = preview.above(&absent).iter().find(is_data).unwrap_or(&absent);

    let (mut rows, mut detections) = (Rows::of_numbers(input, first, false), Detections::default());
    let (mut count, mut body) = (0, Vec::new());
    while let Some(row) = rows.next_row()? {
        let state = row.number(3)?.ok_or_else(|| row.expected(3, "a tracking state"))? as f32;
        for column in 0..3 {
            // State 0 is "not tracked"; 1 is "inferred".
            body.push(if state == 0.0 || state == ABSENT { f32::NAN } else { row.float(column)? });
        }
        if count % JOINTS == JOINTS - 1 {
            body.truncate(if body.iter().all(|value| value.is_nan()) { 0 } else { body.len() });
            let (frame, slot) = (count / (JOINTS * BODIES), count / JOINTS % BODIES);
            detections.push(frame, Some(slot), 3, &body).map_err(|error| at(row, error))?;
            body.clear();
        }
        count += 1;
    }
    if count % (JOINTS * BODIES) != 0 {
        return Err(Error::new(format!("the file is cut short: its {count} rows are not whole frames of 150")));
    }
    Ok(Some(PoseFile::new("tst", vec![Clip::new(input.stem(), kinect(Units::Millimetres), detections)])))
}
