//! A submission beside others, beside the paper, and beside the truth as its equal.

use fallscope_core::LabelSet;
use fallscope_score::{
    Interval, Protocol, ProtocolName, Report, Scored,
    words::{counted, number},
};

use super::{
    Block,
    summary::{Headline, conditions},
};
use crate::{Cell, Table};

fn interval(interval: Option<Interval>) -> [Cell; 2] {
    [interval.map(|interval| interval.low), interval.map(|interval| interval.high)].map(Cell::percent)
}

pub(super) fn leaderboard(report: &Report) -> Vec<Block> {
    let Some(board) = &report.leaderboard else { return Vec::new() };
    let headline = Headline::new(report, report.submissions.iter().map(|scored| &scored.scores));
    let bounds = ["low", "high"].map(|bound| format!("{} {bound}", board.metric));
    let titles = ["Rank".into()].into_iter().chain(bounds).chain(headline.titles());
    let mut standings = Table::new("leaderboard", "Leaderboard", &["Predictions"], titles).captioned(format!(
        "{} Ranked by {}; low and high bound its 95 % interval over {} draws of the recordings (seed {}).",
        conditions(report),
        board.metric,
        number(board.resamples as u64),
        report.settings.seed
    ));
    for standing in &board.standings {
        let scored = &report.submissions[standing.submission];
        let head = [Cell::text(&scored.name).strong(standing.rank == 1), Cell::count(standing.rank as u64)];
        let cells = head.into_iter().chain(interval(standing.interval)).chain(headline.cells(&scored.scores, Some));
        standings.push(cells.map(|cell| Cell { submission: Some(standing.submission), ..cell }));
    }

    let title = format!("Paired differences in {}", board.metric);
    let mut pairs = Table::new("differences", &title, &["Pair"], ["Difference", "Low", "High", "p"]).captioned(
        "Percentage points. p is the chance of so large a difference if the two were swapped at random in each \
         recording; it is not corrected for the number of pairs.",
    );
    for difference in &board.differences {
        let [better, worse] = [difference.better, difference.worse].map(|index| &report.submissions[index].name);
        let head = [Cell::text(format!("{better} over {worse}")), Cell::percent(Some(difference.value))];
        pairs.push(
            head.into_iter().chain(interval(difference.interval)).chain([Cell::decimal(Some(difference.p_value), 3)]),
        );
    }
    [standings, pairs].into_iter().filter(|table| !table.rows.is_empty()).map(Block::Table).collect()
}

pub(super) fn published(report: &Report) -> Vec<Block> {
    let Some(published) = &report.published else { return Vec::new() };
    let of_events = published.protocol == ProtocolName::Imvia;
    let (figures, classes) = published.columns.split_at(if of_events { published.columns.len() } else { 1 });
    let scored = report.submissions[0].recordings.len();
    let differs = match scored == published.recordings {
        true => String::new(),
        false => format!(
            " The paper tests on {} recordings and this report on {scored}, so the rows do not compare.",
            published.recordings
        ),
    };
    let title = format!("Beside the SAFER-Activities paper: {}", published.subset);
    let mut table = Table::new("published", &title, &["Model"], figures)
        .with_classes(classes)
        .captioned(format!("Percent, under {}.{differs}", published.protocol));

    let paper = Protocol::named(published.protocol);
    for (index, submission) in report.submissions.iter().enumerate() {
        let is_papers = |protocol: &Protocol| {
            (protocol.name, protocol.tolerance, protocol.event_tolerance)
                == (paper.name, paper.tolerance, paper.event_tolerance)
        };
        let Some(row) = submission.protocols.iter().find(|row| is_papers(&row.protocol)) else { continue };
        let events = row.scores.fall_events.events;
        let figures =
            if of_events { vec![events.precision, events.recall, events.f1] } else { vec![row.scores.macro_f1] };
        let f1 = |class: &String| row.class_f1.iter().find(|(name, _)| LabelSet::key(name) == LabelSet::key(class));
        let values = figures.into_iter().chain(classes.iter().map(|class| f1(class).map(|(_, &f1)| f1)));
        let cells = [Cell::text(&submission.name)].into_iter().chain(values.map(Cell::percent));
        table.push(cells.map(|cell| Cell { submission: Some(index), ..cell.strong(true) }));
    }
    for row in &published.rows {
        let cells = row.values.iter().map(|&value| value.map_or(Cell::default(), |_| Cell::percent(value)));
        table.push([Cell::text(&row.model)].into_iter().chain(cells));
    }
    vec![Block::Table(table)]
}

pub(super) fn agreement(scored: &Scored) -> Vec<Block> {
    let Some(agreement) = &scored.agreement else { return Vec::new() };
    let assumed = agreement.assumed_fps.map(|fps| format!(" No rate is stated, so {fps} fps is assumed; see `--fps`."));
    let mut table = Table::new("agreement", "The two sides as annotators", &["Measure"], ["Value"]).captioned(format!(
        "Kappa is over the {} that both label. The deviation is that of boundaries which agree.{}",
        counted(agreement.frames, "frame"),
        assumed.unwrap_or_default()
    ));
    let rows = [
        ("Cohen's kappa".into(), Cell::decimal(agreement.kappa, 3)),
        ("Cohen's kappa, fall or not".into(), Cell::decimal(agreement.fall_kappa, 3)),
        (format!("Boundary F1 at {} ms", agreement.tolerance_ms), Cell::decimal(agreement.boundaries.f1, 3)),
        ("Median boundary deviation, ms".to_owned(), Cell::decimal(agreement.median_deviation_ms, 0)),
    ];
    rows.into_iter().for_each(|(measure, value)| table.push([Cell::text(measure), value]));
    vec![Block::Table(table)]
}
