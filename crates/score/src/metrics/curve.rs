//! Fall events at each threshold on the probability of a fall.

use fallscope_core::{ClassId, Probabilities, Timeline};
use serde::{Deserialize, Serialize};

use super::events::{Events, clusters};
use crate::{Counts, Detection, align::Recording, tally::Rules};

/// In percent.
const THRESHOLDS: [u8; 23] = [1, 2, 5, 10, 15, 20, 25, 30, 35, 40, 45, 50, 55, 60, 65, 70, 75, 80, 85, 90, 95, 98, 99];

/// The fall events if every row at or above a probability were a fall.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CurvePoint {
    /// The probability.
    pub threshold: f64,
    /// The events' counts and scores.
    #[serde(flatten)]
    pub events: Detection,
}

/// For each row, the highest of the thresholds that the sum of `columns` reaches, in place of a class. Kept as runs,
/// it is moved, resampled and cut just as the predicted labels are.
pub(crate) fn levels(probabilities: &Probabilities, columns: &[ClassId]) -> Option<Timeline> {
    if columns.is_empty() || columns.iter().any(|column| column.index() >= probabilities.classes) {
        return None;
    }
    let thresholds = THRESHOLDS.map(|percent| f32::from(percent) / 100.0);
    let level = |row: &[f32]| {
        let fall: f32 = columns.iter().map(|column| row[column.index()]).sum();
        let reached = thresholds.iter().take_while(|&&threshold| fall >= threshold).count();
        reached.checked_sub(1).map(|level| ClassId(level as u16))
    };
    Some(probabilities.rows().map(level).collect())
}

/// The curve; empty unless every recording has probabilities and some recording a fall.
pub(crate) fn curve(recordings: &[Recording], rules: &Rules) -> Vec<CurvePoint> {
    let mut counts = [Counts::default(); THRESHOLDS.len()];
    for recording in recordings {
        let Some(levels) = &recording.fall_levels else { return Vec::new() };
        let rows = rules.rows(recording);
        let (truth, levels) = (rules.fall_clusters(&rows.truth), levels.slice(rows.frames));
        for (least, counts) in counts.iter_mut().enumerate() {
            let predicted = clusters(&levels, |level| level.index() >= least, rules.protocol);
            *counts += Events::new(&truth, &predicted, rules.protocol).counts();
        }
    }
    let point =
        |(percent, counts): (u8, Counts)| CurvePoint { threshold: f64::from(percent) / 100.0, events: counts.into() };
    THRESHOLDS.into_iter().zip(counts).filter(|(_, counts)| counts.tp + counts.fn_ > 0).map(point).collect()
}
