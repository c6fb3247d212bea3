//! Seeded random timelines, scored on runs by the crate and frame by frame by `naive`.

use fallscope_score::{Detection, Outcome, ProtocolName, Selection, Settings, Vote, Windows};

use crate::{naive, support::*};

struct Case {
    dice: Dice,
    truth: String,
    predicted: String,
}

/// Opens with three classes, so that no rule for one-class truth applies.
fn side(dice: &mut Dice, frames: usize) -> String {
    let (mut side, longest) = (String::from("abf"), dice.pick(&[2, 6, 30]));
    while side.len() < frames {
        side += &dice.pick(&["a", "b", "c", "f", "f", "."]).repeat(1 + dice.below(longest));
    }
    side[..frames].into()
}

fn cases() -> impl Iterator<Item = Case> {
    (0..300).map(Dice::new).map(|mut dice| {
        let frames = 3 + dice.below(400);
        Case { truth: side(&mut dice, frames), predicted: side(&mut dice, frames), dice }
    })
}

fn counts(detection: Detection) -> [u64; 3] {
    [detection.tp, detection.fp, detection.fn_]
}

#[test]
fn frame_scores_follow_their_definition_at_any_tolerance() {
    for mut case in cases() {
        let mut settings = Settings::default();
        settings.protocol.tolerance = case.dice.pick(&[0, 1, 5, 40]);
        let scored = scored(&letters(&case.truth), &letters(&case.predicted), &settings);
        let pairs = naive::pairs(case.truth.as_bytes(), case.predicted.as_bytes(), settings.protocol.tolerance);
        let count = |wanted: &dyn Fn(u8, u8) -> bool| pairs.iter().filter(|&&(t, p)| wanted(t, p)).count() as f64;
        let true_classes = b"abcf".iter().filter(|&&c| count(&|t, _| t == c) > 0.0);
        let f1 = |&c: &u8| 2.0 * count(&|t, p| t == c && p == c) / (count(&|t, _| t == c) + count(&|_, p| p == c));
        let f1: Vec<f64> = true_classes.map(f1).collect();
        assert_near(scored.scores.macro_f1, Some(f1.iter().sum::<f64>() / f1.len() as f64));
        assert_near(scored.scores.accuracy, Some(count(&|t, p| t == p) / pairs.len() as f64));
        assert_near(scored.scores.coverage, Some(count(&|_, p| p != b'.') / pairs.len() as f64));
        assert_eq!(scored.scores.frames + scored.scores.unlabelled, case.truth.len() as u64);
    }
}

#[test]
fn segments_and_edit_follow_their_definition() {
    for mut case in cases() {
        let (mut settings, background) = (Settings::default(), case.dice.pick(b"a-"));
        settings.protocol.background.extend((background == b'a').then(|| "a".into()));
        let scores = scored(&letters(&case.truth), &letters(&case.predicted), &settings).scores;
        let (truth, predicted): (Vec<_>, Vec<_>) =
            naive::pairs(case.truth.as_bytes(), case.predicted.as_bytes(), 0).into_iter().unzip();
        let [truth, predicted] = [truth, predicted].map(|side| naive::segments(&side, background));
        for (key, threshold) in [("10", 0.1), ("25", 0.25), ("50", 0.5)] {
            assert_eq!(
                counts(scores.segmental[key]),
                naive::match_segments(&truth, &predicted, threshold),
                "{}",
                case.truth
            );
        }
        assert_near(scores.edit, Some(naive::edit(&truth, &predicted)));
    }
}

#[test]
fn fall_events_follow_their_definition_at_any_limit() {
    for mut case in cases() {
        let (mut settings, limit) = (Settings::default(), case.dice.pick(&[None, Some(1), Some(7), Some(50)]));
        (settings.protocol.event_limit, settings.protocol.event_tolerance) = (limit, case.dice.below(16));
        let events = scored(&letters(&case.truth), &letters(&case.predicted), &settings).scores.fall_events.events;
        let [truth, predicted] =
            [&case.truth, &case.predicted].map(|side| naive::clusters(side.as_bytes(), limit.unwrap_or(usize::MAX)));
        assert_eq!(
            counts(events),
            naive::match_events(&truth, &predicted, settings.protocol.event_tolerance),
            "{}",
            case.truth
        );
    }
}

#[test]
fn a_windows_truth_is_the_vote_of_the_benchmarks_frames() {
    let votes = [
        (48, None, (22..=26).collect()),
        (144, None, (65..=79).collect()),
        (144, Some(Vote::STRIDED), vec![66, 69, 72, 75, 78]),
    ];
    let votes =
        [&votes[..], &[(48, "4".parse().ok(), (22..=25).collect()), (48, Some(Vote::CENTRE), vec![24])]].concat();
    for (case, (span, vote, voters)) in cases().filter(|case| case.truth.len() > 250).zip(votes.iter().cycle()) {
        let mut settings = under(ProtocolName::Safer);
        settings.protocol.windows = Some(Windows { span: *span, vote: *vote });
        let [truth, _] = sides(&evaluated(&letters(&case.truth), &letters(&case.predicted), &settings));
        let expected = naive::vote(case.truth.as_bytes(), *span, voters);
        assert_eq!(truth.as_bytes()[span / 2..][..expected.len()], expected);
    }
}

#[test]
fn a_protocol_scores_the_same_beside_another_as_alone() {
    for case in cases().filter(|case| case.truth.len() > 150).take(20) {
        let (truth, predicted) = (letters(&case.truth), letters(&case.predicted));
        for row in scored(&truth, &predicted, &Settings::default()).protocols {
            let alone = scored(&truth, &predicted, &Settings { protocol: row.protocol, ..Settings::default() }).scores;
            assert_eq!(
                (alone.macro_f1, alone.segmental, alone.fall_events.events),
                (row.scores.macro_f1, row.scores.segmental, row.scores.fall_events.events)
            );
        }
    }
}

#[test]
fn every_count_leads_to_as_many_frames_or_segments() {
    for (case, name) in cases()
        .filter(|case| case.truth.len() > 150)
        .take(40)
        .zip([ProtocolName::Strict, ProtocolName::Safer].iter().cycle())
    {
        let evaluation = evaluated(&letters(&case.truth), &letters(&case.predicted), &under(*name));
        let scored = &evaluation.report.submissions[0];
        let frames =
            |selection| evaluation.frames(0, &selection).iter().map(|place| place.span.len() as u64).sum::<u64>();
        let places = |selection| evaluation.frames(0, &selection).len() as u64;
        let (outcomes, threshold) = ([Outcome::Found, Outcome::False, Outcome::Missed], "50".parse().unwrap());
        for (class, row) in scored.classes.iter().zip(&scored.confusion.counts) {
            let own = || Some(class.name.clone());
            assert_eq!(
                outcomes.map(|outcome| frames(Selection::Frames { class: own(), outcome })),
                counts(class.frames)
            );
            let segments = outcomes.map(|outcome| places(Selection::Segments { class: own(), threshold, outcome }));
            assert_eq!(segments, counts(class.segmental["50"]));
            for (other, &count) in scored.classes.iter().zip(row) {
                assert_eq!(
                    frames(Selection::Confusion { truth: class.name.clone(), predicted: Some(other.name.clone()) }),
                    count
                );
            }
        }
        assert_eq!(outcomes.map(|outcome| places(Selection::Falls(outcome))), counts(scored.scores.fall_events.events));
        let segments = scored.scores.segmental["50"];
        assert_eq!(evaluation.errors(0, threshold).count() as u64, segments.fp + segments.fn_);
    }
}
