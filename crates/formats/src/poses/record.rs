//! One recording as MMAction2, PYSKL and SAFER keep it: a dict of named fields, in a pickle or an `.npz`.

use std::sync::Arc;

use fallscope_core::{FrameRate, ImageSize, Layout, limits};

use super::{Axes, Clip, Detections, Stated, Third, Units, Up, clip::Body, truth::FrameLabels};
use crate::{Array, Error, Result, shape_text};

/// The names under which a dict holds its poses, the likeliest first.
pub(super) const KEYPOINTS: [&str; 4] = ["keypoint", "keypoints", "kp", "poses"];
/// The names under which a dict holds the confidences.
pub(super) const SCORES: [&str; 5] = ["keypoint_score", "keypoint_scores", "scores", "confidence", "conf"];
/// The version of the fields that Fallscope adds to the records that it writes.
pub(super) const VERSION: i64 = 1;

/// A dict's fields. Each accessor gives `None` for a field that is absent or of another type.
pub(super) trait Record {
    /// An array, or a number or lists of numbers as one.
    fn array(&self, key: &str) -> Result<Option<Array>>;

    /// A string, or a list of them.
    fn texts(&self, key: &str) -> Result<Option<Vec<String>>>;

    /// Each run of equal whole numbers in a vector, with its length.
    fn runs(&self, key: &str) -> Result<Option<Vec<(i64, usize)>>> {
        self.array(key)?.filter(|array| array.shape.len() == 1).map(|array| array.runs()).transpose()
    }

    /// A number, or a short list of them.
    fn numbers(&self, key: &str) -> Result<Vec<f64>> {
        self.array(key)?.filter(|array| array.count() <= 4).map_or(Ok(Vec::new()), |array| array.to_f64())
    }

    fn text(&self, key: &str) -> Result<Option<String>> {
        Ok(self.texts(key)?.and_then(|texts| texts.into_iter().next()))
    }

    fn first_array(&self, keys: &[&str]) -> Result<Option<Array>> {
        keys.iter().find_map(|key| self.array(key).transpose()).transpose()
    }
}

/// The recording and its frame labels; `None` if the record has no keypoints. Nothing else is required.
pub(super) fn read(record: &impl Record, default_name: &str) -> Result<Option<(Clip, Option<FrameLabels>)>> {
    let Some(coords) = record.first_array(&KEYPOINTS)? else { return Ok(None) };
    let version = record.numbers("fallscope_version")?.first().copied();
    if version.is_some_and(|version| version > VERSION as f64) {
        return Err(Error::new("a later version of Fallscope wrote this file").remedy("update Fallscope"));
    }
    let name = record.text("frame_dir")?.or(record.text("filename")?).unwrap_or_else(|| default_name.to_owned());
    let scores = record.first_array(&SCORES)?.filter(|scores| scores.shape.len() + 1 == coords.shape.len());
    let mut stated = stated(record)?;
    if scores.is_some() {
        stated.third = (coords.shape.last() == Some(&2)).then_some(Third::Confidence);
        stated.third_is_z = stated.third.is_none();
    }
    let lifted = record.array("keypoint_3d")?;
    if let Some(lifted) = &lifted
        && !matches!((&lifted.shape[..], &coords.shape[..]), ([m, t, 17, 3], [people, frames, _, _]) if (m, t) == (people, frames))
    {
        let (lifted, flat) = (shape_text(&lifted.shape), shape_text(&coords.shape));
        return Err(Error::new(format!("`keypoint_3d` has shape {lifted} and `keypoint` {flat}")));
    }
    if version.is_some() {
        // What Fallscope wrote is canonical already.
        let is_3d = coords.shape.last() == Some(&3);
        stated.third = if is_3d { Some(Third::Depth) } else { stated.third };
        (stated.units, stated.up) =
            if is_3d { (Some(Units::Metres), Some(Up::Y)) } else { (Some(Units::Pixels), None) };
    }
    let labels = FrameLabels::of(record)?;
    let is_safer = version.is_none() && (lifted.is_some() || labels.as_ref().is_some_and(FrameLabels::are_safer_ids));
    if is_safer {
        stated.fps = stated.fps.or(Some(FrameRate::SAFER));
    }
    let body = match record.array("frame_inds")?.filter(|_| coords.shape.len() == 3) {
        Some(frames) => Body::Parsed(Arc::new(listed(&coords, scores.as_ref(), &frames)?)),
        None => {
            let is_prescribed = record.array("keypoint")?.is_some() && coords.shape.len() == 4;
            Body::Stored { axes: is_prescribed.then(|| Axes::new("MTVC")), coords, scores }
        }
    };
    Ok(Some((Clip { name, stated, body, lifted }, labels)))
}

fn stated(record: &impl Record) -> Result<Stated> {
    let number = |key| record.numbers(key).map(|numbers| numbers.first().copied());
    // PYSKL's format page gives `img_shape` as (height, width).
    let sides = match (&record.numbers("img_shape")?[..], number("width")?, number("height")?) {
        (&[height, width, ..], ..) | (_, Some(width), Some(height)) => Some((width as u32, height as u32)),
        _ => None,
    };
    Ok(Stated {
        fps: number("fps")?.and_then(FrameRate::new),
        size: sides
            .filter(|&(width, height)| width > 0 && height > 0)
            .map(|(width, height)| ImageSize { width, height }),
        subject: record.text("subject")?,
        frames: number("total_frames")?.map(|frames| frames as usize).filter(|&frames| frames <= limits::FRAMES),
        layout: record.text("layout")?.and_then(|name| name.parse().ok()),
        usual: &[Layout::Coco17, Layout::Coco18, Layout::Kinect25],
        ..Stated::default()
    })
}

/// PYSKL's compact form for Kinetics: one (joint, channel) block for each detection, and the frame of each.
fn listed(coords: &Array, scores: Option<&Array>, frames: &Array) -> Result<Detections> {
    let mismatch = || Error::new("`keypoint`, its scores and `frame_inds` do not agree in shape");
    let view = Axes::new("TVC").views(coords).pop().filter(|_| frames.shape[..] == coords.shape[..1]);
    let view = view.ok_or_else(mismatch)?;
    let scores = scores.map(|scores| view.scores(scores).ok_or_else(mismatch)).transpose()?;
    let rows = view.detections(scores.as_ref(), 0, 0..coords.shape[0])?;
    let mut detections = Detections::default();
    for (frame, row) in frames.to_i64()?.into_iter().zip(rows.rows()) {
        detections.push(frame as u64, None, rows.channels, row)?;
    }
    Ok(detections)
}
