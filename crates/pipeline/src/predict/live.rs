//! The rows of the SAFER paper's live ImViA loop: whether anybody is falling, once a frame.

use fallscope_core::{ClassId, LabelSet, Probabilities, vocabulary};
use fallscope_models::live::{DELAY, FIRST_ROW, Queue, says_fall};

use super::gaps::Frames;

const NO_FALL: ClassId = ClassId(0);
const FALL: ClassId = ClassId(1);

pub fn classes() -> LabelSet {
    LabelSet::from_names([vocabulary::OTHER, vocabulary::FALL]).expect("two classes")
}

/// The loop's rows for a recording of this length, before anybody is classified.
pub fn empty_rows(frames: usize) -> Frames {
    Frames::likeliest(Probabilities { classes: 2, values: vec![f32::NAN; 2 * (frames + 1).saturating_sub(FIRST_ROW)] })
}

/// Adds one person. `windows` has a row for each time that their queue of `span` poses was full.
pub fn add_person(rows: &mut Frames, queue: &Queue, span: usize, windows: &Probabilities, fall: ClassId) {
    for (window, &newest) in windows.rows().zip(queue.frames.iter().skip(span - 1)) {
        let Some(row) = (newest + DELAY).checked_sub(FIRST_ROW) else { continue };
        let falls = says_fall(window, fall) || rows.labels[row] == Some(FALL);
        rows.labels[row] = Some(if falls { FALL } else { NO_FALL });
        let values = &mut rows.probabilities.values[2 * row..][..2];
        let likelihood = values[1].max(window[fall.index()]);
        values.copy_from_slice(&[1.0 - likelihood, likelihood]);
    }
}

#[cfg(test)]
mod tests {
    use fallscope_core::Track;

    use super::*;

    #[test]
    fn rows_line_up_with_the_reference_loop() {
        let track = Track { start: 0, joints: 1, dims: 2, coords: vec![500.0; 200], confidence: None };
        let queue = fallscope_models::live::queue(&track, 100);
        // The reference's scripted classifier answered `fall` on its 9th to 29th calls.
        let answers =
            (1..=queue.frames.len() - 47).flat_map(|call| if (9..=29).contains(&call) { [0., 1.] } else { [1., 0.] });
        let mut rows = empty_rows(100);
        add_person(&mut rows, &queue, 48, &Probabilities { classes: 2, values: answers.collect() }, FALL);

        let reference =
            std::fs::read_to_string(fallscope_testkit::fixture("golden/protocol/imvia_pred_gt.csv")).unwrap();
        let label = |line: &str| match line.split(',').next() {
            Some("fall") => Some(FALL),
            Some("non_fall") => Some(NO_FALL),
            _ => None,
        };
        assert_eq!(rows.labels, reference.lines().skip(1).map(label).collect::<Vec<_>>());
    }
}
