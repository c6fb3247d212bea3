//! The likely causes of two lengths that differ.

use fallscope_core::FrameRate;

use crate::Remedy;

/// Frames by which predictions may outlast the truth: real ones often do by one.
pub(super) const SURPLUS: usize = 2;

/// The usual rates of video and of features taken from it, the commonest first.
fn usual_rates() -> impl Iterator<Item = FrameRate> {
    [30.0, 25.0, 15.0, 24.0, 60.0, 50.0, 10.0, 20.0, 12.0, 5.0, 6.0, 2.0, 1.0].into_iter().filter_map(FrameRate::new)
}

/// Frames by which a length that was converted between two rates can be off.
pub(super) fn rounding(from: FrameRate, to: FrameRate) -> usize {
    SURPLUS.max((to.get() / from.get()).ceil() as usize)
}

/// A usual rate at which `seconds` are about `frames`.
pub(super) fn rate_of(frames: usize, seconds: f64) -> Option<FrameRate> {
    usual_rates().find(|rate| rate.frames(seconds).abs_diff(frames) <= SURPLUS.max(frames / 100))
}

/// What would make `predicted` frames fit `truth` frames, the likeliest first.
pub(super) fn remedies(truth: usize, predicted: usize, rate: Option<FrameRate>) -> Vec<Remedy> {
    let pairs = usual_rates().flat_map(|a| usual_rates().map(move |b| (a, b)));
    let known =
        rate.into_iter().flat_map(|known| usual_rates().flat_map(move |other| [(known, other), (other, known)]));
    let error = |&(to, from): &(FrameRate, FrameRate)| to.frames(from.seconds(predicted)).abs_diff(truth);
    // Between short recordings some ratio fits by chance.
    let telling =
        |pair: &(FrameRate, FrameRate)| error(pair) <= rounding(pair.1, pair.0).min(truth.min(predicted) / 50);
    let rates = known.chain(pairs).filter(|pair| pair.0 != pair.1 && telling(pair)).min_by_key(error);

    let mut remedies: Vec<_> = rates.map(|(truth, predicted)| Remedy::Rates { truth, predicted }).into_iter().collect();
    if predicted < truth {
        remedies.push(Remedy::Window(truth - predicted + 1));
    }
    remedies.extend([Remedy::Offset(truth as i64 - predicted as i64), Remedy::Trim]);
    remedies
}
