//! Each recording's truth above each submission's labels and errors.

use fallscope_core::{ClassId, Span, Timeline};
use fallscope_score::{Evaluation, Timelines, words::number};

use super::Block;
use crate::{Anchor, Area, Figure, Paint, Shape, class_colour, strip};

/// A report draws this many recordings; of more, the least accurate.
const DRAWN: usize = 200;
const WIDTH: f32 = 960.0;
const NAMES: f32 = 130.0;
const TRACK: f32 = 16.0;

pub(super) fn timelines(evaluation: &Evaluation) -> Vec<Block> {
    let recordings = &evaluation.report.submissions[0].recordings;
    let mut drawn: Vec<usize> = (0..recordings.len()).collect();
    let accuracy = |recording: usize| recordings[recording].scores.accuracy.unwrap_or(f64::INFINITY);
    drawn.sort_by(|&a, &b| accuracy(a).total_cmp(&accuracy(b)));
    drawn.truncate(DRAWN);
    drawn.sort_unstable();
    let cut = format!("The {DRAWN} least accurate of {} recordings are drawn.", number(recordings.len() as u64));
    let note = (recordings.len() > DRAWN).then_some(Block::Note(cut));
    let figures = drawn.into_iter().map(|recording| timeline(evaluation, recording));
    note.into_iter().chain([legend(evaluation)].into_iter().chain(figures).map(Block::Figure)).collect()
}

/// The end of a name, which is where the names of files differ.
fn shortened(name: &str, letters: usize) -> String {
    let surplus = name.chars().count().saturating_sub(letters);
    if surplus == 0 { name.into() } else { "…".chars().chain(name.chars().skip(surplus + 1)).collect() }
}

fn legend(evaluation: &Evaluation) -> Figure {
    let shown =
        |name: &&String| evaluation.report.submissions.iter().flat_map(|s| &s.classes).any(|c| c.name == **name);
    let classes =
        evaluation.classes.names().iter().filter(shown).map(|name| (name.as_str(), Paint::Fixed(class_colour(name))));
    let (mut shapes, mut x, mut y) = (Vec::new(), 0.0, 10.0);
    for (name, paint) in classes.chain([("unlabelled", Paint::Faint), ("wrong", Paint::Ink)]) {
        let name = shortened(name, 40);
        let width = 32.0 + 6.8 * name.chars().count() as f32;
        if x + width > WIDTH {
            (x, y) = (0.0, y + 20.0);
        }
        shapes.push(Shape::Rect { area: Area { x, y: y - 6.0, width: 12.0, height: 12.0 }, paint });
        shapes.push(Shape::label([x + 17.0, y], name, Anchor::Start));
        x += width;
    }
    Figure { title: "The classes' colours".into(), width: WIDTH, height: y + 12.0, shapes }
}

/// The labelled frames whose prediction differs, as a timeline of one class.
fn wrong(Timelines { truth, predicted, .. }: &Timelines) -> Timeline {
    let mut wrong = Timeline::default();
    for (span, label) in truth.runs() {
        for (run, other) in predicted.slice(span).runs() {
            wrong.push(label.filter(|_| label != other).map(|_| ClassId(0)), run.len());
        }
    }
    wrong
}

fn timeline(evaluation: &Evaluation, recording: usize) -> Figure {
    let submissions = &evaluation.report.submissions;
    let sides: Vec<_> = (0..submissions.len()).map(|submission| evaluation.timelines(submission, recording)).collect();
    let name = &submissions[0].recordings[recording].name;
    let view = Span::new(0, sides[0].truth.frames());
    let seconds = sides[0].fps.map_or_default(|fps| format!(", {:.1} s", fps.seconds(view.len())));
    let mut shapes = vec![
        Shape::label([NAMES, 10.0], shortened(name, 90), Anchor::Start),
        Shape::label([WIDTH, 10.0], format!("{} frames{seconds}", number(view.len() as u64)), Anchor::End),
    ];
    let track = |y: f32, height: f32| Area { x: NAMES, y, width: WIDTH - NAMES, height };
    let bars = |label: &str, timeline: &Timeline, y: f32| {
        let head = Shape::label([NAMES - 8.0, y + TRACK / 2.0], shortened(label, 18), Anchor::End);
        let ground = Shape::Rect { area: track(y, TRACK), paint: Paint::Faint };
        [head, ground].into_iter().chain(strip(timeline, &evaluation.classes, view, track(y, TRACK)))
    };
    let mut y = 20.0;
    shapes.extend(bars("truth", &sides[0].truth, y));
    y += TRACK + 2.0;
    for (submission, side) in submissions.iter().zip(&sides) {
        shapes.extend(bars(if sides.len() == 1 { "predicted" } else { &submission.name }, &side.predicted, y));
        let marks = strip(&wrong(side), &evaluation.classes, view, track(y + TRACK + 1.0, 3.0)).into_iter();
        shapes.extend(marks.map(|mark| match mark {
            Shape::Rect { area, .. } => Shape::Rect { area, paint: Paint::Ink },
            other => other,
        }));
        y += TRACK + 6.0;
    }
    Figure { title: format!("Timelines of {name}"), width: WIDTH, height: y, shapes }
}
