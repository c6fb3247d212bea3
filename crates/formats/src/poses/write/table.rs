//! A wide table: one row for each person in each frame, and one with empty joints for a frame with nobody.

use std::io::{self, Write};

use fallscope_core::{LabelSet, Recording, Space};

use super::{Labelled, has_confidence};
use crate::table::escape;

fn header(recording: &Recording) -> String {
    let poses = &recording.poses;
    let joints =
        poses.layout.map_or(poses.tracks.first().map_or(0, |track| track.joints), |layout| layout.joints().len());
    let words = ["x", "y", "z"][..poses.space.dims()].iter().chain(has_confidence(recording).then_some(&"confidence"));
    let mut header = "recording,frame,person,fps,image_width,image_height,label".to_owned();
    for joint in 0..joints {
        let name =
            poses.layout.and_then(|layout| layout.joints()[joint].name()).unwrap_or_else(|| format!("joint{joint}"));
        header.extend(words.clone().map(|word| format!(",{name}_{word}")));
    }
    header
}

pub fn write(
    recordings: impl Iterator<Item = io::Result<Labelled>>,
    classes: &LabelSet,
    mut out: impl Write,
) -> io::Result<()> {
    let mut columns = None;
    for labelled in recordings {
        let labelled = labelled?;
        let own = header(&labelled.recording);
        match &columns {
            None => writeln!(out, "{}", columns.insert(own))?,
            Some(columns) if *columns == own => {}
            Some(_) => {
                let name = &labelled.recording.name;
                return Err(io::Error::other(format!(
                    "`{name}` has other joints than the recordings before it, and a table has one header; give --joints"
                )));
            }
        }
        rows(&labelled, classes, &mut out)?;
    }
    Ok(())
}

fn rows(Labelled { recording, labels }: &Labelled, classes: &LabelSet, out: &mut impl Write) -> io::Result<()> {
    let fps = recording.fps.map_or_default(|fps| fps.get().to_string());
    let size = match recording.poses.space {
        Space::Pixels(Some(size)) => format!("{},{}", size.width, size.height),
        _ => ",".to_owned(),
    };
    let (name, with_confidence) = (escape(&recording.name), has_confidence(recording));
    let nobody = ",".repeat(header(recording).matches(',').count() - 6);
    let (mut line, mut number) = (Vec::new(), zmij::Buffer::new());
    for frame in 0..recording.frames {
        let label = escape(labels.as_ref().and_then(|labels| labels.at(frame)).map_or("", |class| classes.name(class)));
        line.clear();
        for (person, track) in (1..).zip(&recording.poses.tracks).filter(|(_, track)| track.is_seen(frame)) {
            write!(line, "{name},{frame},{person},{fps},{size},{label}")?;
            let first = (frame - track.start) * track.joints;
            for (index, joint) in track.pose(frame).unwrap_or_default().chunks_exact(track.dims).enumerate() {
                let confidence = track.confidence.as_ref().map_or(1.0, |all| all[first + index]);
                for value in joint.iter().copied().chain(with_confidence.then_some(confidence)) {
                    line.push(b',');
                    if value.is_finite() && !joint[0].is_nan() {
                        line.extend_from_slice(number.format_finite(value).as_bytes());
                    }
                }
            }
            line.push(b'\n');
        }
        if line.is_empty() {
            writeln!(line, "{name},{frame},,{fps},{size},{label}{nobody}")?;
        }
        out.write_all(&line)?;
    }
    Ok(())
}
