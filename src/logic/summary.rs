//! What happened in a recording: time for each activity, the falls, and how long the person stayed down.

use fallscope_core::{ClassId, LabelSet, Span, Timeline, vocabulary::is_fall};

/// The classes of the built-in vocabularies in which a person is lying or on the way there.
const DOWN: [&str; 5] = ["lie_down", "lying_down", "lying", "fallen", "post_fall_lying"];

/// A fall and what followed.
#[derive(Debug, PartialEq)]
pub struct Fall {
    pub span: Span,
    /// The frames from its end until another activity is seen.
    pub down: usize,
    /// Whether one is seen before the recording ends.
    pub recovered: bool,
}

/// The frames of each class that occurs, the longest first.
pub fn time_spent(timeline: &Timeline, classes: &LabelSet) -> Vec<(ClassId, usize)> {
    let mut spent: Vec<_> = classes.iter().map(|(class, _)| (class, 0)).collect();
    timeline.segments().iter().for_each(|run| spent[run.class.index()].1 += run.span.len());
    spent.retain(|&(_, frames)| frames > 0);
    spent.sort_by_key(|&(_, frames)| std::cmp::Reverse(frames));
    spent
}

/// Each fall in turn. Falling again without getting up belongs to the same fall.
pub fn falls(timeline: &Timeline, classes: &LabelSet) -> Vec<Fall> {
    let lying = DOWN.map(|name| classes.find(name));
    let falling: Vec<_> = classes.names().iter().map(|name| is_fall(name)).collect();
    let mut falls: Vec<Fall> = Vec::new();
    for run in timeline.segments() {
        let fell = falling[run.class.index()];
        match falls.last_mut().filter(|fall| !fall.recovered) {
            Some(fall) if fell || lying.contains(&Some(run.class)) => fall.down = run.span.end - fall.span.end,
            Some(fall) => fall.recovered = true,
            None if fell => falls.push(Fall { span: run.span, down: 0, recovered: false }),
            None => {}
        }
    }
    falls
}

#[cfg(test)]
mod tests {
    use super::{super::timeline, *};

    fn classes() -> LabelSet {
        LabelSet::from_names(["walk", "fall", "Lie down", "sit"]).unwrap()
    }

    #[test]
    fn time_on_the_floor_runs_through_gaps_until_the_person_is_up() {
        let expected = [
            Fall { span: Span::new(1, 3), down: 5, recovered: true },
            Fall { span: Span::new(11, 12), down: 1, recovered: false },
        ];
        assert_eq!(falls(&timeline("01122.1202212"), &classes()), expected);
    }

    #[test]
    fn the_longest_activity_comes_first() {
        assert_eq!(time_spent(&timeline("022.2"), &classes()), [(ClassId(2), 3), (ClassId(0), 1)]);
    }
}
