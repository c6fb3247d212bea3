//! COCO keypoint files: a truth of `images` and `annotations`, or a list of a pose estimator's results.

use fallscope_core::keypoints::{ImageId, JOINT_NAMES, Keypoints, Person};
use serde::Deserialize;

use crate::{Error, Input, Result, Warning, table::key};

/// Layouts that begin with COCO's 17 joints: with feet, Halpe's, COCO-WholeBody and Halpe's whole body.
const JOINT_COUNTS: [usize; 5] = [17, 23, 26, 133, 136];
/// The share of a box that a person fills, which CrowdPose and MMPose assume where there is no outline.
const FILLED: f64 = 0.53;

#[derive(Default, Deserialize)]
struct Document {
    #[serde(default)]
    images: Vec<Image>,
    annotations: Vec<Annotation>,
    #[serde(default)]
    categories: Vec<Category>,
}

#[derive(Deserialize)]
struct Image {
    id: ImageId,
    #[serde(default)]
    file_name: String,
}

#[derive(Deserialize)]
struct Category {
    #[serde(default)]
    keypoints: Vec<String>,
}

#[derive(Deserialize)]
struct Annotation {
    image_id: ImageId,
    category_id: Option<i64>,
    #[serde(default)]
    keypoints: Vec<f64>,
    num_keypoints: Option<f64>,
    bbox: Option<Vec<f64>>,
    area: Option<f64>,
    score: Option<f64>,
    /// COCO writes 0 or 1, and COCO Annotator `false` or `true`.
    #[serde(default)]
    iscrowd: serde_json::Value,
}

fn without_mark(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)
}

/// Whether a file is a keypoint truth. Results cannot be told from AlphaPose's poses, which have their shape.
pub fn is_truth(input: &Input) -> bool {
    let has = |bytes: &[u8], key: &str| memchr::memmem::find(bytes, format!("\"{key}\"").as_bytes()).is_some();
    let begins_as_one = |head: Vec<u8>| {
        without_mark(&head).trim_ascii_start().starts_with(b"{") && (has(&head, "images") || has(&head, "annotations"))
    };
    let keys = ["images", "annotations", "image_id", "keypoints"];
    input.head(64 << 10).is_ok_and(begins_as_one)
        && input.bytes().is_ok_and(|bytes| keys.iter().all(|key| has(&bytes, key)))
}

/// Reads a truth or a list of results.
pub fn read(bytes: &[u8]) -> Result<(Keypoints, Vec<Warning>)> {
    let bytes = without_mark(bytes);
    let document = match bytes.trim_ascii_start().first() {
        Some(b'[') => serde_json::from_slice(bytes).map(|annotations| Document { annotations, ..Document::default() }),
        Some(b'{') => serde_json::from_slice(bytes),
        _ => return Err(Error::new("the file is not COCO's keypoint JSON")),
    };
    let Document { images, annotations, categories } = document?;
    for (position, name) in categories.iter().flat_map(|category| category.keypoints.iter().enumerate()) {
        if JOINT_NAMES.iter().position(|coco| key(coco) == key(name)).is_some_and(|coco| coco != position) {
            let cause = format!("joint {position} is `{name}`, which is not where COCO has it");
            return Err(Error::new(cause).remedy("put the joints in COCO's order"));
        }
    }
    if !annotations.is_empty() && annotations.iter().all(|annotation| annotation.keypoints.is_empty()) {
        return Err(Error::new("no entry has `keypoints`"));
    }

    let mut warnings = Vec::new();
    let is_truth = !images.is_empty();
    if let Some(longer) = annotations.iter().find(|annotation| annotation.keypoints.len() > 3 * 17) {
        warnings.push(format!("of {} joints, only COCO's first 17 are scored", longer.keypoints.len() / 3).into());
    }
    let lacks_area =
        |a: &&Annotation| is_truth && a.area.is_none_or(|area| area <= 0.0) && a.keypoints.iter().any(|&n| n > 0.0);
    if let count @ 1.. = annotations.iter().filter(lacks_area).count() {
        warnings.push(format!("people without an `area`, which was taken as {FILLED} of their box: {count}").into());
    }
    let people = (1..).zip(annotations).map(|(entry, annotation): (usize, _)| {
        annotation.into_person(is_truth).map_err(|error| error.at(format!("entry {entry}")))
    });
    let images = images.into_iter().map(|image| (image.id, image.file_name)).collect();
    Ok((Keypoints { images, people: people.collect::<Result<_>>()? }, warnings))
}

impl Annotation {
    fn into_person(self, is_truth: bool) -> Result<Person> {
        let (given, rest) = self.keypoints.as_chunks::<3>();
        let mut joints = [[0.0; 3]; 17];
        if JOINT_COUNTS.contains(&given.len()) && rest.is_empty() {
            joints.copy_from_slice(&given[..17]);
        } else if !(is_truth && self.keypoints.is_empty()) {
            let cause = format!("`keypoints` has {} numbers", self.keypoints.len());
            return Err(Error::new(cause).remedy("give x, y and a flag or score for each of COCO's 17 joints"));
        }
        if is_truth && self.num_keypoints == Some(0.0) {
            joints.iter_mut().for_each(|joint| joint[2] = 0.0);
        }
        // Without a box, COCO's evaluator spans all of a result's joints. In the truth only labelled ones are anywhere.
        let extent = |axis: usize| {
            let along = || joints.iter().filter(|joint| !is_truth || joint[2] > 0.0).map(|joint| joint[axis]);
            let [least, most] = [f64::min, f64::max].map(|pick| along().reduce(pick).unwrap_or(0.0));
            (least, most - least)
        };
        let bounds = match self.bbox.as_deref().unwrap_or_default() {
            &[left, top, width, height] if width > 0.0 && height > 0.0 => [left, top, width, height],
            [] | [_, _, _, _] => [extent(0).0, extent(1).0, extent(0).1, extent(1).1],
            _ => return Err(Error::new("`bbox` is not left, top, width and height")),
        };
        let of_box = bounds[2] * bounds[3];
        let area = if is_truth { self.area.filter(|&area| area > 0.0).unwrap_or(FILLED * of_box) } else { of_box };
        let is_crowd = self.iscrowd == true || self.iscrowd.as_f64().is_some_and(|flag| flag != 0.0);
        Ok(Person {
            image: self.image_id,
            category: self.category_id.unwrap_or(1),
            joints,
            bounds,
            area,
            score: self.score,
            is_crowd,
        })
    }
}
