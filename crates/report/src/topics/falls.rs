//! Falls as events, and their precision-recall curve.

use fallscope_score::{CurvePoint, Outcome, Report, Scored, Selection};

use super::{
    Block,
    classes::{DETECTION, detection},
};
use crate::{Anchor, Cell, Colour, Figure, Paint, Shape, Table};

pub(super) fn falls(report: &Report, scored: &Scored) -> Vec<Block> {
    let falls = &scored.scores.fall_events;
    if falls.events.f1.is_none() {
        return Vec::new();
    }
    let (unit, delay, untimed) = match falls.false_alarms_per_hour {
        Some(_) => ("Delay, s", Cell::decimal(falls.delay_seconds, 2), ""),
        None => ("Delay, frames", Cell::decimal(falls.delay_frames, 1), " False alarms an hour need `--fps`."),
    };
    let titles = DETECTION.into_iter().chain(["Frame precision", "False/hour", unit]);
    let mut table = Table::new("falls", "Fall events", &["Events"], titles).captioned(format!(
        "An alarm within {} frames finds a fall. The delay is the median from a fall's start to its alarm's.{untimed}",
        report.protocol.event_tolerance
    ));
    let class = scored.classes.iter().map(|class| &class.name).find(|name| fallscope_core::vocabulary::is_fall(name));
    let more = [
        Cell::percent(falls.frame_precision)
            .leading_to(Selection::Frames { class: class.cloned(), outcome: Outcome::False }),
        Cell::decimal(falls.false_alarms_per_hour, 1).leading_to(Selection::Falls(Outcome::False)),
        delay.leading_to(Selection::Falls(Outcome::Found)),
    ];
    let head = Cell::class(class.map_or("fall", String::as_str)).leading_to(Selection::Falls(Outcome::True));
    table.push([head].into_iter().chain(detection(&falls.events, Selection::Falls)).chain(more));

    let mut blocks = vec![Block::Table(table)];
    if !scored.fall_curve.is_empty() {
        let mut table = Table::new("fall-curve", "Fall events by threshold", &["Probability"], DETECTION)
            .captioned("Every frame whose probability of a fall reaches the threshold counts as a fall.");
        for point in scored.fall_curve.iter().filter(|point| is_round(point)) {
            let cells = detection(&point.events, Selection::Falls).map(|cell| Cell { target: None, ..cell });
            table.push([Cell::decimal(Some(point.threshold), 1)].into_iter().chain(cells));
        }
        blocks.extend([Block::Figure(curve(&scored.fall_curve)), Block::Table(table)]);
    }
    blocks
}

fn is_round(point: &CurvePoint) -> bool {
    (point.threshold * 100.0).round() % 20.0 == 10.0
}

fn curve(points: &[CurvePoint]) -> Figure {
    const SIDE: f32 = 240.0;
    let at = |recall: f64, precision: f64| [44.0 + recall as f32 * SIDE, 28.0 + (1.0 - precision as f32) * SIDE];
    let mut shapes = Vec::new();
    for tick in (0..=100).step_by(25) {
        let share = f64::from(tick) / 100.0;
        let ([x, bottom], [left, y]) = (at(share, 0.0), at(0.0, share));
        shapes.extend([
            Shape::rule([x, bottom], at(share, 1.0)),
            Shape::rule([left, y], at(1.0, share)),
            Shape::label([x, bottom + 12.0], tick, Anchor::Middle),
            Shape::label([left - 8.0, y], tick, Anchor::End),
        ]);
    }
    shapes.push(Shape::label([4.0, 8.0], "Precision, %", Anchor::Start));
    shapes.push(Shape::label([44.0 + SIDE / 2.0, SIDE + 58.0], "Recall, %", Anchor::Middle));
    let placed = || points.iter().filter_map(|point| Some((point, at(point.events.recall?, point.events.precision?))));
    let paint = Paint::Fixed(Colour::FALL);
    shapes.push(Shape::Polyline { points: placed().map(|(_, at)| at).collect(), width: 2.0, paint });
    shapes.extend(placed().map(|(_, centre)| Shape::Circle { centre, radius: 3.0, paint }));
    let mut labelled: Vec<[f32; 2]> = Vec::new();
    for (point, [x, y]) in placed().filter(|(point, _)| is_round(point)) {
        if labelled.iter().all(|other| (other[0] - x).abs() > 24.0 || (other[1] - y).abs() > 14.0) {
            shapes.push(Shape::label([x + 6.0, y - 8.0], point.threshold, Anchor::Start));
            labelled.push([x, y]);
        }
    }
    Figure {
        title: "Precision and recall of fall events by threshold".into(),
        width: SIDE + 80.0,
        height: SIDE + 68.0,
        shapes,
    }
}
