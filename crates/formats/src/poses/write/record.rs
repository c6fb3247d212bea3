//! Records of named fields, in a pickle or an `.npz`. `docs/pose-formats.md` lists the fields.

use std::io::{self, Write};

use fallscope_core::{LabelSet, Space, vocabulary::NO_LABEL};

use super::{Labelled, Slots, has_confidence};
use crate::{archive::ZipWriter, labels::Split, npy, pickle, poses::record::VERSION};

enum Field<'a> {
    Text(&'a str),
    Texts(Vec<&'a str>),
    Int(i64),
    Float(f64),
    Size([usize; 2]),
    Floats(Vec<usize>, Vec<f32>),
    Ints(Vec<i64>),
}

fn fields<'a>(Labelled { recording, labels }: &'a Labelled, classes: &'a LabelSet) -> Vec<(&'static str, Field<'a>)> {
    let (frames, poses) = (recording.frames, &recording.poses);
    let Slots { shape, coords, confidence } = Slots::new(&poses.tracks, frames, poses.space.dims(), 0.0);
    let mut fields = vec![
        ("frame_dir", Field::Text(&recording.name)),
        ("total_frames", Field::Int(frames as i64)),
        // MMAction2 requires a class for the whole clip, and its own demos give -1 for none.
        ("label", Field::Int(-1)),
        ("keypoint", Field::Floats(shape.to_vec(), coords)),
        ("fallscope_version", Field::Int(VERSION)),
    ];
    fields
        .extend(has_confidence(recording).then(|| ("keypoint_score", Field::Floats(shape[..3].to_vec(), confidence))));
    if let Space::Pixels(Some(size)) = poses.space {
        let sides = [size.height as usize, size.width as usize];
        fields.extend([("img_shape", Field::Size(sides)), ("original_shape", Field::Size(sides))]);
        fields.extend([("width", Field::Int(size.width.into())), ("height", Field::Int(size.height.into()))]);
    }
    if let Some(lifted) = &recording.lifted {
        let Slots { shape, coords, .. } = Slots::new(&lifted.tracks, frames, 3, f32::NAN);
        fields.push(("keypoint_3d", Field::Floats(shape.to_vec(), coords)));
    }
    if let Some(labels) = labels {
        let ids = labels.labels().map(|class| class.map_or(0, |class| i64::from(class.0) + 1));
        let names = [NO_LABEL].into_iter().chain(classes.names().iter().map(String::as_str));
        fields.extend([("labels", Field::Ints(ids.collect())), ("label_names", Field::Texts(names.collect()))]);
    }
    fields.extend(poses.layout.map(|layout| ("layout", Field::Text(layout.name()))));
    fields.extend(recording.fps.map(|fps| ("fps", Field::Float(fps.get()))));
    fields.extend(recording.subject.as_deref().map(|subject| ("subject", Field::Text(subject))));
    fields
}

pub fn write_pickle(
    recordings: impl Iterator<Item = io::Result<Labelled>>,
    classes: &LabelSet,
    splits: &[Split],
    out: impl Write,
) -> io::Result<()> {
    let mut writer = pickle::Writer::new(out)?;
    writer.begin_dict()?.str("split")?.begin_dict()?;
    for split in splits {
        let list = writer.str(&split.name)?.begin_list()?;
        split.recordings.iter().try_fold(list, |list, name| list.str(name))?.end()?;
    }
    writer.end()?.str("annotations")?.begin_list()?;
    for labelled in recordings {
        writer.begin_dict()?;
        for (key, field) in fields(&labelled?, classes) {
            writer.str(key)?;
            match field {
                Field::Text(text) => writer.str(text),
                Field::Texts(texts) => texts.iter().try_fold(writer.begin_list()?, |list, text| list.str(text))?.end(),
                Field::Int(int) => writer.int(int),
                Field::Float(float) => writer.float(float),
                Field::Size(sides) => writer.shape(&sides),
                Field::Floats(shape, values) => writer.array(&shape, &values),
                Field::Ints(values) => writer.array(&[values.len()], &values),
            }?;
        }
        writer.end()?;
    }
    writer.finish().map(drop)
}

/// The fields of several recordings go under `0/`, `1/` and so on.
pub fn write_npz(
    recordings: impl ExactSizeIterator<Item = io::Result<Labelled>>,
    classes: &LabelSet,
    out: impl Write,
) -> io::Result<()> {
    let (mut archive, count) = (ZipWriter::new(out), recordings.len());
    for (index, labelled) in recordings.enumerate() {
        let folder = if count == 1 { String::new() } else { format!("{index}/") };
        for (key, field) in fields(&labelled?, classes) {
            let file = match field {
                Field::Text(text) => npy::write_texts(&[], &[text]),
                Field::Texts(texts) => npy::write_texts(&[texts.len()], &texts),
                Field::Int(int) => npy::write(&[], &[int]),
                Field::Float(float) => npy::write(&[], &[float]),
                Field::Size(sides) => npy::write(&[2], &sides.map(|side| side as i64)),
                Field::Floats(shape, values) => npy::write(&shape, &values),
                Field::Ints(values) => npy::write(&[values.len()], &values),
            };
            archive.add(&format!("{folder}{key}.npy"), &file)?;
        }
    }
    archive.finish().map(drop)
}
