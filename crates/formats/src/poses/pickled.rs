//! The pickles of MMAction2, PYSKL and SAFER-Activities.

use std::{cell::Cell, collections::HashSet};

use super::{
    Clip, PoseFile,
    npz::looks_like_poses,
    record::{self, KEYPOINTS, Record},
    truth,
};
use crate::{Array, Error, Input, Kind, Result, labels::Split, pickle::Value, table::excerpt};

/// A dict, with the number of values that may yet be copied out of the pickle: shared lists could repeat without end.
struct Dict<'a>(Value<'a>, &'a Cell<u64>);

impl Dict<'_> {
    fn spend(&self, values: u64) -> Result<()> {
        let left = self.1.get().checked_sub(values);
        left.map(|left| self.1.set(left)).ok_or_else(|| Error::new("the pickle repeats its lists too many times"))
    }

    /// A string, or a list or array of them.
    fn copy_texts(&self, value: Value) -> Result<Option<Vec<String>>> {
        if let Some(array) = value.array().filter(|array| matches!(array.dtype.kind, Kind::Text | Kind::Bytes)) {
            return self.spend(array.count()).and_then(|()| array.to_strings()).map(Some);
        }
        let list = || value.items()?.map(Value::str).collect();
        let Some(texts): Option<Vec<&str>> = value.str().map(|text| vec![text]).or_else(list) else { return Ok(None) };
        self.spend(texts.iter().map(|text| 1 + text.len() as u64 / 32).sum())?;
        Ok(Some(texts.into_iter().map(str::to_owned).collect()))
    }

    /// Lists of numbers or of arrays as one array. `None` if they are ragged or hold anything else.
    fn stack(&self, value: Value) -> Result<Option<Array>> {
        let (mut shape, mut level) = (Vec::new(), vec![value]);
        while let Some(length) = level.first().and_then(|first| Some(first.items()?.len())).filter(|_| shape.len() < 5)
        {
            if level.iter().any(|list| list.items().map(|items| items.len()) != Some(length)) {
                return Ok(None);
            }
            self.spend(length as u64 * level.len() as u64)?;
            shape.push(length);
            level = level.into_iter().filter_map(Value::items).flatten().collect();
        }
        let inner = level.first().and_then(|first| first.array()).map(|array| &array.shape);
        let mut values = Vec::new();
        for item in level {
            match (item.float(), item.array(), inner) {
                (Some(number), _, None) => values.push(number),
                (_, Some(array), Some(inner)) if array.shape == *inner && array.dtype.is_number() => {
                    self.spend(array.count())?;
                    values.extend(array.to_f64()?);
                }
                _ => return Ok(None),
            }
        }
        shape.extend(inner.into_iter().flatten());
        Array::from_values(shape, &values).map(Some)
    }
}

impl Record for Dict<'_> {
    fn array(&self, key: &str) -> Result<Option<Array>> {
        let Some(value) = self.0.get(key) else { return Ok(None) };
        match value.array() {
            Some(array) => Ok(array.dtype.is_number().then(|| array.clone())),
            None => self.stack(value),
        }
    }

    fn texts(&self, key: &str) -> Result<Option<Vec<String>>> {
        self.0.get(key).map_or(Ok(None), |value| self.copy_texts(value))
    }

    fn runs(&self, key: &str) -> Result<Option<Vec<(i64, usize)>>> {
        if let Some(runs) = self.0.get(key).and_then(Value::runs) {
            return self.spend(runs.len() as u64).map(|()| Some(runs.to_vec()));
        }
        let vector = self.array(key)?.filter(|array| array.shape.len() == 1);
        vector.map(|array| self.spend(array.count()).and_then(|()| array.runs())).transpose()
    }
}

/// Reads one record, a list of them, or a dict of `annotations` and `split`. Failing those, reads an array, or a dict
/// of records or arrays by name. `Ok(None)` means that the pickle holds no poses and is not meant to.
pub fn read(root: Value, input: &Input) -> Result<Option<PoseFile>> {
    let budget = Cell::new(2 * input.len());
    let has = |value: Value, keys: &[&str]| keys.iter().any(|key| value.get(key).is_some());
    let is_record = |value: &Value| has(*value, &KEYPOINTS) || has(*value, &["frame_dir"]);
    // `np.save` wraps a dict in an array of one object.
    let root = root.at(0).filter(|only| root.at(1).is_none() && only.entries().is_some()).unwrap_or(root);
    let list = root.get("annotations").unwrap_or(root);
    let mut records: Vec<_> = match (list.items(), list.entries()) {
        _ if is_record(&list) => vec![(input.stem().to_owned(), list)],
        (Some(items), _) => (0..).zip(items).map(|(index, item)| (format!("{}/{index}", input.stem()), item)).collect(),
        (_, Some(entries)) => entries.filter_map(|(key, value)| Some((key.str()?.to_owned(), value))).collect(),
        _ => Vec::new(),
    };
    let mut seen = HashSet::new();
    records.retain(|(_, value)| seen.insert(value.identity()));
    if !records.iter().any(|(_, value)| is_record(value)) {
        return bare(&Dict(list, &budget), records, input);
    }
    let (mut file, mut labelled) = (PoseFile::new("pickle", Vec::new()), Vec::new());
    for (name, value) in &records {
        let lacking = || Error::new("it has no `keypoint` array");
        match record::read(&Dict(*value, &budget), name).and_then(|read| read.ok_or_else(lacking)) {
            Ok((clip, labels)) => {
                labelled.extend(labels.map(|labels| (file.clips.len(), labels)));
                file.clips.push(clip);
            }
            Err(error) => {
                let name = value.get("frame_dir").and_then(Value::str).unwrap_or(name);
                file.failures.push(error.at(format!("recording `{}`", excerpt(name))));
            }
        }
    }
    if !records.iter().any(|(_, value)| has(*value, &KEYPOINTS)) {
        let error = Error::new(format!("the pickle lists {} recordings but holds no keypoints", records.len()));
        return Err(error.remedy("open the pickles with the `keypoint` arrays that it is an index of"));
    }
    truth::attach(&mut file, labelled, &input.path)?;
    for (name, list) in root.get("split").and_then(Value::entries).into_iter().flatten() {
        let split = name.str().zip(Dict(list, &budget).copy_texts(list)?);
        file.splits.extend(split.map(|(name, recordings)| Split { name: name.to_owned(), recordings }));
    }
    Ok(Some(file))
}

/// Arrays with nothing said about them: the root itself, a list of frames, or several recordings.
fn bare(root: &Dict, items: Vec<(String, Value)>, input: &Input) -> Result<Option<PoseFile>> {
    let whole = root.0.array().cloned().map_or_else(|| root.stack(root.0), |array| Ok(Some(array)))?;
    let arrays = match whole.filter(looks_like_poses) {
        Some(array) => vec![(input.stem().to_owned(), array)],
        None => items.into_iter().filter_map(|(name, value)| Some((name, value.array()?.clone()))).collect(),
    };
    let clips: Vec<_> = arrays.into_iter().filter(|(_, array)| looks_like_poses(array)).map(Clip::bare).collect();
    Ok((!clips.is_empty()).then(|| PoseFile::new("pickle", clips)))
}
