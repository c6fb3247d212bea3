//! How well a pose estimator finds joints: COCO's average precision over object keypoint similarity (OKS), and the
//! percentage of correct keypoints (PCK) for each body part.

mod oks;
mod pck;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use fallscope_core::keypoints::{ImageId, Keypoints, Person};
use serde::{Deserialize, Serialize};

pub use self::{
    oks::OksScores,
    pck::{PartScore, PckScores},
};
use crate::InputFile;

/// The threshold of the SAFER-Activities paper, and MMPose's default.
pub const PCK_THRESHOLD: f64 = 0.05;
/// COCO scores only the most confident results in an image.
const RESULTS_AN_IMAGE: usize = 20;

/// The scores of one or more estimators on one truth.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PoseReport {
    /// The program and its version.
    pub software: String,
    /// How far off a correct joint can be, as a share of the longer side of its person's box.
    pub pck_threshold: f64,
    /// In the order given.
    pub results: Vec<PoseScores>,
    /// What was assumed about the files.
    pub notes: Vec<String>,
    /// The files that were read.
    pub inputs: Vec<InputFile>,
}

/// The scores of one estimator. Each is a fraction, or `None` where there is nobody to score.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PoseScores {
    /// What it is called.
    pub name: String,
    /// The true people with a labelled joint, crowds aside.
    pub people: u64,
    /// Those for whom no result was left. All their joints count as wrong in PCK.
    pub unpaired: u64,
    /// COCO's ten figures.
    #[serde(flatten)]
    pub oks: OksScores,
    /// PCK, overall and in parts.
    #[serde(flatten)]
    pub pck: PckScores,
}

/// Why results cannot be scored against a truth.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PoseError {
    /// A result is about another image.
    #[error("entry {entry} is about image `{image}`, which the truth does not list; are the two files of one split?")]
    UnknownImage {
        /// Its position, from 1.
        entry: usize,
        /// As the results name it.
        image: ImageId,
    },
    /// A result has no confidence while others have.
    #[error("entry {0} has no `score`, though others have")]
    MissingScore(usize),
    /// There is nothing to score.
    #[error("the truth has no labelled joint on any image that it lists")]
    NothingLabelled,
}

/// The people and results of one category in one image.
#[derive(Default)]
struct Scene<'a> {
    people: Vec<&'a Person>,
    /// The most confident first.
    results: Vec<&'a Person>,
    /// OKS, shaped (result, person).
    similarity: Vec<f64>,
}

fn is_scored(person: &Person) -> bool {
    !person.is_crowd && person.joints.iter().any(|joint| joint[2] > 0.0)
}

fn confidence(result: &Person) -> f64 {
    // Adding 0 makes -0 equal to 0 in a total order.
    result.score.unwrap_or(1.0) + 0.0
}

fn mean(values: impl IntoIterator<Item = Option<f64>>) -> Option<f64> {
    let (sum, count) = values.into_iter().flatten().fold((0.0, 0), |(sum, count), value| (sum + value, count + 1));
    (count > 0).then(|| sum / f64::from(count))
}

/// Scores one estimator's results.
pub fn score_poses(
    name: &str,
    truth: &Keypoints,
    results: &Keypoints,
    pck_threshold: f64,
) -> Result<PoseScores, PoseError> {
    let categories = scenes(truth, results)?;
    let scenes = || categories.iter().flatten();
    let people = scenes().flat_map(|scene| &scene.people).filter(|person| is_scored(person)).count() as u64;
    if people == 0 {
        return Err(PoseError::NothingLabelled);
    }
    let (pck, paired) = pck::score(scenes(), pck_threshold);
    Ok(PoseScores { name: name.to_owned(), people, unpaired: people - paired, oks: oks::score(&categories), pck })
}

fn only_category<'a>(mut people: impl Iterator<Item = &'a Person>) -> Option<i64> {
    let first = people.next()?.category;
    people.all(|person| person.category == first).then_some(first)
}

/// For each category, its scenes in the order of the images' ids, which is how COCO's evaluator breaks ties.
fn scenes<'a>(truth: &'a Keypoints, results: &'a Keypoints) -> Result<Vec<Vec<Scene<'a>>>, PoseError> {
    let listed: BTreeSet<&ImageId> = truth.images.iter().map(|(id, _)| id).collect();
    // AlphaPose and Ultralytics name an image by its file; an id as written outranks that.
    let mut named: HashMap<String, &ImageId> = HashMap::new();
    for (id, path) in &truth.images {
        let file = path.rsplit(['/', '\\']).next().unwrap_or(path);
        named.extend(
            [path.as_str(), file, file.rsplit_once('.').map_or(file, |(stem, _)| stem)]
                .map(|name| (name.to_owned(), id)),
        );
    }
    named.extend(listed.iter().map(|&id| (id.to_string(), id)));
    // Where each side has one category, they are the same, whether it is numbered 0, 1 or 7.
    let common = only_category(results.people.iter()).and(only_category(truth.people.iter().filter(|p| is_scored(p))));
    let has_scores = results.people.iter().any(|result| result.score.is_some());

    let mut scenes: BTreeMap<i64, BTreeMap<&ImageId, Scene>> = BTreeMap::new();
    for person in truth.people.iter().filter(|person| listed.contains(&person.image)) {
        scenes.entry(person.category).or_default().entry(&person.image).or_default().people.push(person);
    }
    for (entry, result) in (1..).zip(&results.people) {
        let by_name = || if let ImageId::Name(name) = &result.image { named.get(name) } else { None };
        let image = listed.get(&result.image).or_else(by_name);
        let image = image.ok_or_else(|| PoseError::UnknownImage { entry, image: result.image.clone() })?;
        if has_scores && result.score.is_none() {
            return Err(PoseError::MissingScore(entry));
        }
        scenes.entry(common.unwrap_or(result.category)).or_default().entry(image).or_default().results.push(result);
    }
    for scene in scenes.values_mut().flat_map(BTreeMap::values_mut) {
        scene.results.sort_by(|a, b| confidence(b).total_cmp(&confidence(a)));
        scene.results.truncate(RESULTS_AN_IMAGE);
        let of_result = |result| scene.people.iter().map(move |person| oks::similarity(person, result));
        scene.similarity = scene.results.iter().copied().flat_map(of_result).collect();
    }
    Ok(scenes.into_values().map(|images| images.into_values().collect()).collect())
}
