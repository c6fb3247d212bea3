//! Long values cross between the page and its worker as typed arrays, whose buffers are handed over and not copied.

use std::{cell::RefCell, ops::Range};

use fallscope_core::{ClassId, Timeline};
use js_sys::{Array, Float32Array, Uint32Array};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_wasm_bindgen::preserve;
use wasm_bindgen::JsValue;

thread_local! {
    /// The buffers of the message that is being written.
    static BUFFERS: RefCell<Vec<JsValue>> = RefCell::default();
}

/// A message for `postMessage`, and the buffers to transfer with it.
pub fn pack(message: &impl Serialize) -> Result<(JsValue, Array), JsValue> {
    let serializer = serde_wasm_bindgen::Serializer::new().serialize_large_number_types_as_bigints(true);
    let packed = message.serialize(&serializer);
    let buffers = BUFFERS.take().into_iter().collect();
    Ok((packed?, buffers))
}

/// Numbers that stay outside the module's memory, so that receiving any amount of them takes no time.
#[derive(Clone, Debug, Deserialize)]
pub struct Floats(#[serde(with = "preserve")] pub Float32Array);

impl Floats {
    /// A copy of `values`. Sending it empties it.
    pub fn new(values: &[f32]) -> Self {
        Self(values.into())
    }

    /// The numbers in the module's memory, and no longer outside it.
    pub fn into_vec(self) -> Vec<f32> {
        let values = self.0.to_vec();
        crate::browser::buffers::free(&self.0.buffer());
        values
    }

    /// Those of these rows that there are.
    pub fn rows(&self, rows: Range<usize>, width: usize) -> Vec<f32> {
        let [start, end] = [rows.start, rows.end].map(|row| row.saturating_mul(width) as u32);
        self.0.subarray(start, end).to_vec()
    }

    /// Row `index` of rows that are `width` long, if there is one.
    pub fn row(&self, index: usize, width: usize) -> Option<Vec<f32>> {
        let start = u32::try_from(index.checked_mul(width)?).ok()?;
        let end = start.checked_add(width as u32).filter(|&end| end <= self.0.length())?;
        Some(self.0.subarray(start, end).to_vec())
    }
}

impl Serialize for Floats {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        BUFFERS.with_borrow_mut(|buffers| buffers.push(self.0.buffer().into()));
        preserve::serialize(&self.0, serializer)
    }
}

/// For `#[serde(with)]`: a timeline as (class, frames) pairs.
pub mod timeline {
    use super::*;

    /// No class has this id, and it does not fit one.
    const UNLABELLED: u32 = u32::MAX;

    pub fn serialize<S: Serializer>(timeline: &Timeline, serializer: S) -> Result<S::Ok, S::Error> {
        let runs = timeline.runs().map(|(span, label)| [label.map_or(UNLABELLED, |id| id.0.into()), span.len() as u32]);
        let array = Uint32Array::from(&runs.flatten().collect::<Vec<_>>()[..]);
        BUFFERS.with_borrow_mut(|buffers| buffers.push(array.buffer().into()));
        preserve::serialize(&array, serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Timeline, D::Error> {
        let numbers = preserve::deserialize::<D, Uint32Array>(deserializer)?.to_vec();
        Ok(numbers
            .as_chunks()
            .0
            .iter()
            .map(|&[class, length]| (class.try_into().ok().map(ClassId), length as usize))
            .collect())
    }
}
