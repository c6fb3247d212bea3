//! NumPy arrays of one recording's class ids, class names or class probabilities. Ids are their classes' names.

use std::collections::BTreeMap;

use fallscope_core::{Marks, Probabilities, Timeline, limits};

use super::{
    Format, LabelError, LabelFile,
    builder::{Builder, Key, frame_count},
};
use crate::{Array, Error, Kind, Result, array::transpose};

/// PyTorch's `ignore_index`, with which MS-TCN and its successors pad their targets.
const IGNORED: i64 = -100;
/// Wider tables of free numbers are image features.
const MOST_LOGITS: usize = 128;

fn unplaced(error: LabelError) -> Error {
    Error::new(error.problem)
}

/// The axes that are longer than 1.
fn long_axes(array: &Array) -> Vec<usize> {
    array.shape.iter().copied().filter(|&length| length != 1).collect()
}

fn finish(mut builder: Builder, name: &str, rows: Timeline, probabilities: Option<Probabilities>) -> Option<LabelFile> {
    let entry = builder.entry(Key::named(name));
    (builder.at(entry).marks, builder.at(entry).probabilities) = (Marks::Dense(rows), probabilities);
    Some(builder.finish(Format::Array))
}

/// Reads an array that can only be labels: a vector of ids or names, or probabilities that sum to 1 along one of two
/// axes. `Ok(None)` means that it is something else.
pub fn from_array(name: &str, array: &Array) -> Result<Option<LabelFile>> {
    match long_axes(array)[..] {
        _ if array.count() == 0 || array.dtype.kind == Kind::Object => Ok(None),
        [frames] => {
            frame_count(frames as u64, 0).map_err(unplaced)?;
            vector(name, array)
        }
        [rows, columns] if array.dtype.is_number() && rows.min(columns) <= limits::CLASSES => {
            for classes_first in [false, true] {
                let classes = if classes_first { rows } else { columns };
                if classes <= limits::CLASSES && are_distributions(&table(array, classes_first, 64)?) {
                    let probabilities = table(array, classes_first, usize::MAX)?;
                    if are_distributions(&probabilities) {
                        return likeliest(Builder::default(), name, probabilities);
                    }
                }
            }
            Ok(None)
        }
        _ => Ok(None),
    }
}

/// Reads a table of floats that is nothing else, such as poses, as logits. Its shorter axis is the classes.
pub fn from_logits(name: &str, array: &Array) -> Result<Option<LabelFile>> {
    let [rows, columns] = long_axes(array)[..] else { return Ok(None) };
    if array.dtype.kind != Kind::Float || !(2..=MOST_LOGITS).contains(&rows.min(columns)) {
        return Ok(None);
    }
    let mut probabilities = table(array, rows < columns, usize::MAX)?;
    for row in probabilities.values.chunks_exact_mut(probabilities.classes) {
        let highest = row.iter().copied().fold(f32::MIN, f32::max);
        row.iter_mut().for_each(|logit| *logit = libm::expf(*logit - highest));
        let sum: f32 = row.iter().sum();
        row.iter_mut().for_each(|weight| *weight /= sum);
    }
    let mut builder = Builder::default();
    builder.warnings.push(format!(
        "the numbers do not sum to 1, so they were taken as logits of {} classes",
        probabilities.classes
    ));
    likeliest(builder, name, probabilities)
}

fn vector(name: &str, array: &Array) -> Result<Option<LabelFile>> {
    let (mut builder, mut rows) = (Builder::default(), Timeline::default());
    if !array.dtype.is_number() {
        for label in array.to_strings()? {
            rows.push(builder.class(&label, 0).map_err(unplaced)?, 1);
        }
        return Ok(finish(builder, name, rows, None));
    }
    let runs = runs(array)?;
    let known = || runs.iter().map(|run| run.0).filter(|number| !number.is_nan());
    if array.dtype.kind == Kind::Float && known().any(|number| number.fract() != 0.0) {
        if !known().all(|number| (0.0..=1.0).contains(&number)) {
            return Ok(None);
        }
        builder.warnings.push("each number was taken as the probability of class 1, against class 0".to_owned());
        let values = array.to_f32()?.into_iter().flat_map(|one| [1.0 - one, one]).collect();
        return likeliest(builder, name, Probabilities { classes: 2, values });
    }
    let id = |number: f64| Some(number as i64).filter(|&id| !number.is_nan() && id != IGNORED);
    let mut classes = BTreeMap::new();
    classes.extend(known().filter_map(id).map(|id| (id, None)));
    for (id, class) in &mut classes {
        *class = builder.class(&id.to_string(), 0).map_err(unplaced)?;
    }
    rows = runs.iter().map(|&(number, frames)| (id(number).and_then(|id| classes[&id]), frames)).collect();
    Ok(finish(builder, name, rows, None))
}

/// Each run of one number in a vector, with its length.
fn runs(array: &Array) -> Result<Vec<(f64, usize)>> {
    if array.dtype.is_integer() {
        return Ok(array.runs()?.into_iter().map(|(id, frames)| (id as f64, frames)).collect());
    }
    Ok(array.to_f64()?.chunk_by(|a, b| a.to_bits() == b.to_bits()).map(|run| (run[0], run.len())).collect())
}

/// The first `frames` frames of an array with two long axes.
fn table(array: &Array, classes_first: bool, frames: usize) -> Result<Probabilities> {
    let axes: Vec<usize> = (0..array.shape.len()).filter(|&axis| array.shape[axis] != 1).collect();
    let (time, classes) = (axes[usize::from(classes_first)], array.shape[axes[usize::from(!classes_first)]]);
    let (mut block, frames) = (array.whole(), frames.min(array.shape[time]));
    block[time].end = frame_count(frames as u64, 0).map_err(unplaced)?;
    let values = array.select(&block)?;
    Ok(Probabilities {
        classes,
        values: if classes_first { transpose(values, &[classes, frames], &[1, 0]) } else { values },
    })
}

fn are_distributions(table: &Probabilities) -> bool {
    let is_missing = |row: &[f32]| row.iter().all(|p| p.is_nan());
    // The slack is for half-precision and rounded values.
    let sums_to_one = |row: &[f32]| row.iter().all(|&p| p >= 0.0) && (row.iter().sum::<f32>() - 1.0).abs() < 0.02;
    table.rows().all(|row| is_missing(row) || sums_to_one(row))
}

fn likeliest(mut builder: Builder, name: &str, probabilities: Probabilities) -> Result<Option<LabelFile>> {
    for id in 0..probabilities.classes {
        builder.class(&id.to_string(), 0).map_err(unplaced)?;
    }
    Ok(finish(builder, name, probabilities.rows().map(Probabilities::best).collect(), Some(probabilities)))
}
