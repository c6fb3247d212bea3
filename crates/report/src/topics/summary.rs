//! The headline scores: of a submission, under each protocol, and of each recording and group.

use fallscope_score::{
    ClaimCheck, ClaimedFigure, Grouping, Metric, Outcome, Report, Scored, Scores, Selection, words::counted,
};

use super::{
    Block,
    classes::{DETECTION, detection},
};
use crate::{Cell, Table};

/// The columns that every table of headline scores shares.
pub(super) struct Headline {
    metrics: Vec<Metric>,
    /// Abstaining can lift precision, so coverage stands beside every score that has less than all of it.
    coverage: bool,
}

impl Headline {
    pub fn new<'a>(report: &Report, rows: impl IntoIterator<Item = &'a Scores>) -> Self {
        let (mut coverage, mut falls) = (false, false);
        for scores in rows {
            coverage |= scores.coverage.is_some_and(|coverage| coverage < 1.0);
            falls |= scores.fall_events.events.f1.is_some();
        }
        let mut metrics = Metric::all(&report.protocol.thresholds);
        metrics.retain(|&metric| falls || metric != Metric::FallF1);
        Self { metrics, coverage }
    }

    pub fn titles(&self) -> impl Iterator<Item = String> {
        let metrics = self.metrics.iter().map(Metric::to_string);
        metrics.chain(self.coverage.then(|| "Coverage".into())).chain(["Frames".into()])
    }

    /// `target` gives the frames behind a number from those that it would have over the whole submission.
    pub fn cells(&self, scores: &Scores, target: impl Fn(Selection) -> Option<Selection>) -> Vec<Cell> {
        let frames = |outcome| Selection::Frames { class: None, outcome };
        let segments = |threshold| Selection::Segments { class: None, threshold, outcome: Outcome::Wrong };
        let loosest =
            self.metrics.iter().find_map(|metric| if let Metric::Segmental(at) = metric { Some(*at) } else { None });
        let metrics = self.metrics.iter().map(|&metric| {
            let behind = match metric {
                Metric::MacroF1 | Metric::Accuracy => frames(Outcome::Wrong),
                Metric::Segmental(threshold) => segments(threshold),
                Metric::Edit => loosest.map_or(frames(Outcome::Wrong), segments),
                Metric::FallF1 => Selection::Falls(Outcome::Wrong),
            };
            (Cell::percent(scores.get(metric)), behind)
        });
        let coverage = self.coverage.then(|| (coverage(scores), Selection::Unpredicted));
        let all = metrics.chain(coverage).chain([(Cell::count(scores.frames), frames(Outcome::True))]);
        all.map(|(cell, behind)| Cell { target: target(behind), ..cell }).collect()
    }
}

/// Coverage, which is never rounded up to all.
pub(super) fn coverage(scores: &Scores) -> Cell {
    let shown = scores.coverage.map(|coverage| if coverage < 1.0 { coverage.min(0.999) } else { coverage });
    Cell { value: scores.coverage, ..Cell::percent(shown) }
}

/// The protocol with what most often explains a difference, for the caption of a table of scores.
pub(super) fn conditions(report: &Report) -> String {
    let protocol = &report.protocol;
    let background = if protocol.background.is_empty() { "none".into() } else { protocol.background.join(", ") };
    let published = fallscope_score::Protocol::named(protocol.name);
    match protocol.background == published.background {
        true => format!("Percent, under {protocol}; background: {background}."),
        false => format!("Percent, under {protocol}."),
    }
}

pub(super) fn summary(report: &Report, scored: &Scored) -> Vec<Block> {
    let scores = &scored.scores;
    let headline = Headline::new(report, [scores]);
    let split = report.split.as_ref().map_or_default(|split| format!(" of `{split}`"));
    let unlabelled = match scores.unlabelled {
        0 => String::new(),
        frames => format!("; {} left out", counted(frames, "unlabelled frame")),
    };
    let caption =
        format!("{} {}{split}{unlabelled}.", conditions(report), counted(scored.recordings.len(), "recording"));
    let mut table = Table::new("summary", "Scores", &["Predictions"], headline.titles()).captioned(caption);
    table.push([Cell::text(&scored.name)].into_iter().chain(headline.cells(scores, Some)));

    let mut segments = Table::new("segments", "Segments", &["Overlap"], DETECTION);
    for &threshold in &report.protocol.thresholds {
        let behind = |outcome| Selection::Segments { class: None, threshold, outcome };
        let cells = detection(&scores.segmental[&threshold.to_string()], behind);
        segments.push([Cell::text(format!("IoU {threshold} %"))].into_iter().chain(cells));
    }
    let notes = scored.description.iter().chain(&scored.notes).cloned().map(Block::Note);
    [Block::Table(table)].into_iter().chain(notes).chain([Block::Table(segments)]).collect()
}

pub(super) fn protocols(report: &Report, scored: &Scored) -> Vec<Block> {
    let headline = Headline::new(report, scored.protocols.iter().map(|row| &row.scores));
    let mut table =
        Table::new("protocols", "The same predictions under each protocol", &["Protocol"], headline.titles())
            .captioned(
                "Percent. `safer` skips half a window at each end, averages predicted classes too, and forgives errors within 5 \
 frames of a true label, which its paper does not say.",
            );
    for row in &scored.protocols {
        let own = row.protocol == report.protocol;
        let mut cells = headline.cells(&row.scores, |behind| own.then_some(behind));
        let matches =
            scored.claim.iter().flat_map(|claim| &claim.matches).filter(|found| found.protocol == row.protocol);
        let claimed: Vec<_> = matches.map(|found| found.metric).collect();
        cells.iter_mut().zip(&headline.metrics).for_each(|(cell, metric)| cell.strong = claimed.contains(metric));
        table.push([Cell::text(&row.protocol).strong(own)].into_iter().chain(cells));
    }
    [Block::Table(table)].into_iter().chain(scored.claim.as_ref().map(verdict).map(Block::Note)).collect()
}

fn verdict(check: &ClaimCheck) -> String {
    let figure =
        |found: &ClaimedFigure| format!("{} {:.2} under {}", found.metric, found.value * 100.0, found.protocol);
    match (&check.matches[..], &check.nearest) {
        ([], Some(nearest)) => {
            format!("No protocol gives the claimed {}. The nearest is {}.", check.claimed, figure(nearest))
        }
        ([], None) => format!("No protocol computes the claimed {}; see `--thresholds`.", check.claimed),
        (matches, _) => {
            format!(
                "The claimed {} is {}.",
                check.claimed,
                matches.iter().map(figure).collect::<Vec<_>>().join(", and ")
            )
        }
    }
}

pub(super) fn recordings(report: &Report, scored: &Scored) -> Vec<Block> {
    let table = |id: &str, rows: Vec<(&String, &Scores, Selection)>| {
        let headline = Headline::new(report, rows.iter().map(|row| row.1));
        let heading = id[..1].to_uppercase() + &id[1..];
        let mut table = Table::new(&format!("{id}s"), &format!("Per {id}"), &[&heading], headline.titles());
        for (name, scores, target) in rows {
            let cells = headline.cells(scores, |_| Some(target.clone()));
            table.push([Cell::text(name).leading_to(target)].into_iter().chain(cells));
        }
        table.captioned(conditions(report))
    };
    let groups = Grouping::ALL.into_iter().map(|by| {
        let members = scored.groups.iter().filter(|group| group.by == by);
        table(&by.to_string(), members.map(|g| (&g.name, &g.scores, Selection::Group(by, g.name.clone()))).collect())
    });
    let each = scored.recordings.iter().map(|r| (&r.name, &r.scores, Selection::Recording(r.name.clone())));
    groups
        .chain([table("recording", each.collect())])
        .filter(|table| !table.rows.is_empty())
        .map(Block::Table)
        .collect()
}
