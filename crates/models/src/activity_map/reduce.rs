//! Picks the least correlated candidates.

use super::Posture;

/// How many candidates of each posture are kept, where there are that many.
const EACH_POSTURE: usize = 2;
/// Frames whose products are summed in f32, and which stay in the cache together.
const BLOCK: usize = 128;
/// Columns whose sums stay in registers together.
const TILE: usize = 16;

/// The sums over a block's frames of the products of two columns, from `i` on, with a [`TILE`] of columns from `j` on.
fn tile(block: &[f32], width: usize, i: usize, j: usize) -> [[f32; TILE]; 2] {
    let mut sums = [[0.0; TILE]; 2];
    for frame in block.chunks_exact(width) {
        for (sums, own) in sums.iter_mut().zip(&frame[i..i + 2]) {
            sums.iter_mut().zip(&frame[j..j + TILE]).for_each(|(sum, other)| *sum += own * other);
        }
    }
    sums
}

/// Pearson's correlation, as (candidate, candidate), of the columns of `distances` (frame, candidate). Frames that are
/// NaN are left out. A column that never changes says nothing, and counts as fully correlated with all others.
pub fn correlation(distances: &[f32], count: usize) -> Vec<f32> {
    let frames: Vec<&[f32]> = distances.chunks_exact(count).filter(|frame| !frame[0].is_nan()).collect();
    let mut means = vec![0.0; count];
    for frame in &frames {
        means.iter_mut().zip(*frame).for_each(|(sum, &value)| *sum += f64::from(value));
    }
    let means: Vec<f32> = means.iter().map(|sum| (sum / frames.len() as f64) as f32).collect();

    let width = count.next_multiple_of(TILE);
    let (mut products, mut centred) = (vec![0.0; width * width], vec![0.0; BLOCK * width]);
    for block in frames.chunks(BLOCK) {
        for (row, frame) in centred.chunks_exact_mut(width).zip(block) {
            row.iter_mut().zip(*frame).zip(&means).for_each(|((own, value), mean)| *own = value - mean);
        }
        for (i, j) in (0..count).step_by(2).flat_map(|i| (0..=i).step_by(TILE).map(move |j| (i, j))) {
            for (sums, row) in tile(&centred[..block.len() * width], width, i, j).into_iter().zip(i..) {
                products[row * width + j..].iter_mut().zip(sums).for_each(|(product, sum)| *product += f64::from(sum));
            }
        }
    }
    let entry = |i: usize, j: usize| {
        let spread = (products[i * width + i] * products[j * width + j]).sqrt();
        if spread > 0.0 { (products[i.max(j) * width + i.min(j)] / spread).clamp(-1.0, 1.0) as f32 } else { 1.0 }
    };
    (0..count * count).map(|index| entry(index / count, index % count)).collect()
}

/// The `keep` candidates that remain when, again and again, the pair is removed that leaves the smallest sum of
/// correlations above the diagonal. An odd one out goes last. `keep` must allow for two of each posture.
///
/// Removing i and j lowers that sum by their row sums less their own correlation, so a pair costs three look-ups
/// and not a sum over the matrix.
pub(super) fn reduce(correlation: &[f32], postures: &[Posture], keep: usize) -> Vec<usize> {
    let count = postures.len();
    let between = |i: usize, j: usize| f64::from(correlation[i * count + j]);
    let mut kept: Vec<usize> = (0..count).collect();
    while kept.len() > keep {
        let row = |&i: &usize| kept.iter().filter(|&&j| j != i).map(|&j| between(i, j)).sum();
        let rows: Vec<(usize, f64)> = kept.iter().copied().zip(kept.iter().map(row)).collect();
        let present = |posture| kept.iter().filter(|&&own| postures[own] == posture).count();
        let spare = Posture::ALL.map(|posture| present(posture).saturating_sub(EACH_POSTURE));
        let spare = |candidate: usize| spare[postures[candidate] as usize];

        let mut best = (f64::NEG_INFINITY, [0; 2]);
        for (position, &(i, own)) in rows.iter().enumerate().filter(|(_, (i, _))| spare(*i) > 0) {
            let mut offer = |gain: f64, j: usize| best = if gain > best.0 { (gain, [i, j]) } else { best };
            if kept.len() == keep + 1 {
                offer(own, i);
                continue;
            }
            let partners =
                rows[..position].iter().filter(|&&(j, _)| spare(j) > usize::from(postures[i] == postures[j]));
            partners.for_each(|&(j, other)| offer(own + other - between(i, j), j));
        }
        assert!(best.0.is_finite(), "room for two of each posture");
        kept.retain(|candidate| !best.1.contains(candidate));
    }
    kept
}

#[cfg(test)]
pub(super) mod tests {
    use fallscope_testkit::assert_close;
    use rand::prelude::*;
    use rand_chacha::ChaCha8Rng;

    use super::*;

    /// The distances, as (from, to), between random points in a cube.
    pub fn random_distances(seed: u64, from: usize, to: usize) -> Vec<f32> {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let points: Vec<[f32; 3]> = (0..from.max(to)).map(|_| [(); 3].map(|()| random.random())).collect();
        let distance = |a: &[f32; 3], b: &[f32; 3]| a.iter().zip(b).map(|(a, b)| (a - b).powi(2)).sum::<f32>().sqrt();
        points[..from].iter().flat_map(|a| points[..to].iter().map(|b| distance(a, b))).collect()
    }

    const POSTURES: [Posture; 12] = {
        use Posture::*;
        [Lying, Standing, Chair, Standing, Standing, Lying, Chair, Standing, Lying, Standing, Floor, Standing]
    };

    fn sum_above_diagonal(correlation: &[f32], kept: &[usize]) -> f32 {
        kept.iter().flat_map(|&i| kept.iter().filter(move |&&j| j > i).map(move |&j| correlation[i * 12 + j])).sum()
    }

    /// Tries every subset of this size that has the postures.
    fn best_subset(correlation: &[f32], of: &[usize], size: usize) -> Vec<usize> {
        let members =
            |mask: usize| of.iter().enumerate().filter(|(bit, _)| mask >> bit & 1 == 1).map(|(_, &i)| i).collect();
        let count = |kept: &[usize], posture| kept.iter().filter(|&&i| POSTURES[i] == posture).count();
        let is_allowed = |kept: &Vec<usize>| {
            kept.len() == size && Posture::ALL.into_iter().all(|own| count(kept, own) >= count(of, own).min(2))
        };
        let subsets = (0..1 << of.len()).map(members).filter(is_allowed);
        subsets
            .min_by(|a, b| sum_above_diagonal(correlation, a).total_cmp(&sum_above_diagonal(correlation, b)))
            .unwrap()
    }

    #[test]
    fn correlations_are_pearsons_without_the_missing_frames() {
        let nan = f32::NAN;
        let distances = [1., 6., 1., 7., nan, nan, nan, nan, 2., 4., 3., 7., 3., 2., 2., 7.];
        assert_close(&correlation(&distances, 4)[..4], &[1.0, -1.0, 0.5, 1.0], 1e-6, "the first row");
        let many = correlation(&distances.repeat(200), 4);
        assert_close(&many, &correlation(&distances, 4), 1e-5, "over several blocks");
    }

    #[test]
    fn a_correlation_does_not_depend_on_the_other_columns() {
        let (distances, count) = (random_distances(1, 300, 37), 37);
        let all = correlation(&distances, count);
        for (i, j) in [(0, 36), (36, 35), (15, 16), (17, 32), (33, 2)] {
            let pair: Vec<f32> = distances.chunks(count).flat_map(|frame| [frame[i], frame[j]]).collect();
            assert_eq!(all[i * count + j], correlation(&pair, 2)[1], "{i} and {j}");
        }
    }

    #[test]
    fn each_step_removes_the_pair_that_an_exhaustive_search_would() {
        for seed in 0..20 {
            let correlation = correlation(&random_distances(seed, 60, 12), 12);
            let mut expected: Vec<usize> = (0..12).collect();
            for size in [10, 8, 7] {
                expected = best_subset(&correlation, &expected, size);
                assert_eq!(reduce(&correlation, &POSTURES, size), expected, "seed {seed}, {size} kept");
            }
        }
    }

    #[test]
    fn the_result_is_close_to_the_best_of_all_subsets() {
        let mut best_found = 0;
        for seed in 0..20 {
            let correlation = correlation(&random_distances(seed, 60, 12), 12);
            let (ours, best) =
                (reduce(&correlation, &POSTURES, 8), best_subset(&correlation, &Vec::from_iter(0..12), 8));
            let excess = (sum_above_diagonal(&correlation, &ours) - sum_above_diagonal(&correlation, &best)) / 28.0;
            assert!(excess < 0.03, "seed {seed}: the mean correlation is {excess} above the least");
            best_found += usize::from(ours == best);
        }
        assert!(best_found > 10, "{best_found}");
    }
}
