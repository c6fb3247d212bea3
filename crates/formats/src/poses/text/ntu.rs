//! NTU RGB+D's `.skeleton`: the number of frames; for each, the number of bodies; for each, a line of 10 fields that
//! begins with its id, the number of joints, and a line of 12 fields a joint, from x, y and z to the tracking state.

use super::{Line, Reading, Text, tst::kinect, whole};
use crate::{
    Error, Result,
    poses::{Clip, Detections, PoseFile, Units},
};

const BODY_FIELDS: usize = 10;
const JOINT_FIELDS: usize = 12;

pub fn read(text: Text) -> Reading {
    // Until the first body there are only counts, and all but the first and the last of them are 0.
    let mut opening = text.lines().skip(1).skip_while(|line| line.text == b"0");
    let fields = [(); 3].map(|()| opening.next().map(|line| line.words().take(BODY_FIELDS + 1).count()));
    if text.lines().next().and_then(|line| whole(line.text)).is_none() || fields != [1, BODY_FIELDS, 1].map(Some) {
        return Ok(None);
    }
    let mut lines = text.lines();
    let mut next = || lines.next().ok_or_else(|| Error::cut_short(text.bytes.len() as u64));
    let count = |line: Line, what: &str| -> Result<u64> {
        whole(line.text).ok_or_else(|| line.error(format!("the line should hold the number of {what}")))
    };
    let (mut detections, mut numbers, mut body) = (Detections::default(), Vec::new(), Vec::new());
    for frame in 0..count(next()?, "frames")? {
        detections.reach(frame)?;
        for _ in 0..count(next()?, "bodies")? {
            // Ids pass 2^53, so they must not go through a float.
            let heading = next()?;
            let id = heading.words().next().and_then(whole).ok_or_else(|| heading.error("the body has no id"))?;
            body.clear();
            for _ in 0..count(next()?, "joints")? {
                let line = next()?;
                line.numbers(&mut numbers)?;
                match numbers[..] {
                    [x, y, z, .., state] if numbers.len() == JOINT_FIELDS => {
                        body.extend(if state == 0.0 { [f32::NAN; 3] } else { [x, y, z] });
                    }
                    _ => return Err(line.error(format!("a joint has {} fields, not {JOINT_FIELDS}", numbers.len()))),
                }
            }
            detections.push(frame, Some(id), 3, &body).map_err(|error| heading.place(error))?;
        }
    }
    if let Ok(line) = next() {
        return Err(line.error(format!("the file goes on after the {} frames that it declares", detections.frames)));
    }
    Ok(Some(PoseFile::new("ntu-skeleton", vec![Clip::new(text.stem, kinect(Units::Metres), detections)])))
}
