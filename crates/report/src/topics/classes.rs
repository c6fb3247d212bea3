//! The tables with one row for each class.

use fallscope_score::{Averaging, Detection, Metric, Outcome, Report, Scored, Selection};

use super::{Block, summary::conditions};
use crate::{Cell, Table};

/// The titles of [`detection`]'s cells.
pub(super) const DETECTION: [&str; 6] = ["F1", "Precision", "Recall", "Found (TP)", "False (FP)", "Missed (FN)"];

/// F1, precision, recall, and the numbers found, false and missed.
pub(super) fn detection(scores: &Detection, behind: impl Fn(Outcome) -> Selection) -> [Cell; 6] {
    [
        Cell::percent(scores.f1).leading_to(behind(Outcome::Wrong)),
        Cell::percent(scores.precision).leading_to(behind(Outcome::False)),
        Cell::percent(scores.recall).leading_to(behind(Outcome::Missed)),
        Cell::count(scores.tp).leading_to(behind(Outcome::Found)),
        Cell::count(scores.fp).leading_to(behind(Outcome::False)),
        Cell::count(scores.fn_).leading_to(behind(Outcome::Missed)),
    ]
}

pub(super) fn per_class(report: &Report, scored: &Scored) -> Vec<Block> {
    let (thresholds, scores) = (&report.protocol.thresholds, &scored.scores);
    let segmental = thresholds.iter().map(|&threshold| Metric::Segmental(threshold).to_string());
    let titles = ["F1", "Precision", "Recall"].map(String::from).into_iter().chain(segmental).chain(["Frames".into()]);
    let mut caption = conditions(report);
    if scores.coverage.is_some_and(|coverage| coverage < 1.0) {
        caption += &format!(" Coverage {}.", super::summary::coverage(scores).text);
    }
    if scored.classes.iter().any(|class| !class.averaged) {
        caption += " A class without true frames is not in the mean.";
    }
    if report.protocol.averaging == Averaging::PerRecording {
        caption += " The classes' rows are pooled; the last row is the mean over recordings.";
    }
    let mut table = Table::new("classes", "Per class", &["Class"], titles).captioned(caption);
    for class in &scored.classes {
        let name = || Some(class.name.clone());
        let frames = |outcome| Selection::Frames { class: name(), outcome };
        let segments = thresholds.iter().map(|&threshold| {
            let behind = Selection::Segments { class: name(), threshold, outcome: Outcome::Wrong };
            Cell::percent(class.segmental[&threshold.to_string()].f1).leading_to(behind)
        });
        let head = Cell::class(&class.name).leading_to(frames(Outcome::True));
        let support = Cell::count(class.support).leading_to(frames(Outcome::True));
        table.push(
            [head]
                .into_iter()
                .chain(detection(&class.frames, frames).into_iter().take(3))
                .chain(segments)
                .chain([support]),
        );
    }
    let means = [scores.macro_f1, scores.macro_precision, scores.macro_recall];
    let segments = thresholds.iter().map(|&threshold| scores.get(Metric::Segmental(threshold)));
    let figures = means.into_iter().chain(segments).map(Cell::percent).chain([Cell::count(scores.frames)]);
    table.push([Cell::text("All classes")].into_iter().chain(figures).map(|cell| cell.strong(true)));
    vec![Block::Table(table)]
}

/// A matrix of more classes than this is shown as its largest cells.
const MATRIX_CLASSES: usize = 40;
const LARGEST_CELLS: usize = 100;
const NO_PREDICTION: &str = "(none)";

pub(super) fn confusion(report: &Report, scored: &Scored) -> Vec<Block> {
    let names = || scored.classes.iter().map(|class| class.name.as_str());
    let abstains = scored.confusion.unpredicted.iter().any(|&frames| frames > 0);
    let predicted = || names().map(Some).chain(abstains.then_some(None));
    let rows = scored.classes.iter().zip(&scored.confusion.counts).zip(&scored.confusion.unpredicted);
    let rows = rows
        .filter(|((class, _), _)| class.support > 0)
        .map(|((class, counts), unpredicted)| (class, predicted().zip(counts.iter().chain([unpredicted]).copied())));
    let cell = |truth: &str, predicted: Option<&str>, frames: u64| {
        Cell::count(frames)
            .leading_to(Selection::Confusion { truth: truth.into(), predicted: predicted.map(Into::into) })
    };

    if scored.classes.len() > MATRIX_CLASSES {
        let cells =
            rows.flat_map(|(class, cells)| cells.map(|(predicted, frames)| (class.name.as_str(), predicted, frames)));
        let mut wrong: Vec<_> =
            cells.filter(|&(truth, predicted, frames)| frames > 0 && Some(truth) != predicted).collect();
        wrong.sort_by_key(|&(.., frames)| std::cmp::Reverse(frames));
        let mut table = Table::new("confusion", "The largest confusions", &["Truth", "Predicted"], ["Frames"]);
        for (truth, predicted, frames) in wrong.into_iter().take(LARGEST_CELLS) {
            let name = predicted.map_or(Cell::text(NO_PREDICTION), Cell::class);
            table.push([Cell::class(truth), name, cell(truth, predicted, frames)]);
        }
        return vec![Block::Table(table.captioned("The JSON report has the whole matrix."))];
    }
    let forgiven = if report.protocol.tolerance > 0 { " The tolerance has rewritten the truth." } else { "" };
    let mut table = Table::of_text("confusion", "Confusion", &["Truth"])
        .with_classes(predicted().map(|name| name.unwrap_or(NO_PREDICTION)))
        .captioned(format!("Frames: a row is the truth, a column the prediction.{forgiven}"));
    if let Some(last) = table.columns.last_mut().filter(|_| abstains) {
        last.class = false;
    }
    for (class, cells) in rows {
        let cells = cells.map(|(predicted, frames)| Cell {
            shade: Some(frames as f32 / class.support as f32),
            ..cell(&class.name, predicted, frames).strong(predicted == Some(&class.name))
        });
        table.push([Cell::class(&class.name)].into_iter().chain(cells));
    }
    vec![Block::Table(table)]
}

pub(super) fn statistics(report: &Report) -> Vec<Block> {
    let classes = &report.truth_statistics;
    let timed = classes.iter().all(|class| class.mean_seconds.is_some());
    let titles = ["Instances", "Recordings", "Frames", "Share", "Mean frames"]
        .into_iter()
        .chain(timed.then_some("Mean seconds"));
    let mut table = Table::new("statistics", "Classes of the truth", &["Class"], titles)
        .captioned("An instance is a maximal run of one class. The share is of the labelled frames, in percent.");
    let all: u64 = classes.iter().map(|class| class.frames).sum();
    for class in classes {
        let cells = [
            Cell::class(&class.name),
            Cell::count(class.instances),
            Cell::count(class.recordings),
            Cell::count(class.frames),
            Cell::percent(Some(class.frames as f64 / all as f64)),
            Cell::decimal(Some(class.frames as f64 / class.instances as f64), 1),
        ];
        let behind = Selection::Frames { class: Some(class.name.clone()), outcome: Outcome::True };
        let cells = cells.into_iter().chain(timed.then(|| Cell::decimal(class.mean_seconds, 2)));
        table.push(cells.map(|cell| cell.leading_to(behind.clone())));
    }
    vec![Block::Table(table)]
}
