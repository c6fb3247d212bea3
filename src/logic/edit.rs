//! Corrections to a recording's labels. The loaded labels are never changed: strokes are painted over a copy.

use fallscope_core::{FrameRate, LabelSet, Span, Timeline, TooManyClasses};
use serde::{Deserialize, Serialize};

/// One correction: these frames are of this class, or unlabelled.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stroke {
    pub recording: String,
    pub span: Span,
    pub class: Option<String>,
}

impl Stroke {
    /// `timeline` with this stroke over it. A new class joins `classes`.
    pub fn paint(&self, timeline: &Timeline, classes: &mut LabelSet) -> Result<Timeline, TooManyClasses> {
        let label = self.class.as_deref().map(|name| classes.insert(name)).transpose()?;
        let span = self.span.intersect(Span::new(0, timeline.frames()));
        let mut painted = timeline.slice(Span::new(0, span.start.min(timeline.frames())));
        painted.push(label, span.len());
        for (run, label) in timeline.slice(Span::new(painted.frames(), timeline.frames())).runs() {
            painted.push(label, run.len());
        }
        Ok(painted)
    }
}

/// The run, labelled or not, that holds `frame`.
pub fn run_at(timeline: &Timeline, frame: usize) -> Span {
    let runs = timeline.segments();
    let after = runs.partition_point(|run| run.span.end <= frame);
    match runs.get(after) {
        Some(run) if run.span.contains(frame) => run.span,
        next => Span::new(
            runs[..after].last().map_or(0, |run| run.span.end),
            next.map_or(timeline.frames(), |run| run.span.start),
        ),
    }
}

/// The change of label within `reach` frames of the position `at`, if there is one.
pub fn boundary_near(timeline: &Timeline, at: f64, reach: f64) -> Option<usize> {
    let run = run_at(timeline, at as usize);
    let inner = [run.start, run.end].into_iter().filter(|&edge| edge > 0 && edge < timeline.frames());
    let distance = |edge: &usize| (*edge as f64 - at).abs();
    inner.filter(|edge| distance(edge) <= reach).min_by(|a, b| distance(a).total_cmp(&distance(b)))
}

/// A timeline as SAFER-Activities' annotation CSV, with class names written by `cell`.
///
/// Such a row covers the frames whose time lies in it, both ends included. Each end is therefore put a quarter of a
/// frame outside its run, where rounding to milliseconds cannot move it past a frame.
pub fn safer_csv<'a, S: std::fmt::Display>(
    timeline: &Timeline,
    classes: &'a LabelSet,
    fps: FrameRate,
    cell: impl Fn(&'a str) -> S,
) -> String {
    let time = |frame: f64| {
        let all = (frame.max(0.0) / fps.get() * 1000.0).round() as u64;
        format!("{:02}:{:02}:{:02}.{:03}", all / 3_600_000, all / 60_000 % 60, all / 1000 % 60, all % 1000)
    };
    let rows = timeline.segments().iter().zip(1..).map(|(run, number)| {
        let (start, end) = (time(run.span.start as f64 - 0.25), time(run.span.end as f64 - 0.75));
        format!("{number},{},{start},{end}\n", cell(classes.name(run.class)))
    });
    std::iter::once("No,Action,Start Time,End Time\n".to_owned()).chain(rows).collect()
}

#[cfg(test)]
mod tests {
    use super::{super::timeline, *};

    #[test]
    fn a_stroke_replaces_its_frames_and_keeps_the_length() {
        let cases =
            [(1, 4, Some("B"), "011111"), (2, 3, None, "00..11"), (5, 9, Some("c"), "000.12"), (7, 9, None, "000.11")];
        for (start, end, class, expected) in cases {
            let mut classes = LabelSet::from_names(["a", "b"]).unwrap();
            let stroke = Stroke { recording: String::new(), span: Span::new(start, end), class: class.map(Into::into) };
            assert_eq!(stroke.paint(&timeline("000.11"), &mut classes).unwrap(), timeline(expected));
        }
    }

    #[test]
    fn safer_rows_cover_the_times_of_their_frames_and_no_others() {
        let classes = LabelSet::from_names(["walk", "fall"]).unwrap();
        let expected =
            "No,Action,Start Time,End Time\n1,walk,00:00:00.000,00:00:00.050\n2,fall,00:00:00.110,00:00:00.130\n";
        assert_eq!(safer_csv(&timeline("00.1"), &classes, FrameRate::SAFER, |name| name), expected);
    }

    #[test]
    fn gaps_are_runs_too() {
        let runs = [0, 2, 4, 6].map(|frame| run_at(&timeline(".00..1."), frame).range());
        assert_eq!(runs, [0..1, 1..3, 3..5, 6..7]);
    }

    #[test]
    fn only_a_near_inner_boundary_can_be_dragged() {
        let found = [0.1, 2.0, 3.6, 4.3].map(|at| boundary_near(&timeline("00001111"), at, 0.5));
        assert_eq!(found, [None, None, Some(4), Some(4)]);
    }
}
