//! Which recordings are scored, and in which groups.

use std::assert_matches;

use fallscope_core::{Annotated, Gaps, Marks};
use fallscope_score::{Context, Grouping, Problem, ProtocolName, Settings, Source, Split, Submission, evaluate};

use crate::support::*;

#[test]
fn recordings_without_a_partner_stop_with_both_counts_and_the_split_that_fits() {
    let (truth, predicted) =
        (set(&[("x.mp4", "ab"), ("y.mp4", "ab"), ("z.mp4", "ab")]), set(&[("x", "ab"), ("y", "aa")]));
    let split = |name: &str, members: &[&str]| Split {
        name: name.into(),
        recordings: members.iter().map(|&m| m.into()).collect(),
    };
    let context =
        Context { splits: vec![split("train", &["z"]), split("test", &["x.txt", "y.txt"])], ..Context::default() };
    let error = evaluate_in(&context, &truth, &predicted, &Settings::default()).unwrap_err();
    assert!(
        error.to_string().starts_with("the truth has 3 recordings and predicted has 2. Not predicted: `z.mp4`."),
        "{error}"
    );
    assert_eq!(error.remedies.len(), 2);
    for flag in ["--split test", "--common"] {
        let report = evaluate_in(&context, &truth, &predicted, &remedied(&error, flag)).unwrap().report;
        assert_eq!(report.submissions[0].scores.accuracy, Some(0.75));
    }
    assert!(
        matches!(*refused(&predicted, &truth).problem, Problem::Recordings { ref extra, .. } if extra == &["z.mp4"])
    );
}

#[test]
fn one_recording_pairs_with_one_whatever_their_names() {
    assert_eq!(
        scored(&set(&[("truth", "ab")]), &set(&[("guess", "ab")]), &Settings::default()).scores.accuracy,
        Some(1.0)
    );
}

#[test]
fn a_recording_that_nobody_labelled_is_counted_and_not_scored() {
    let (mut fall, mut none) = (spans(Marks::Frames, &[(1, 3, "fall")]), spans(Marks::Frames, &[]));
    let mut unlabelled = none.clone();
    (fall.gaps, none.gaps, unlabelled.gaps) = (Some(Gaps::Other), Some(Gaps::Other), Some(Gaps::Unlabelled));
    (none.recordings[0].name, unlabelled.recordings[0].name) = ("none".into(), "room".into());
    let truth = [&fall, &none, &unlabelled].map(|labels| Source { path: "truth", labels });
    let predicted = set(&[("clip", "offo"), ("none", "ofoo"), ("room", "ffff")]);
    let report = evaluate(&truth, &[submission("predicted", &predicted)], &Context::default(), &Settings::default())
        .unwrap()
        .report;
    let scored = &report.submissions[0];
    assert_eq!(
        (scored.scores.frames, scored.scores.fall_events.events.tp, scored.scores.fall_events.events.fp),
        (8, 1, 1)
    );
    assert_noted(scored, "not scored: `room`");
}

#[test]
fn tiers_are_chosen_between() {
    let mut truth = set(&[("clip", "aabb"), ("clip", "abbb")]);
    truth.recordings.iter_mut().zip(["left", "right"]).for_each(|(entry, tier)| entry.tier = Some(tier.into()));
    let settings = remedied(&refused(&truth, &letters("aabb")), "--truth-tier right");
    assert_eq!(sides(&evaluated(&truth, &letters("aabb"), &settings))[0], "abbb");
    assert_matches!(
        *refused(&set(&[("clip", "aabb"), ("clip", "abbb")]), &letters("aabb")).problem,
        Problem::Repeated { .. }
    );
}

#[test]
fn labels_that_cameras_share_are_scored_for_each() {
    let mut truth = set(&[("fall_p1", "aabb"), ("fall_p10", "abbb")]);
    truth.recordings = truth.recordings.into_iter().map(|entry| Annotated { labels_prefix: true, ..entry }).collect();
    let predicted = set(&[("fall_p1_d01.mp4", "aabb"), ("fall_p1_d02.mp4", "abbb"), ("fall_p10_d01.mp4", "abbb")]);
    let groups = scored(&truth, &predicted, &Settings::default()).groups;
    let accuracy =
        |by, name: &str| groups.iter().find(|group| (group.by, &*group.name) == (by, name)).unwrap().scores.accuracy;
    assert_eq!((accuracy(Grouping::Camera, "d01"), accuracy(Grouping::Camera, "d02")), (Some(1.0), Some(0.75)));
    assert_eq!(accuracy(Grouping::Subject, "p1"), Some(0.875));
}

#[test]
fn tcn_2017_weighs_each_recording_alike() {
    let (truth, predicted) =
        (set(&[("long", "aaaabbbb"), ("short", "ab")]), set(&[("long", "aaaabbbb"), ("short", "ba")]));
    let scores = |name| scored(&truth, &predicted, &under(name)).scores;
    assert_eq!((scores(ProtocolName::MsTcn).accuracy, scores(ProtocolName::Tcn2017).accuracy), (Some(0.8), Some(0.5)));
}

#[test]
fn a_submissions_own_truth_is_checked_against_the_given_one() {
    let truth = letters(&("a".repeat(30) + &"b".repeat(27)));
    let (predicted, own) = (windows(letters("aaaaaaaabb"), None), windows(letters("aaaaaaaabb"), None));
    let own =
        Submission { own_truth: vec![Source { path: "result", labels: &own }], ..submission("result", &predicted) };
    let report =
        evaluate(&[Source { path: "truth", labels: &truth }], &[own], &Context::default(), &Settings::default())
            .unwrap()
            .report;
    assert_noted(&report.submissions[0], "disagrees with the given truth in 2 of 10 rows, first at frame 30");
}
