//! Biovision's BVH: a hierarchy of joints with offsets, then each frame's translations and Euler angles in degrees.

use fallscope_core::{FrameRate, limits};

use super::{Line, Reading, Text, whole};
use crate::{
    Error, Result,
    poses::{Clip, Detections, PoseFile, Stated, Third, clip::JOINTS},
};

type Matrix = [[f32; 3]; 3];

#[derive(Clone, Copy)]
enum Channel {
    Position(usize),
    Rotation(usize),
}

#[derive(Default)]
struct Bone {
    name: String,
    /// An earlier bone.
    parent: Option<usize>,
    offset: [f32; 3],
    channels: Vec<Channel>,
}

pub fn read(text: Text) -> Reading {
    let mut lines = text.lines();
    if !lines.next().is_some_and(|line| line.text.eq_ignore_ascii_case(b"HIERARCHY")) {
        return Ok(None);
    }
    let cut_short = || Error::cut_short(text.bytes.len() as u64);
    let bones = hierarchy(&mut lines)?.ok_or_else(cut_short)?;
    let mut value = |what: &str| {
        let line = lines.next().ok_or_else(cut_short)?;
        let after_colon = line.text.rsplit(|&byte| byte == b':').next().unwrap_or_default().trim_ascii();
        fast_float2::parse::<f64, _>(after_colon).map_err(|_| line.error(format!("the line should give `{what}:`")))
    };
    let (frames, frame_time) = (value("Frames")? as u64, value("Frame Time")?);
    let width: usize = bones.iter().map(|bone| bone.channels.len()).sum();
    if width < bones.len().max(1) {
        return Err(Error::new(format!("the {} joints have only {width} channels", bones.len())));
    }

    let (mut detections, mut numbers, mut pose) = (Detections::default(), Vec::new(), Vec::new());
    for (frame, line) in (0..).zip(lines) {
        line.numbers(&mut numbers)?;
        if numbers.len() != width {
            return Err(line.error(format!("the frame has {} numbers, and the joints {width} channels", numbers.len())));
        }
        place(&bones, &numbers, &mut pose);
        let positions: Vec<f32> = pose.iter().flat_map(|(position, _)| *position).collect();
        detections.push(frame, None, 3, &positions).map_err(|error| line.place(error))?;
    }
    if (detections.frames as u64) < frames || detections.frames == 0 {
        return Err(Error::new(format!("the file is cut short: it has {} of its {frames} frames", detections.frames)));
    }
    // Frame times are written to a few digits, as 0.0333333.
    let fps = Some(1.0 / frame_time).map(|fps| if (fps / fps.round() - 1.0).abs() < 5e-4 { fps.round() } else { fps });
    let mut stated = Stated {
        fps: fps.and_then(FrameRate::new),
        third: Some(Third::Depth),
        never_missing: true,
        ..Stated::default()
    };
    stated.name_joints(&bones.iter().map(|bone| &bone.name).collect::<Vec<_>>());
    Ok(Some(PoseFile::new("bvh", vec![Clip::new(text.stem, stated, detections)])))
}

/// The bones up to `MOTION`, without end sites; `None` if the file ends first.
fn hierarchy<'a>(lines: &mut impl Iterator<Item = Line<'a>>) -> Result<Option<Vec<Bone>>> {
    let mut bones: Vec<Bone> = Vec::new();
    // The blocks that are open; `None` is an end site.
    let mut open: Vec<Option<usize>> = Vec::new();
    for line in lines {
        let mut words = line.words().filter(|word| *word != b"{");
        while let Some(word) = words.next() {
            let own = open.last().copied().flatten();
            match (word.to_ascii_uppercase().as_slice(), own) {
                (b"MOTION", _) if open.is_empty() => return Ok(Some(bones)),
                (b"ROOT" | b"JOINT" | b"END", _) if open.len() == limits::NESTING || bones.len() == JOINTS => {
                    return Err(line
                        .error(format!("there are over {JOINTS} joints, or they nest over {} deep", limits::NESTING)));
                }
                (b"ROOT" | b"JOINT", parent) => {
                    let name = String::from_utf8_lossy_owned(words.by_ref().collect::<Vec<_>>().join(&b' '));
                    open.push(Some(bones.len()));
                    bones.push(Bone { name, parent, ..Bone::default() });
                }
                (b"END", _) => open.push(None),
                (b"SITE", None) => {}
                (b"}", _) if !open.is_empty() => drop(open.pop()),
                (b"OFFSET", _) => {
                    let offset = [(); 3].map(|()| fast_float2::parse(words.next().unwrap_or_default()));
                    let [Ok(x), Ok(y), Ok(z)] = offset else { return Err(line.error("OFFSET needs three numbers")) };
                    own.into_iter().for_each(|bone| bones[bone].offset = [x, y, z]);
                }
                (b"CHANNELS", Some(bone)) => {
                    let count = words.next().and_then(whole).filter(|&count| count <= 9);
                    let channels = count.and_then(|count| (0..count).map(|_| channel(words.next()?)).collect());
                    bones[bone].channels =
                        channels.ok_or_else(|| line.error("CHANNELS needs a count and names such as Xrotation"))?;
                }
                _ => {
                    return Err(line.error(format!(
                        "`{}` does not belong here",
                        crate::table::excerpt(&String::from_utf8_lossy(word))
                    )));
                }
            }
        }
    }
    Ok(None)
}

fn channel(word: &[u8]) -> Option<Channel> {
    let word = word.to_ascii_lowercase();
    let (letter, kind) = word.split_first()?;
    let axis = b"xyz".iter().position(|own| own == letter)?;
    match kind {
        b"position" => Some(Channel::Position(axis)),
        b"rotation" => Some(Channel::Rotation(axis)),
        _ => None,
    }
}

/// Forward kinematics: each bone's position and orientation in one frame. A position channel stands in for the offset,
/// and rotations apply about the bone's own axes in the order written.
fn place(bones: &[Bone], numbers: &[f32], pose: &mut Vec<([f32; 3], Matrix)>) {
    const IDENTITY: Matrix = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
    let mut numbers = numbers.iter();
    pose.clear();
    for bone in bones {
        let (origin, outer) = bone.parent.map_or(([0.0; 3], IDENTITY), |parent| pose[parent]);
        let (mut offset, mut inner) = (bone.offset, outer);
        for (&channel, &value) in bone.channels.iter().zip(&mut numbers) {
            match channel {
                Channel::Position(axis) => offset[axis] = value,
                Channel::Rotation(axis) => {
                    let ((sin, cos), a, b) = (value.to_radians().sin_cos(), (axis + 1) % 3, (axis + 2) % 3);
                    for row in &mut inner {
                        (row[a], row[b]) = (row[a] * cos + row[b] * sin, row[b] * cos - row[a] * sin);
                    }
                }
            }
        }
        let position =
            std::array::from_fn(|dim| origin[dim] + outer[dim].iter().zip(offset).map(|(m, o)| m * o).sum::<f32>());
        pose.push((position, inner));
    }
}
