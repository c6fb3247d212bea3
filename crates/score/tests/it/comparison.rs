//! Errors, falls, claims, leaderboards and agreement.

use fallscope_core::{Annotations, FrameRate, Probabilities};
use fallscope_score::{Context, Leaderboard, Metric, ProtocolName, Reason, Settings, Source, evaluate};

use crate::support::*;

#[test]
fn each_false_or_missed_segment_has_its_reason() {
    let evaluation = evaluated(&letters("aaaaaaaabbbbbbccdd"), &letters("aaacaaaacbbcc.aa.."), &Settings::default());
    let errors = evaluation.errors(0, "50".parse().unwrap());
    let errors: Vec<_> =
        errors.map(|error| (error.place.span.start, error.missed, error.reason, error.instead)).collect();
    let expected = [
        (0, false, Reason::Fragment, None),
        (3, false, Reason::WrongClass, Some("a")),
        (8, true, Reason::LittleOverlap, None),
        (8, false, Reason::WrongClass, Some("b")),
        (9, false, Reason::LittleOverlap, None),
        (11, false, Reason::WrongClass, Some("b")),
        (13, false, Reason::NoPrediction, Some("b")),
        (14, true, Reason::WrongClass, Some("a")),
        (14, false, Reason::WrongClass, Some("c")),
        (16, true, Reason::NoPrediction, None),
        (16, false, Reason::NoPrediction, Some("d")),
    ];
    assert_eq!(
        errors,
        expected.map(|(start, missed, reason, instead)| (start, missed, reason, instead.map(String::from)))
    );
}

fn falls_at(starts: &[usize]) -> String {
    (0..360)
        .map(|frame| if starts.iter().any(|&start| (start..start + 10).contains(&frame)) { 'f' } else { 'o' })
        .collect()
}

#[test]
fn falls_have_a_delay_and_false_alarms_a_rate_where_time_is_known() {
    let (truth, predicted) = (letters(&falls_at(&[100])), letters(&falls_at(&[105, 300])));
    let falls =
        scored(&truth, &predicted, &Settings { fps: FrameRate::new(10.0), ..Settings::default() }).scores.fall_events;
    assert_eq!(
        (falls.false_alarms_per_hour, falls.delay_seconds, falls.frame_precision),
        (Some(100.0), Some(0.5), Some(0.25))
    );
    let falls = scored(&truth, &predicted, &Settings::default()).scores.fall_events;
    assert_eq!((falls.false_alarms_per_hour, falls.delay_seconds, falls.delay_frames), (None, None, Some(5.0)));
}

#[test]
fn the_curve_trades_false_alarms_for_misses() {
    let mut predicted = letters(&falls_at(&[100]));
    let fall = |frame: usize| {
        [(10, 0.9), (20, 0.4), (30, 0.2)].into_iter().find(|&(at, _)| at == frame / 10).map_or(0.0, |found| found.1)
    };
    let values = (0..360).flat_map(|frame| [1.0 - fall(frame), fall(frame)]).collect();
    predicted.recordings[0].probabilities = Some(Probabilities { classes: 2, values });
    let curve = scored(&letters(&falls_at(&[100, 200])), &predicted, &Settings::default()).fall_curve;
    let at = |threshold| {
        curve.iter().find(|point| point.threshold == threshold).map(|point| (point.events.tp, point.events.fp))
    };
    assert_eq!([0.2, 0.3, 0.9, 0.95].map(at), [(2, 1), (2, 0), (1, 0), (0, 0)].map(Some));

    predicted.recordings[0].probabilities = Some(Probabilities { classes: 1, values: (0..360).map(fall).collect() });
    assert_eq!(scored(&letters(&falls_at(&[100, 200])), &predicted, &Settings::default()).fall_curve, curve);
}

#[test]
fn a_claimed_figure_is_traced_to_the_protocol_that_gives_it() {
    let (truth, predicted) = (letters(&falls_at(&[100, 200])), letters(&falls_at(&[104, 207])));
    let check = |claim: &str| {
        scored(&truth, &predicted, &Settings { claim: Some(claim.into()), ..Settings::default() }).claim.unwrap()
    };
    // 22 frames are wrong; the tolerance forgives all but 2 of the 313 rows.
    for claim in ["99.4", "0.994", "accuracy=99,36 %"] {
        let found: Vec<_> = check(claim).matches.into_iter().map(|found| (found.protocol.name, found.metric)).collect();
        assert_eq!(found, [(ProtocolName::Safer, Metric::Accuracy)], "{claim}");
    }
    let missed = check("accuracy=99.7");
    assert_eq!((missed.matches.len(), missed.nearest.unwrap().protocol.name), (0, ProtocolName::Safer));
}

fn leaderboard(recordings: usize, sides: &[fn(usize) -> &'static str], seed: u32) -> Leaderboard {
    let names: Vec<_> = (0..recordings).map(|recording| recording.to_string()).collect();
    let labels = |side: fn(usize) -> &'static str| {
        set(&names.iter().zip(0..).map(|(name, at)| (&**name, side(at))).collect::<Vec<_>>())
    };
    let (truth, predicted): (_, Vec<Annotations>) =
        (labels(|_| "aabb"), sides.iter().map(|&side| labels(side)).collect());
    let submissions: Vec<_> = predicted.iter().map(|labels| submission("predicted", labels)).collect();
    let settings = Settings { seed, rank_by: Some(Metric::Accuracy), ..Settings::default() };
    evaluate(&[Source { path: "truth", labels: &truth }], &submissions, &Context::default(), &settings)
        .unwrap()
        .report
        .leaderboard
        .unwrap()
}

#[test]
fn winning_each_of_six_recordings_has_the_sign_tests_p() {
    let board = leaderboard(6, &[|_| "abbb", |_| "aabb", |_| "abbb"], 0);
    let places: Vec<_> = board.standings.iter().map(|standing| (standing.rank, standing.submission)).collect();
    assert_eq!(places, [(1, 1), (2, 0), (2, 2)]);
    let tests: Vec<_> = board.differences.iter().map(|difference| (difference.value, difference.p_value)).collect();
    assert_eq!(tests, [(0.25, 2.0 / 64.0), (0.25, 2.0 / 64.0), (0.0, 1.0)]);
}

#[test]
fn intervals_are_seeded_and_as_wide_as_the_binomials() {
    let board = |seed| leaderboard(64, &[|at| ["aabb", "bbaa"][at % 2], |at| ["bbaa", "aabb"][at % 2]], seed);
    let first = board(0);
    // Half of 64 recordings are all right: 0.5 ± 1.96 * 0.5 / 8.
    let interval = first.standings[0].interval.unwrap();
    assert!((interval.low - 0.3775).abs() < 0.025 && (interval.high - 0.6225).abs() < 0.025, "{interval:?}");
    assert_eq!((first.differences[0].p_value, &first), (1.0, &board(0)));
}

#[test]
fn annotators_agree_as_in_the_textbook() {
    // 20 both yes, 5 and 10 one each, 15 both no: kappa is 0.4.
    let first = "f".repeat(25) + &"b".repeat(25);
    let second = "f".repeat(20) + &"b".repeat(5) + &"f".repeat(10) + &"b".repeat(15);
    let settings = Settings { agreement: Some(500), fps: FrameRate::new(10.0), ..Settings::default() };
    let evaluation = evaluated(&letters(&first), &letters(&second), &settings);
    let agreement = evaluation.report.submissions[0].agreement.as_ref().unwrap();
    assert_eq!((agreement.kappa, agreement.fall_kappa), (Some(0.4), Some(0.4)));
    assert_eq!((agreement.boundaries.f1, agreement.median_deviation_ms), (Some(0.5), Some(0.0)));
    let fall = &evaluation.report.truth_statistics[0];
    assert_eq!((fall.instances, fall.frames, fall.mean_seconds), (1, 25, Some(2.5)));
}
