//! A dataset folder: `poses/*`, `recordings.csv` and `labels.csv`.

use std::{collections::HashSet, io};

use fallscope_core::{Annotated, Annotations, LabelSet, Marks, Recording, Space};

use super::{Labelled, Slots, has_confidence, record::write_npz};
use crate::{
    labels::{Split, write_segments},
    npy,
    poses::catalogue::COLUMNS,
    table::escape,
};

/// A name that is one plain file name on every system.
fn file_name(name: &str) -> String {
    let is_plain = |(place, c): (usize, char)| c.is_alphanumeric() || (place > 0 && " .-_+#(),".contains(c));
    let plain = name.char_indices().take_while(|&(place, _)| place < 200);
    let name: String = plain.map(|at| if is_plain(at) { at.1 } else { '_' }).collect();
    if name.trim().is_empty() { "_".to_owned() } else { name.trim_end().to_owned() }
}

/// Gives each file of the folder to `put`, with its path. A name that cannot be a file's is changed throughout.
pub fn write_dataset(
    recordings: impl Iterator<Item = io::Result<Labelled>>,
    classes: &LabelSet,
    splits: &[Split],
    mut put: impl FnMut(&str, &[u8]) -> io::Result<()>,
) -> io::Result<()> {
    let mut catalogue = COLUMNS.join(",") + "\n";
    let mut truth = Annotations { classes: classes.clone(), ..Annotations::default() };
    let mut taken = HashSet::new();
    for labelled in recordings {
        let Labelled { mut recording, labels } = labelled?;
        recording.name = file_name(&recording.name);
        // Names that differ only in case are one file on Windows and macOS.
        while !taken.insert(recording.name.to_lowercase()) {
            recording.name += &format!("-{}", taken.len());
        }
        catalogue += &row(&recording);
        truth.recordings.extend(labels.map(|labels| Annotated::new(&recording.name, Marks::Dense(labels))));
        if recording.poses.tracks.len() == 1 && recording.lifted.is_none() {
            put(&format!("poses/{}.npy", recording.name), &array(&recording))?;
        } else {
            let (path, mut file) = (format!("poses/{}.npz", recording.name), Vec::new());
            write_npz([Ok(Labelled { recording, labels: None })].into_iter(), classes, &mut file)?;
            put(&path, &file)?;
        }
    }
    for split in splits.iter().filter(|split| !split.recordings.is_empty()) {
        let names: String = split.recordings.iter().map(|name| file_name(name) + "\n").collect();
        put(&format!("splits/{}.txt", file_name(&split.name)), names.as_bytes())?;
    }
    if !truth.recordings.is_empty() {
        let mut file = Vec::new();
        write_segments(&truth, &mut file)?;
        put("labels.csv", &file)?;
    }
    put("recordings.csv", catalogue.as_bytes())
}

fn row(recording: &Recording) -> String {
    let size = if let Space::Pixels(size) = recording.poses.space { size } else { None };
    let cells = [
        Some(escape(&recording.name).into_owned()),
        recording.subject.as_deref().map(|subject| escape(subject).into_owned()),
        recording.fps.map(|fps| fps.get().to_string()),
        recording.poses.layout.map(|layout| layout.to_string()),
        Some(recording.frames.to_string()),
        size.map(|size| size.width.to_string()),
        size.map(|size| size.height.to_string()),
    ];
    cells.map(Option::unwrap_or_default).join(",") + "\n"
}

/// Shaped (frame, joint, channel). A missing joint is zeros in 2D and NaN in 3D.
fn array(recording: &Recording) -> Vec<u8> {
    let dims = recording.poses.space.dims();
    let missing = if dims == 2 { 0.0 } else { f32::NAN };
    let Slots { shape: [_, frames, joints, _], coords, confidence } =
        Slots::new(&recording.poses.tracks, recording.frames, dims, missing);
    if !has_confidence(recording) {
        return npy::write(&[frames, joints, dims], &coords);
    }
    let joined =
        coords.chunks_exact(dims).zip(confidence).flat_map(|(joint, sure)| joint.iter().copied().chain([sure]));
    npy::write(&[frames, joints, dims + 1], &joined.collect::<Vec<_>>())
}
