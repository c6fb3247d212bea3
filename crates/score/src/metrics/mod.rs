//! What is measured in one recording: one file for each family of scores.

pub(crate) mod agreement;
pub(crate) mod curve;
pub(crate) mod edit;
pub(crate) mod events;
pub(crate) mod segments;
pub(crate) mod statistics;
pub(crate) mod tolerance;

/// The middle value, or the mean of the middle two.
pub(crate) fn median(mut values: Vec<f64>) -> Option<f64> {
    values.sort_unstable_by(f64::total_cmp);
    let upper = *values.get(values.len() / 2)?;
    Some((values[(values.len() - 1) / 2] + upper) / 2.0)
}

/// `part / whole`, which is undefined for 0/0.
pub(crate) fn ratio(part: u64, whole: u64) -> Option<f64> {
    (whole > 0).then(|| part as f64 / whole as f64)
}
