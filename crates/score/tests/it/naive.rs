//! Each definition as its source words it, frame by frame. A frame is a letter, and a dot is no label.

use std::ops::Range;

/// Each window's commonest label among its voters; a tie goes to the one that occurs first.
pub fn vote(truth: &[u8], span: usize, voters: &[usize]) -> Vec<u8> {
    let label = |window: &[u8]| {
        let ballots: Vec<u8> = voters.iter().map(|&voter| window[voter]).collect();
        let votes = |label: &u8| ballots.iter().filter(|other| *other == label).count();
        *ballots.iter().find(|label| Some(votes(label)) == ballots.iter().map(votes).max()).unwrap()
    };
    truth.windows(span).map(label).collect()
}

/// The (truth, prediction) of each labelled row, after the tolerance.
pub fn pairs(truth: &[u8], predicted: &[u8], tolerance: usize) -> Vec<(u8, u8)> {
    let pair = |row: usize| {
        let near = &truth[row.saturating_sub(tolerance)..truth.len().min(row + tolerance + 1)];
        (
            if predicted[row] != b'.' && near.contains(&predicted[row]) { predicted[row] } else { truth[row] },
            predicted[row],
        )
    };
    (0..truth.len()).filter(|&row| truth[row] != b'.').map(pair).collect()
}

pub type Segment = (u8, Range<usize>);

pub fn segments(labels: &[u8], background: u8) -> Vec<Segment> {
    let mut end = 0;
    let runs = labels.chunk_by(|a, b| a == b).map(|run| {
        end += run.len();
        (run[0], end - run.len()..end)
    });
    runs.filter(|run| run.0 != background).collect()
}

/// TP, FP and FN.
pub fn match_segments(truth: &[Segment], predicted: &[Segment], threshold: f64) -> [u64; 3] {
    let mut taken = vec![false; truth.len()];
    for (label, p) in predicted {
        let overlap = |(other, t): &Segment| {
            let shared = p.end.min(t.end) as f64 - p.start.max(t.start) as f64;
            if other == label { shared / (p.end.max(t.end) - p.start.min(t.start)) as f64 } else { 0.0 }
        };
        let best = (0..truth.len()).reduce(|a, b| if overlap(&truth[b]) > overlap(&truth[a]) { b } else { a });
        if let Some(best) = best.filter(|&best| overlap(&truth[best]) >= threshold) {
            taken[best] = true;
        }
    }
    let found = taken.iter().filter(|&&taken| taken).count();
    [found, predicted.len() - found, truth.len() - found].map(|count| count as u64)
}

pub fn edit(truth: &[Segment], predicted: &[Segment]) -> f64 {
    let mut above: Vec<usize> = (0..=predicted.len()).collect();
    for (i, t) in truth.iter().enumerate() {
        let mut row = vec![i + 1];
        for (j, p) in predicted.iter().enumerate() {
            row.push((above[j] + usize::from(t.0 != p.0)).min(above[j + 1] + 1).min(row[j] + 1));
        }
        above = row;
    }
    1.0 - above[predicted.len()] as f64 / truth.len().max(predicted.len()).max(1) as f64
}

/// Each event's first and last row.
pub fn clusters(labels: &[u8], limit: usize) -> Vec<(usize, usize)> {
    let (mut clusters, mut from) = (Vec::new(), 0);
    while let Some(first) = (from..labels.len()).find(|&row| labels[row] == b'f') {
        let dense = |last: usize| {
            5 * labels[first..=last].iter().filter(|&&label| label == b'f').count() >= 4 * (last - first + 1)
        };
        let last = (first..labels.len()).take(limit).rfind(|&last| labels[last] == b'f' && dense(last)).unwrap();
        clusters.push((first, last));
        from = last + 1;
    }
    clusters
}

/// TP, FP and FN.
pub fn match_events(truth: &[(usize, usize)], predicted: &[(usize, usize)], tolerance: usize) -> [u64; 3] {
    let (mut free, mut found) = (predicted.to_vec(), 0);
    for &(a, b) in truth {
        let before = free.len();
        free.retain(|&(c, d)| !(c <= b + tolerance && d + tolerance >= a));
        found += usize::from(free.len() < before);
    }
    [found, free.len(), truth.len() - found].map(|count| count as u64)
}
