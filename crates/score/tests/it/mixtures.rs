//! Seeded mixtures of every kind of labels and settings. Most do not fit together; none may panic or lose a frame.

use fallscope_core::{Annotations, FrameRate, Gaps, Marks};
use fallscope_score::{Context, Known, Outcome, Overlaps, ProtocolName, Selection, Settings};

use crate::support::*;

const LENGTHS: [usize; 10] = [0, 1, 3, 13, 47, 48, 60, 61, 72, 150];

fn rate(dice: &mut Dice) -> Option<FrameRate> {
    FrameRate::new(dice.pick(&[0.0, 0.0, 0.0, 0.0, 0.01, 25.0, 30.0, 10_000.0]))
}

fn labels(dice: &mut Dice) -> Annotations {
    let frames = dice.pick(&LENGTHS);
    let rows = letters(&(0..frames).map(|_| dice.pick(&["a", "f", "o", "."])).collect::<String>());
    let edges = [0, dice.below(frames + 1), frames];
    let marks = [(edges[0], edges[1], dice.pick(&["a", "fall"])), (edges[dice.below(2)], edges[2], "fall")];
    let mut labels = match dice.below(4) {
        0 => rows,
        1 => windows(rows, dice.pick(&[None, Some(1), Some(48), Some(49)])),
        2 => spans(Marks::Frames, &marks),
        _ => spans(Marks::Seconds, &marks.map(|(start, end, name)| (start as f64 / 25.0, end as f64 / 25.0, name))),
    };
    labels.gaps = dice.pick(&[None, Some(Gaps::Other), Some(Gaps::Unlabelled)]);
    labels.recordings[0].fps = rate(dice);
    labels
}

#[test]
fn any_labels_under_any_settings_give_a_message_or_a_consistent_report() {
    let mut reports = 0;
    for mut dice in (0..1500).map(Dice::new) {
        let (truth, predicted) = (labels(&mut dice), labels(&mut dice));
        let known = Known { frames: dice.pick(&[None, None, Some(0), Some(60)]), fps: rate(&mut dice), subject: None };
        let context = Context { recordings: [("clip".into(), known)].into(), ..Context::default() };
        let settings = Settings {
            offset: dice.pick(&[0, 0, 2, -5, 1000, -1000]),
            window: dice.pick(&[None, None, Some(1), Some(2), Some(48)]),
            trim: dice.pick(&[true, true, false]),
            overlaps: dice.pick(&[None, Some(Overlaps::Last)]),
            agreement: Some(500),
            ..under(dice.pick(&ProtocolName::ALL))
        };
        let Ok(evaluation) = evaluate_in(&context, &truth, &predicted, &settings) else { continue };
        let (scored, timelines) = (&evaluation.report.submissions[0], evaluation.timelines(0, 0));
        let cells = scored.confusion.counts.iter().flatten().chain(&scored.confusion.unpredicted);
        assert_eq!(cells.sum::<u64>(), scored.scores.frames);
        assert_eq!(timelines.truth.frames(), timelines.predicted.frames());
        let wrong = evaluation.frames(0, &Selection::Frames { class: None, outcome: Outcome::Wrong });
        assert_eq!(wrong.is_empty(), scored.scores.accuracy == Some(1.0));
        reports += 1;
    }
    assert!(reports > 300, "only {reports} mixtures could be scored");
}
