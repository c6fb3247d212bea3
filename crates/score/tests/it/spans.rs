//! Labels that come as spans.

use std::assert_matches;

use fallscope_core::{Ends, FrameRate, Gaps, Marks};
use fallscope_score::{Context, Known, Problem, Settings};

use crate::support::*;

#[test]
fn a_span_files_length_comes_from_the_poses_or_a_dense_file_or_its_last_end() {
    let truth = spans(Marks::Frames, &[(0, 2, "a"), (3, 5, "b")]);
    assert_eq!(sides(&evaluated(&truth, &letters("aaabbbb"), &Settings::default())), ["aa.bb..", "aaabbbb"]);
    let predicted = spans(Marks::Frames, &[(0, 3, "a"), (3, 9, "b")]);
    assert_eq!(sides(&evaluated(&truth, &predicted, &Settings::default())), ["aa.bb", "aaabb"]);
    let context = Context {
        recordings: [("clip".into(), Known { frames: Some(10), ..Known::default() })].into(),
        ..Context::default()
    };
    assert_eq!(
        sides(&evaluate_in(&context, &truth, &predicted, &Settings::default()).unwrap()),
        ["aa.bb.....", "aaabbbbbb."]
    );
    assert_matches!(*refused(&truth, &letters("aaab")).problem, Problem::PastTheEnd { end: 5, frames: 4, .. });
}

#[test]
fn repeated_spans_collapse_and_conflicting_ones_stop_naming_both() {
    let predicted = letters("aaabb");
    let repeated = spans(Marks::Frames, &[(3, 5, "b"), (0, 3, "a"), (0, 3, "a")]);
    assert_eq!(sides(&evaluated(&repeated, &predicted, &Settings::default()))[0], "aaabb");
    let conflicting = spans(Marks::Frames, &[(0, 4, "a"), (2, 5, "b")]);
    let error = refused(&conflicting, &predicted);
    assert!(error.to_string().contains("`a` (line 1) and `b` (line 2) both cover frame 2"), "{error}");
    assert_eq!(sides(&evaluated(&conflicting, &predicted, &remedied(&error, "--overlaps first")))[0], "aaaab");
    assert_eq!(sides(&evaluated(&conflicting, &predicted, &remedied(&error, "--overlaps last")))[0], "aabbb");
}

#[test]
fn a_formats_priorities_settle_overlaps() {
    let mut truth = spans(Marks::Frames, &[(0, 5, "a"), (1, 3, "b")]);
    truth.recordings[0].priorities = vec![0.2, 0.9];
    assert_eq!(sides(&evaluated(&truth, &letters("aaabb"), &Settings::default()))[0], "abbaa");
}

#[test]
fn times_a_hair_apart_neither_overlap_nor_leave_a_gap() {
    let settings = Settings { fps: FrameRate::new(10.0), ..Settings::default() };
    for (end, start, expected) in [(0.2503, 0.2498, "aaabb"), (0.2498, 0.2503, "aabbb")] {
        let truth = spans(Marks::Seconds, &[(0.0, end, "a"), (start, 0.5, "b")]);
        assert_eq!(sides(&evaluated(&truth, &letters("aaabb"), &settings))[0], expected);
    }
}

#[test]
fn seconds_against_frames_ask_for_the_rate_and_suggest_one() {
    let truth = spans(Marks::Seconds, &[(0.0, 2.0, "a"), (2.0, 4.0, "b")]);
    let predicted = letters(&("a".repeat(50) + &"b".repeat(50)));
    let settings = remedied(&refused(&truth, &predicted), "--fps 25");
    assert_eq!(scored(&truth, &predicted, &settings).scores.accuracy, Some(1.0));
    assert_noted(&scored(&truth, &truth, &Settings::default()), "scored at 30 fps");
}

#[test]
fn the_convention_for_ends_can_be_stated() {
    let (mut truth, mut settings) = (spans(Marks::Frames, &[(0, 2, "a"), (3, 5, "b")]), Settings::default());
    (truth.ends, settings.truth.ends) = (Some(Ends::Excluded), Some(Ends::Included));
    assert_eq!(sides(&evaluated(&truth, &letters("aaabbb"), &settings))[0], "aaabbb");
}

#[test]
fn truth_of_one_class_asks_what_its_gaps_are() {
    let (mut truth, predicted) = (spans(Marks::Frames, &[(2, 4, "fall")]), words("walk fall fall fall sit"));
    let error = refused(&truth, &predicted);
    assert_eq!(sides(&evaluated(&truth, &predicted, &remedied(&error, "--gaps other"))), ["ooffo", "offfo"]);
    assert_eq!(sides(&evaluated(&truth, &predicted, &remedied(&error, "--gaps unlabelled"))), ["..ff.", "wfffs"]);
    truth.gaps = Some(Gaps::Other);
    assert_eq!(sides(&evaluated(&truth, &predicted, &Settings::default()))[0], "ooffo");
}

#[test]
fn an_alarm_after_the_last_true_fall_is_false_where_the_rest_is_no_fall() {
    let (truth, predicted) =
        (spans(Marks::Frames, &[(10, 20, "fall")]), spans(Marks::Frames, &[(10, 20, "fall"), (90, 99, "fall")]));
    let scores = scored(&truth, &predicted, &Settings { gaps: Some(Gaps::Other), ..Settings::default() }).scores;
    assert_eq!((scores.fall_events.events.fp, scores.coverage), (1, Some(1.0)));
}

#[test]
fn spans_past_the_limit_are_refused() {
    let (truth, endless) =
        (spans(Marks::Seconds, &[(0.0, 1.0, "a"), (1.0, 2.0, "b")]), spans(Marks::Seconds, &[(0.0, 1e300, "a")]));
    assert_matches!(*refused(&truth, &endless).problem, Problem::TooLong { .. });
}
