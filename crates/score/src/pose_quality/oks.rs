//! COCO's keypoint evaluation (cocodataset.org/#keypoints-eval), to the last tie that pycocotools breaks.

use std::ops::RangeInclusive;

use fallscope_core::keypoints::Person;
use serde::{Deserialize, Serialize};

use super::{Scene, confidence, is_scored, mean};

/// How far annotators disagree on each joint, relative to a person's size.
const SIGMAS: [f64; 17] = [
    0.026, 0.025, 0.025, 0.035, 0.035, 0.079, 0.079, 0.072, 0.072, 0.062, 0.062, 0.107, 0.107, 0.087, 0.087, 0.089,
    0.089,
];
/// All people, medium ones and large ones, in square pixels.
const AREAS: [RangeInclusive<f64>; 3] = [0.0..=1e10, 1024.0..=9216.0, 9216.0..=1e10];

/// Average precision and recall. Without a number, each is the mean over the thresholds 0.50, 0.55, ..., 0.95.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "these are COCO's own names")]
pub struct OksScores {
    pub ap: Option<f64>,
    pub ap50: Option<f64>,
    pub ap75: Option<f64>,
    pub ap_medium: Option<f64>,
    pub ap_large: Option<f64>,
    pub ar: Option<f64>,
    pub ar50: Option<f64>,
    pub ar75: Option<f64>,
    pub ar_medium: Option<f64>,
    pub ar_large: Option<f64>,
}

impl OksScores {
    /// The figures in the order in which pycocotools prints them.
    pub fn in_order(&self) -> [Option<f64>; 10] {
        let Self { ap, ap50, ap75, ap_medium, ap_large, ar, ar50, ar75, ar_medium, ar_large } = *self;
        [ap, ap50, ap75, ap_medium, ap_large, ar, ar50, ar75, ar_medium, ar_large]
    }
}

/// The mean likeness of the labelled joints. For a person without any, joints near the box are alike.
pub(super) fn similarity(person: &Person, result: &Person) -> f64 {
    let is_labelled = person.joints.iter().any(|joint| joint[2] > 0.0);
    let offset = |joint: usize, axis: usize| {
        let (found, low, size) = (result.joints[joint][axis], person.bounds[axis], person.bounds[axis + 2]);
        if is_labelled {
            found - person.joints[joint][axis]
        } else {
            (low - size - found).max(found - low - 2.0 * size).max(0.0)
        }
    };
    let likeness = |joint: usize| {
        let squared = offset(joint, 0).powi(2) + offset(joint, 1).powi(2);
        libm::exp(-squared / (2.0 * SIGMAS[joint]).powi(2) / (person.area + f64::EPSILON) / 2.0)
    };
    let counted = (0..17).filter(|&joint| !is_labelled || person.joints[joint][2] > 0.0);
    // Coordinates near the largest float give infinity over infinity.
    mean(counted.map(|joint| Some(likeness(joint)))).filter(|mean| !mean.is_nan()).unwrap_or(0.0)
}

pub(super) fn score(categories: &[Vec<Scene>]) -> OksScores {
    let curves: Vec<_> = categories.iter().map(|scenes| curves(scenes)).collect();
    let figure = |measure: usize, area: usize, thresholds: std::ops::Range<usize>| {
        mean(
            curves
                .iter()
                .flat_map(|areas| &areas[area][thresholds.clone()])
                .map(|point| point.map(|point| point[measure])),
        )
    };
    let [[ap, ap50, ap75, ap_medium, ap_large], [ar, ar50, ar75, ar_medium, ar_large]] = [0, 1].map(|measure| {
        [(0, 0..10), (0, 0..1), (0, 5..6), (1, 0..10), (2, 0..10)].map(|(area, at)| figure(measure, area, at))
    });
    OksScores { ap, ap50, ap75, ap_medium, ap_large, ar, ar50, ar75, ar_medium, ar_large }
}

/// Average precision and recall of one category, for each range of areas and each threshold.
fn curves(scenes: &[Scene]) -> [[Option<[f64; 2]>; 10]; 3] {
    let results: Vec<&Person> = scenes.iter().flat_map(|scene| scene.results.iter().copied()).collect();
    let mut ranking: Vec<usize> = (0..results.len()).collect();
    ranking.sort_by(|&a, &b| confidence(results[b]).total_cmp(&confidence(results[a])));
    AREAS.each_ref().map(|areas| {
        let counts = |person: &Person| is_scored(person) && areas.contains(&person.area);
        let counted: Vec<Vec<bool>> =
            scenes.iter().map(|scene| scene.people.iter().map(|p| counts(p)).collect()).collect();
        let people = counted.iter().flatten().filter(|&&counts| counts).count();
        std::array::from_fn(|step| {
            // As NumPy's `linspace` computes it, since a similarity can equal a threshold.
            let threshold = if step == 9 { 0.95 } else { step as f64 * ((0.95 - 0.5) / 9.0) + 0.5 };
            let mut outcomes = Vec::with_capacity(results.len());
            for (scene, counted) in scenes.iter().zip(&counted) {
                outcomes.extend(matches(scene, counted, threshold).zip(&scene.results).map(|(person, result)| {
                    match person {
                        Some(person) => counted[person].then_some(true),
                        None => areas.contains(&result.area).then_some(false),
                    }
                }));
            }
            (people > 0).then(|| precision_and_recall(ranking.iter().filter_map(|&result| outcomes[result]), people))
        })
    })
}

/// The person that each result takes, in turn: the most similar free one, and one that is not counted only failing that.
fn matches<'a>(scene: &'a Scene, counted: &'a [bool], threshold: f64) -> impl Iterator<Item = Option<usize>> + 'a {
    let mut taken = vec![false; counted.len()];
    (0..scene.results.len()).map(move |result| {
        let similarity = &scene.similarity[result * counted.len()..];
        let free = (0..counted.len()).filter(|&person| !taken[person] && similarity[person] >= threshold);
        let best = free.max_by(|&a, &b| counted[a].cmp(&counted[b]).then(similarity[a].total_cmp(&similarity[b])))?;
        taken[best] = !scene.people[best].is_crowd;
        Some(best)
    })
}

/// From hits and misses by falling confidence: the best precision at each recall of 0, 0.01, ..., 1, averaged.
fn precision_and_recall(ranked: impl Iterator<Item = bool>, people: usize) -> [f64; 2] {
    let hits = (1..).zip(ranked).filter(|&(_, is_hit)| is_hit);
    let mut precisions: Vec<f64> = (1..).zip(hits).map(|(hit, (rank, _))| f64::from(hit) / f64::from(rank)).collect();
    for hit in (1..precisions.len()).rev() {
        precisions[hit - 1] = precisions[hit - 1].max(precisions[hit]);
    }
    let recall = |hits: usize| hits as f64 / people as f64;
    let mut hit = 0;
    let at_recall = |step: u32| {
        while hit < precisions.len() && recall(hit + 1) < f64::from(step) * 0.01 {
            hit += 1;
        }
        precisions.get(hit).copied().unwrap_or(0.0)
    };
    [(0..=100).map(at_recall).sum::<f64>() / 101.0, recall(precisions.len())]
}
