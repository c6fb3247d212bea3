//! What frames without a pose are labelled.

use fallscope_core::{ClassId, FrameRate, LabelSet, Probabilities, Span, Track, vocabulary};

/// A gap of at most this many seconds takes the labels on its two sides.
const SHORT_GAP: f64 = 0.5;
/// A fall that is under way when the pose is lost goes on for this many seconds. The person then counts as lying.
const REST_OF_FALL: f64 = 1.0;
/// What the vocabularies call lying after a fall, the most specific first.
const LYING: [&str; 3] = ["post-fall-lying", "fallen", "lie_down"];

/// One label and one row of probabilities for each frame of a recording.
pub struct Frames {
    pub labels: Vec<Option<ClassId>>,
    pub probabilities: Probabilities,
}

impl Frames {
    /// Each frame gets its likeliest class.
    pub fn likeliest(probabilities: Probabilities) -> Self {
        Self { labels: probabilities.rows().map(Probabilities::best).collect(), probabilities }
    }

    fn row(&mut self, frame: usize) -> &mut [f32] {
        &mut self.probabilities.values[frame * self.probabilities.classes..][..self.probabilities.classes]
    }

    fn copy(&mut self, from: usize, to: usize) {
        let classes = self.probabilities.classes;
        self.labels[to] = self.labels[from];
        self.probabilities.values.copy_within(from * classes..(from + 1) * classes, to * classes);
    }

    /// Leaves a frame without a label.
    pub fn clear(&mut self, frame: usize) {
        self.labels[frame] = None;
        self.row(frame).fill(f32::NAN);
    }

    /// Replaces what the model said wherever the person is not seen, since a vanished pose alone is evidence of nothing.
    /// Returns the spans that were labelled from their context; the other gaps are left without a label.
    pub fn fill_gaps(&mut self, track: &Track, classes: &LabelSet, fps: FrameRate) -> Vec<Span> {
        let lying = LYING.iter().find_map(|name| classes.find(name));
        let mut inferred = Vec::new();
        for gap in gaps(track, self.labels.len()) {
            let (before, after) = (gap.start.checked_sub(1), Some(gap.end).filter(|&end| end < self.labels.len()));
            let fall =
                before.and_then(|frame| self.labels[frame]).filter(|&class| vocabulary::is_fall(classes.name(class)));
            gap.range().for_each(|frame| self.clear(frame));
            if gap.len() <= fps.frames(SHORT_GAP).max(1) {
                for frame in gap.range() {
                    let nearest = before.into_iter().chain(after).min_by_key(|side| side.abs_diff(frame));
                    nearest.into_iter().for_each(|side| self.copy(side, frame));
                }
            } else if let Some((before, fall)) = before.zip(fall) {
                let landed = gap.end.min(gap.start + fps.frames(REST_OF_FALL));
                (gap.start..landed).for_each(|frame| self.copy(before, frame));
                for (frame, lying) in (landed..gap.end).zip(lying.into_iter().cycle()) {
                    self.copy(before, frame);
                    self.labels[frame] = Some(lying);
                    self.row(frame).swap(fall.index(), lying.index());
                }
            }
            let labelled = self.labels[gap.range()].iter().take_while(|label| label.is_some()).count();
            inferred.extend((labelled > 0).then_some(Span::new(gap.start, gap.start + labelled)));
        }
        inferred
    }
}

/// The runs of frames in which none of the person's joints is seen.
fn gaps(track: &Track, frames: usize) -> Vec<Span> {
    let mut gaps: Vec<Span> = Vec::new();
    for frame in (0..frames).filter(|&frame| !track.is_seen(frame)) {
        match gaps.last_mut() {
            Some(gap) if gap.end == frame => gap.end += 1,
            _ => gaps.push(Span::new(frame, frame + 1)),
        }
    }
    gaps
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Letters are the model's labels at 4 frames a second: walk, fall, lying. Capitals are frames without a pose.
    fn filled(said: &str) -> (String, Vec<Span>) {
        let classes = LabelSet::from_names(["walk", "fall", "lie_down"]).unwrap();
        let coords = said.chars().map(|label| if label.is_uppercase() { f32::NAN } else { 1.0 }).collect();
        let values = said
            .to_lowercase()
            .chars()
            .flat_map(|label| ['w', 'f', 'l'].map(|class| f32::from(label == class)))
            .collect();
        let mut frames = Frames::likeliest(Probabilities { classes: 3, values });
        let track = Track { start: 0, joints: 1, dims: 1, coords, confidence: None };
        let inferred = frames.fill_gaps(&track, &classes, FrameRate::new(4.0).unwrap());
        assert_eq!(frames.labels, frames.probabilities.rows().map(Probabilities::best).collect::<Vec<_>>());
        (
            frames.labels.iter().map(|label| label.map_or('.', |class| ['w', 'f', 'l'][class.index()])).collect(),
            inferred,
        )
    }

    #[test]
    fn a_short_gap_takes_the_nearer_label() {
        assert_eq!(filled("FwFFlF"), ("wwwlll".into(), vec![Span::new(0, 1), Span::new(2, 4), Span::new(5, 6)]));
    }

    #[test]
    fn a_vanished_pose_alone_is_never_a_fall() {
        assert_eq!(filled("wwFFFFFw"), ("ww.....w".into(), vec![]));
        assert_eq!(filled("FF"), ("..".into(), vec![]));
    }

    #[test]
    fn a_fall_that_is_under_way_runs_its_course_and_ends_in_lying() {
        assert_eq!(filled("wfWWWWWWW"), ("wffffflll".into(), vec![Span::new(2, 9)]));
    }
}
