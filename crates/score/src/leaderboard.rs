//! Several submissions in order of merit, with the uncertainty that comes from the choice of recordings.

use rand_chacha::{
    ChaCha8Rng,
    rand_core::{Rng, SeedableRng},
};
use serde::{Deserialize, Serialize};

use crate::{
    Metric,
    tally::{Rules, Tally},
};

const RESAMPLES: usize = 1000;
/// Up to this many submissions every pair is tested; beyond, the leader against each of the others.
const ALL_PAIRS: usize = 6;

/// The submissions by one metric, the best first.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Leaderboard {
    /// What is compared.
    pub metric: Metric,
    /// How often the recordings were drawn anew, with replacement and alike for all submissions.
    pub resamples: usize,
    /// One for each submission.
    pub standings: Vec<Standing>,
    /// Paired tests.
    pub differences: Vec<Difference>,
}

/// One submission's place.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Standing {
    /// From 1. Equal scores share a rank.
    pub rank: usize,
    /// Its position among the report's submissions.
    pub submission: usize,
    /// Its score.
    pub value: Option<f64>,
    /// The score's interval, given two or more recordings.
    pub interval: Option<Interval>,
}

/// The middle 95 % of the resampled values.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Interval {
    /// The 2.5th percentile.
    pub low: f64,
    /// The 97.5th percentile.
    pub high: f64,
}

/// How far one submission is ahead of another.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Difference {
    /// The position of the one that is ahead.
    pub better: usize,
    /// The position of the other.
    pub worse: usize,
    /// The difference of their scores.
    pub value: f64,
    /// Its interval.
    pub interval: Option<Interval>,
    /// The chance of a difference this large, either way, if each recording's two predictions were swapped at random.
    pub p_value: f64,
}

fn interval(values: impl Iterator<Item = Option<f64>>) -> Option<Interval> {
    let mut values: Vec<f64> = values.flatten().collect();
    values.sort_unstable_by(f64::total_cmp);
    let tail = values.len() / 40;
    Some(Interval { low: *values.get(tail)?, high: values[values.len() - 1 - tail] })
}

impl Leaderboard {
    /// `tallies` is shaped (submission, recording).
    pub(crate) fn new(tallies: &[Vec<Tally>], rules: &Rules, metric: Metric, seed: u32) -> Self {
        let score = |tally: Tally| rules.scores(&tally).get(metric);
        let recordings = tallies[0].len();
        let mut random = ChaCha8Rng::seed_from_u64(seed.into());
        let mut resampled = vec![Vec::new(); tallies.len()];
        for _ in (0..RESAMPLES).filter(|_| recordings > 1) {
            // Drawn from 32 bits, so that the page's 32-bit `usize` gives the same recordings as the CLI's.
            let draw = |_| ((u64::from(random.next_u32()) * recordings as u64) >> 32) as usize;
            let drawn: Vec<usize> = (0..recordings).map(draw).collect();
            for (values, tallies) in resampled.iter_mut().zip(tallies) {
                values.push(score(Tally::sum(drawn.iter().map(|&recording| &tallies[recording]))));
            }
        }

        let values: Vec<_> = tallies.iter().map(|tallies| score(Tally::sum(tallies))).collect();
        let standing = |submission: usize| Standing {
            rank: 1 + values.iter().filter(|&&other| other > values[submission]).count(),
            submission,
            value: values[submission],
            interval: interval(resampled[submission].iter().copied()),
        };
        let mut standings: Vec<_> = (0..tallies.len()).map(standing).collect();
        standings.sort_by_key(|standing| standing.rank);

        let leaders = if tallies.len() <= ALL_PAIRS { tallies.len() } else { 1 };
        let pairs = (0..leaders).flat_map(|first| (first + 1..tallies.len()).map(move |second| (first, second)));
        let differences = pairs.filter_map(|(first, second)| {
            let (better, worse) = (standings[first].submission, standings[second].submission);
            let value = values[better]? - values[worse]?;
            let both = resampled[better].iter().zip(&resampled[worse]);
            let interval = interval(both.map(|(a, b)| Some((*a)? - (*b)?)));
            let p_value = permutation_test([&tallies[better], &tallies[worse]], value, score, seed);
            Some(Difference { better, worse, value, interval, p_value })
        });
        Self { metric, resamples: RESAMPLES, differences: differences.collect(), standings }
    }
}

/// Two-sided. Exact where there are at most 1,024 ways to swap; else the observed one counts among the sampled.
fn permutation_test(pair: [&[Tally]; 2], observed: f64, score: impl Fn(Tally) -> Option<f64>, seed: u32) -> f64 {
    let recordings = pair[0].len();
    let exact = recordings <= 10;
    let trials = if exact { 1 << recordings } else { RESAMPLES + 1 };
    let mut random = ChaCha8Rng::seed_from_u64(seed.into());
    let extreme = (0..trials).filter(|&trial| {
        let swap = |recording| {
            if exact || trial == 0 { trial >> (recording % 16) & 1 } else { random.next_u32() as usize & 1 }
        };
        let swaps: Vec<usize> = (0..recordings).map(swap).collect();
        let side = |side: usize| score(Tally::sum(swaps.iter().enumerate().map(|(at, swap)| &pair[side ^ swap][at])));
        side(0).zip(side(1)).is_none_or(|(a, b)| (a - b).abs() >= observed - 1e-12)
    });
    extreme.count() as f64 / trials as f64
}
