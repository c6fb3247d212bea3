//! Lengths, rates, offsets and windows.

use std::assert_matches;

use fallscope_core::{FrameRate, Marks};
use fallscope_score::{Context, Known, Problem, ProtocolName, Settings};

use crate::support::*;

fn story(runs: [usize; 3]) -> String {
    "a".repeat(runs[0]) + &"f".repeat(runs[1]) + &"b".repeat(runs[2])
}

#[test]
fn a_frame_without_a_prediction_is_a_miss_and_its_run_a_false_segment() {
    let scores = scored(&letters("aaaabbbb"), &letters("aaaa..bb"), &Settings::default()).scores;
    assert_eq!((scores.accuracy, scores.coverage, scores.macro_precision), (Some(0.75), Some(0.75), Some(1.0)));
    assert_eq!((scores.segmental["10"].tp, scores.segmental["10"].fp), (2, 1));
}

#[test]
fn two_surplus_frames_are_dropped_and_three_stop() {
    let scored = scored(&letters("aabb"), &letters("aabbaa"), &Settings::default());
    assert_eq!(scored.scores.accuracy, Some(1.0));
    assert_noted(&scored, "dropped: 2 frames in 1 recording");
    assert_matches!(
        *refused(&letters("aabb"), &letters("aabbaaa")).problem,
        Problem::Lengths { truth: 4, predicted: 7, .. }
    );
    assert_matches!(
        *refused(&letters("aabb"), &letters("aab")).problem,
        Problem::Lengths { truth: 4, predicted: 3, .. }
    );
}

#[test]
fn a_surplus_is_trimmed_or_shifted_only_when_asked_and_the_report_says_so() {
    let (truth, predicted) = (letters("aabb"), letters("ccccaabb"));
    let error = refused(&truth, &predicted);
    let trimmed = evaluated(&truth, &predicted, &remedied(&error, "--trim"));
    assert_eq!((sides(&trimmed)[1].as_str(), trimmed.report.settings.choices()), ("cccc", vec!["--trim".into()]));
    let shifted = scored(&truth, &predicted, &remedied(&error, "--offset -4"));
    assert_eq!((shifted.scores.accuracy, shifted.alignment.offset), (Some(1.0), -4));
    assert_noted(&shifted, "moved 4 frames earlier");
}

#[test]
fn an_offset_leaves_the_frames_that_it_vacates_unpredicted() {
    let evaluation = evaluated(&letters("aaaabb"), &letters("aabbbb"), &Settings { offset: 2, ..Settings::default() });
    assert_eq!(sides(&evaluation), ["aaaabb", "..aabb"]);
}

#[test]
fn lengths_in_the_ratio_of_two_rates_suggest_them() {
    let (truth, predicted) = (letters(&story([250, 50, 235])), letters(&story([300, 60, 281])));
    let error = refused(&truth, &predicted);
    assert!(error.to_string().contains("535 frames in the truth and 641"), "{error}");
    let scores = scored(&truth, &predicted, &remedied(&error, "--truth-fps 25 --pred-fps 30")).scores;
    assert_eq!((scores.frames, scores.accuracy), (535, Some(1.0)));
}

#[test]
fn labels_at_their_own_rate_are_scored_in_their_frames_and_shown_in_the_poses() {
    let mut truth = spans(Marks::Frames, &[(0, 5, "a"), (5, 10, "b")]);
    truth.recordings[0].fps = FrameRate::new(5.0);
    let known = Known { frames: Some(20), fps: FrameRate::new(10.0), subject: None };
    let context = Context { recordings: [("clip".into(), known)].into(), ..Context::default() };
    let predicted = "a".repeat(12) + &"b".repeat(8);
    let evaluation = evaluate_in(&context, &truth, &letters(&predicted), &Settings::default()).unwrap();
    assert_eq!(evaluation.report.submissions[0].scores.accuracy, Some(0.9));
    assert_eq!(sides(&evaluation), ["a".repeat(10) + &"b".repeat(10), predicted]);
}

#[test]
fn fewer_rows_than_frames_suggest_a_window_whose_edges_are_missed() {
    let (truth, predicted) = (letters("aaaabbbb"), letters("aabb"));
    let evaluation = evaluated(&truth, &predicted, &remedied(&refused(&truth, &predicted), "--window 5"));
    assert_eq!(sides(&evaluation), ["aaaabbbb", "..aabb.."]);
    assert_noted(&evaluation.report.submissions[0], "first 2 and last 2 frames");
}

#[test]
fn safer_scores_the_same_rows_however_the_predictions_are_written() {
    let (truth, frames) = (letters(&story([160, 30, 110])), story([163, 35, 102]));
    for span in [48, 144] {
        let rows = &frames[span / 2..][..frames.len() - span + 1];
        let expected = scored(&truth, &windows(letters(rows), Some(span)), &under(ProtocolName::Safer)).scores;
        assert_eq!(expected.frames, 301 - span as u64);
        for written in [windows(letters(rows), None), letters(rows), letters(&(".".repeat(span / 2) + rows))] {
            assert_eq!(scored(&truth, &written, &under(ProtocolName::Safer)).scores, expected);
        }
        let settings = Settings { window: Some(span), ..under(ProtocolName::Safer) };
        assert_eq!(scored(&truth, &letters(&frames), &settings).scores, expected);
    }
}

#[test]
fn a_long_fall_is_one_event_under_strict_and_is_cut_under_safer() {
    let labels = letters(&story([50, 700, 50]));
    let falls = |name| scored(&labels, &labels, &under(name)).scores.fall_events.events;
    assert_eq!((falls(ProtocolName::Strict).tp, falls(ProtocolName::Strict).fn_), (1, 0));
    assert_eq!(falls(ProtocolName::Safer).tp + falls(ProtocolName::Safer).fn_, 3);
}

#[test]
fn nothing_to_score_and_settings_out_of_range_are_errors() {
    assert_matches!(*refused(&letters("...."), &letters("aabb")).problem, Problem::NothingLabelled { .. });
    let labels = letters("aabb");
    for settings in
        [Settings { offset: i64::MIN, ..Settings::default() }, Settings { window: Some(0), ..Settings::default() }]
    {
        let error = evaluate_in(&Context::default(), &labels, &labels, &settings).unwrap_err();
        assert_matches!(*error.problem, Problem::Setting { .. });
    }
}
