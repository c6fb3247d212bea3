//! The edit score: how like the truth's the order of the predicted segments is.

use rapidfuzz::distance::levenshtein::{Args, distance_with_args};

use super::segments::Run;

/// The most cells of the distance table that are filled for one recording: a few seconds' work.
const CELLS: u64 = 50_000_000_000;

/// One minus the Levenshtein distance over the longer length; 1 if both sides are empty. `None` past [`CELLS`], which
/// takes some 200,000 segments on both sides of one recording.
pub(crate) fn score(truth: &[Run], predicted: &[Run]) -> Option<f64> {
    let symbols = |runs: &[Run]| -> Vec<u16> { runs.iter().map(|run| run.class.map_or(0, |id| id.0 + 1)).collect() };
    let (longer, shorter) = (truth.len().max(predicted.len()), truth.len().min(predicted.len()));
    if longer == 0 {
        return Some(1.0);
    }
    let band = CELLS / longer as u64;
    let cutoff = if shorter as u64 <= band { longer } else { band as usize };
    let (truth, predicted) = (symbols(truth), symbols(predicted));
    let distance =
        distance_with_args(truth.iter().copied(), predicted.iter().copied(), &Args::default().score_cutoff(cutoff))?;
    Some(1.0 - distance as f64 / longer as f64)
}
