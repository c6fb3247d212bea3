//! Poses in NumPy's `.npy` and `.npz` files.

use std::collections::BTreeMap;

use super::{
    Axes, Clip, PoseFile, pickled,
    record::{self, Record},
    truth,
};
use crate::{
    Array, Error, Input, Kind, Result,
    archive::Entry,
    npy::{self, Contents},
    pickle, shape_text,
};

/// Whether an array has a shape that poses usually have.
pub(super) fn looks_like_poses(array: &Array) -> bool {
    array.dtype.is_number() && !Axes::guesses(array).is_empty()
}

/// Reads a bare array. `None` for a vector, or a matrix whose rows are no skeleton: those are labels or features.
pub fn read_array(array: Array, input: &Input) -> Option<PoseFile> {
    let is_poses = array.dtype.is_number() && (array.shape.len() > 2 || looks_like_poses(&array));
    is_poses.then(|| PoseFile::new("npy", vec![Clip::bare((input.stem().to_owned(), array))]))
}

/// The arrays of one folder of an archive, by name.
#[derive(Default)]
struct Arrays(BTreeMap<String, Array>);

impl Record for Arrays {
    fn array(&self, key: &str) -> Result<Option<Array>> {
        Ok(self.0.get(key).filter(|array| array.dtype.is_number()).cloned())
    }

    fn texts(&self, key: &str) -> Result<Option<Vec<String>>> {
        let texts = self.0.get(key).filter(|array| matches!(array.dtype.kind, Kind::Text | Kind::Bytes));
        texts.map(Array::to_strings).transpose()
    }
}

/// Reads an archive whose arrays are the fields of a record, or of one record for each folder. Failing that, each array
/// of poses is a recording.
pub fn read(entries: Vec<Entry>, input: &Input) -> Result<PoseFile> {
    let (mut file, mut labelled) = (PoseFile::new("npz", Vec::new()), Vec::new());
    let mut folders: BTreeMap<String, Arrays> = BTreeMap::new();
    for entry in entries {
        let name = entry.name.strip_suffix(".npy").unwrap_or(&entry.name);
        let (folder, key) = name.rsplit_once('/').unwrap_or(("", name));
        match entry.input.and_then(|entry| npy::contents(&entry)) {
            Ok(Contents::Array(array)) => {
                drop(folders.entry(folder.to_owned()).or_default().0.insert(key.to_owned(), array))
            }
            Ok(Contents::Pickle(objects)) => {
                let pickle = pickle::read(&objects)?;
                let inner = pickled::read(pickle.root(), &objects)?;
                file.clips.extend(inner.into_iter().flat_map(|inner| inner.clips));
            }
            Err(error) => file.failures.push(error),
        }
    }
    // Folders that are numbered keep the order of their numbers.
    let mut ordered: Vec<_> = folders.iter().collect();
    ordered.sort_by_key(|(folder, _)| folder.parse::<u64>().ok());
    for (folder, arrays) in ordered {
        if let Some((clip, labels)) = record::read(arrays, if folder.is_empty() { input.stem() } else { folder })? {
            labelled.extend(labels.map(|labels| (file.clips.len(), labels)));
            file.clips.push(clip);
            continue;
        }
        let poses = arrays.0.iter().filter(|(_, array)| array.shape.len() > 2 && looks_like_poses(array));
        let is_only = folders.len() == 1 && poses.clone().count() == 1;
        let name = |key: &str| match folder.as_str() {
            _ if is_only => input.stem().to_owned(),
            "" => key.to_owned(),
            folder => format!("{folder}/{key}"),
        };
        file.clips.extend(poses.map(|(key, array)| Clip::bare((name(key), array.clone()))));
    }
    if file.clips.is_empty() && file.failures.is_empty() {
        let arrays = folders.values().flat_map(|arrays| &arrays.0).take(8);
        let listed: Vec<_> = arrays.map(|(key, array)| format!("{key} {}", shape_text(&array.shape))).collect();
        let error = Error::new(format!("none of the arrays is poses: {}", listed.join(", ")));
        return Err(error.remedy("save the poses as `keypoint`, shaped (frame, joint, channel)"));
    }
    truth::attach(&mut file, labelled, &input.path)?;
    Ok(file)
}
