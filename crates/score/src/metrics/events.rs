//! Falls as events, clustered and matched as in the SAFER-Activities paper.

use fallscope_core::{ClassId, Span, Timeline};

use crate::{Counts, Protocol};

/// The events among the rows whose class passes `is_fall`.
///
/// An event runs from a fall row to the last fall row up to which at least 80 % of the rows are falls.
pub(crate) fn clusters(rows: &Timeline, is_fall: impl Fn(ClassId) -> bool, protocol: &Protocol) -> Vec<Span> {
    let runs: Vec<Span> = rows.segments().iter().filter(|run| is_fall(run.class)).map(|run| run.span).collect();
    // The share over a..b is 80 % or more when level(b) >= level(a), with level(x) = 5 * (falls before x) - 4 * x.
    let mut falls = 0;
    let starts = runs.iter().map(|run| {
        falls += run.len() as i64;
        5 * (falls - run.len() as i64) - 4 * run.start as i64
    });
    let starts: Vec<i64> = starts.collect();
    let level = |run: usize, row: usize| starts[run] + (row - runs[run].start) as i64;
    // The highest level that a run or any later one reaches, which ends the search early.
    let mut reach = vec![i64::MIN; runs.len() + 1];
    for run in (0..runs.len()).rev() {
        reach[run] = reach[run + 1].max(level(run, runs[run].end));
    }

    let (mut clusters, mut first, mut free) = (Vec::new(), 0, 0);
    while let Some(run) = runs.get(first) {
        let start = run.start.max(free);
        let (least, limit) = (level(first, start), protocol.event_limit.map_or(usize::MAX, |rows| start + rows));
        let within = (first..runs.len()).take_while(|&run| runs[run].start < limit && reach[run] >= least);
        let last = within.filter(|&run| level(run, runs[run].end.min(limit)) >= least).last().unwrap_or(first);
        free = runs[last].end.min(limit);
        clusters.push(Span::new(start, free));
        first = last + usize::from(free == runs[last].end);
    }
    clusters
}

/// What became of the true and the predicted events.
#[derive(Default)]
pub(crate) struct Events {
    /// Each true event that was found, with the first row of the predicted ones that found it.
    pub found: Vec<(Span, usize)>,
    pub missed: Vec<Span>,
    pub false_alarms: Vec<Span>,
}

impl Events {
    /// Each true event in turn uses up every predicted one that is still free and within the tolerance.
    pub fn new(truth: &[Span], predicted: &[Span], protocol: &Protocol) -> Self {
        let (mut events, mut free) = (Self::default(), predicted.iter().copied().peekable());
        let tolerance = protocol.event_tolerance;
        for &fall in truth {
            events
                .false_alarms
                .extend(std::iter::from_fn(|| free.next_if(|alarm| alarm.end + tolerance <= fall.start)));
            let touching = std::iter::from_fn(|| free.next_if(|alarm| alarm.start < fall.end + tolerance));
            match touching.min() {
                Some(alarm) => events.found.push((fall, alarm.start)),
                None => events.missed.push(fall),
            }
        }
        events.false_alarms.extend(free);
        events
    }

    pub fn counts(&self) -> Counts {
        Counts { tp: self.found.len() as u64, fp: self.false_alarms.len() as u64, fn_: self.missed.len() as u64 }
    }
}
