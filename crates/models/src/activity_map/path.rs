//! The shortest open path through a basis, which puts like poses in neighbouring rows.

/// How often the best path so far is cut up and improved again.
const KICKS: usize = 400;

/// A round trip through the poses and one more stop, at no distance from any. Cut there, it is an open path.
struct Trip<'a> {
    distances: &'a [f32],
    count: usize,
}

impl Trip<'_> {
    fn between(&self, a: usize, b: usize) -> f64 {
        if a.max(b) == self.count { 0.0 } else { self.distances[a.min(b) * self.count + a.max(b)].into() }
    }

    fn length(&self, stops: &[usize]) -> f64 {
        stops.windows(2).map(|pair| self.between(pair[0], pair[1])).sum()
    }

    /// Reverses stretches (2-opt) for as long as that shortens the trip.
    fn improve(&self, stops: &mut [usize]) {
        let mut shortened = true;
        while std::mem::take(&mut shortened) {
            for first in 1..self.count {
                for last in first + 1..=self.count {
                    let [a, b, c, d] = [first - 1, first, last, last + 1].map(|position| stops[position]);
                    if self.between(a, c) + self.between(b, d) + 1e-9 < self.between(a, b) + self.between(c, d) {
                        stops[first..=last].reverse();
                        shortened = true;
                    }
                }
            }
        }
    }
}

/// The order of `count` poses with the least summed distance from each to the next, by iterated local search: there
/// are 10³⁵ orders of 32. `distances` is (pose, pose), and symmetric.
pub(super) fn shortest_open_path(distances: &[f32], count: usize) -> Vec<usize> {
    let trip = Trip { distances, count };
    let mut best: Vec<usize> = [count].into_iter().chain(0..=count).collect();
    trip.improve(&mut best);
    for kick in 1..=KICKS {
        // Two neighbouring stretches change places. Multiples of three irrational numbers spread the cuts evenly.
        let mut cuts = [0.819_172_513, 0.671_043_607, 0.549_700_478]
            .map(|step: f64| 1 + ((kick as f64 * step).fract() * (count + 1) as f64) as usize);
        cuts.sort_unstable();
        let mut stops = best.clone();
        stops[cuts[0]..cuts[2]].rotate_left(cuts[1] - cuts[0]);
        trip.improve(&mut stops);
        if trip.length(&stops) < trip.length(&best) {
            best = stops;
        }
    }
    best[1..=count].to_vec()
}

#[cfg(test)]
mod tests {
    use super::{super::reduce::tests::random_distances, *};

    /// Held and Karp's search of all orders: for each subset and last stop, the shortest path.
    fn shortest_of_all(trip: &Trip) -> f64 {
        let mut best = vec![vec![f64::INFINITY; trip.count]; 1 << trip.count];
        (0..trip.count).for_each(|only| best[1 << only][only] = 0.0);
        for visited in 1..best.len() {
            for (last, next) in (0..trip.count).flat_map(|last| (0..trip.count).map(move |next| (last, next))) {
                if visited >> next & 1 == 0 {
                    let length = best[visited][last] + trip.between(last, next);
                    best[visited | 1 << next][next] = best[visited | 1 << next][next].min(length);
                }
            }
        }
        best[best.len() - 1].iter().copied().fold(f64::INFINITY, f64::min)
    }

    #[test]
    fn the_path_is_as_short_as_an_exhaustive_searchs() {
        for (seed, count) in (0..42).map(|seed| (seed, 1 + seed as usize % 14)) {
            let distances = random_distances(seed, count, count);
            let (trip, mut path) = (Trip { distances: &distances, count }, shortest_open_path(&distances, count));
            assert!((trip.length(&path) - shortest_of_all(&trip)).abs() < 1e-6, "seed {seed}");
            path.sort_unstable();
            assert_eq!(path, Vec::from_iter(0..count));
        }
    }

    #[test]
    fn thirty_two_points_on_a_line_are_put_in_order() {
        let place = |point: usize| (point * 13 % 32) as f32;
        let distances: Vec<f32> = (0..1024).map(|index| (place(index / 32) - place(index % 32)).abs()).collect();
        assert_eq!(Trip { distances: &distances, count: 32 }.length(&shortest_open_path(&distances, 32)), 31.0);
    }
}
