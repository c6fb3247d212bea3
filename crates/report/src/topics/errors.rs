//! False and missed segments, with their reasons.

use std::{cmp::Reverse, collections::BTreeMap};

use fallscope_score::{Evaluation, SegmentError, Selection, words::number};

use super::Block;
use crate::{Cell, Table};

/// A report lists this many errors, the longest.
const LISTED: usize = 200;

pub(super) fn errors(evaluation: &Evaluation, submission: usize) -> Vec<Block> {
    let Some(&threshold) = evaluation.report.protocol.thresholds.last() else { return Vec::new() };
    let mut errors: Vec<_> = evaluation.errors(submission, threshold).collect();
    if errors.is_empty() {
        return Vec::new();
    }
    let mut counts: BTreeMap<_, [u64; 2]> = BTreeMap::new();
    errors.iter().for_each(|error| counts.entry(error.reason).or_default()[usize::from(error.missed)] += 1);
    let title = format!("Why segments fail at IoU {threshold} %");
    let mut reasons = Table::new("reasons", &title, &["Reason"], ["False", "Missed"]);
    for (reason, counts) in counts {
        let cell = |missed| {
            Cell::count(counts[usize::from(missed)]).leading_to(Selection::Reason { reason, threshold, missed })
        };
        reasons.push([Cell::text(reason), cell(false), cell(true)]);
    }

    let all = errors.len();
    errors.sort_by_key(|error| Reverse(error.place.span.len()));
    let mut table = error_table(errors.into_iter().take(LISTED));
    table.caption = Some(match all > LISTED {
        true => format!("The {LISTED} longest of {}; `--errors FILE` writes all.", number(all as u64)),
        false => "The longest first.".into(),
    });
    vec![Block::Table(reasons), Block::Table(table)]
}

/// One row for each error, which leads to its frames.
pub fn error_table(errors: impl IntoIterator<Item = SegmentError>) -> Table {
    let named = ["Recording", "Error", "Class", "Reason", "Other side"];
    let mut table = Table::new("errors", "False and missed segments", &named, ["First frame", "Last frame", "IoU"]);
    let class = |class: &Option<String>| class.as_deref().map_or(Cell::default(), Cell::class);
    for error in errors {
        let cells = [
            Cell::text(&error.place.recording),
            Cell::text(if error.missed { "missed" } else { "false" }),
            class(&error.class),
            Cell::text(error.reason),
            class(&error.instead),
            Cell::count(error.place.span.start as u64),
            Cell::count(error.place.span.end as u64 - 1),
            Cell::percent(Some(error.overlap)),
        ];
        table.push(cells.map(|cell| cell.leading_to(Selection::Place(error.place.clone()))));
    }
    table
}
