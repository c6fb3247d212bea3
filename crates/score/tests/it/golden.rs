//! The outputs of SAFER's and MS-TCN's own scorers, and the activity-map paper's table 4.

use fallscope_core::{Annotated, Annotations, ClassId, Marks, Vocabulary};
use fallscope_score::{Outcome, ProtocolName, Selection, Settings, Unlabelled};
use serde_json::{Value, json};

use crate::support::*;

fn golden(name: &str) -> Value {
    let path = fallscope_testkit::fixture(&format!("golden/protocol/{name}.json"));
    serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()
}

/// The truth and the predictions of a result file.
fn result(golden: &Value) -> [Annotations; 2] {
    [1, 0].map(|column| {
        let mut labels = Annotations::default();
        for (name, rows) in golden["rows"].as_object().unwrap() {
            let rows = timeline(&mut labels.classes, rows.as_array().unwrap().iter().map(|row| row[column].as_str()));
            labels.recordings.push(Annotated::new(name, Marks::Windows { rows, span: None }));
        }
        labels
    })
}

#[test]
fn frame_scores_are_those_of_safers_scorer() {
    for (name, tolerance) in
        ["result_synthetic", "result_cnn1d", "result_stgcnpp_mini"].into_iter().flat_map(|n| [(n, 5), (n, 0)])
    {
        let golden = golden(name);
        let ([truth, predicted], mut settings) = (result(&golden), under(ProtocolName::Safer));
        settings.protocol.tolerance = tolerance;
        let (scored, expected) =
            (scored(&truth, &predicted, &settings), &golden["scores"][format!("tolerance_{tolerance}")]);
        let actual = json!(scored);
        for key in ["accuracy", "macro_precision", "macro_recall", "macro_f1"] {
            assert_near(actual[key].as_f64(), expected[key].as_f64());
        }
        let names = expected["classes"].as_array().unwrap();
        let ours: Vec<_> =
            names.iter().map(|name| scored.classes.iter().position(|class| *name == class.name).unwrap()).collect();
        assert_eq!(scored.classes.len(), names.len());
        let confusion: Vec<Vec<_>> =
            ours.iter().map(|&t| ours.iter().map(|&p| scored.confusion.counts[t][p]).collect()).collect();
        assert_eq!(json!(confusion), expected["confusion"], "{name} at {tolerance}");
        for (class, figures) in expected["per_class"].as_object().into_iter().flatten() {
            let actual = json!(scored.classes.iter().find(|own| own.name == *class));
            ["precision", "recall", "f1", "support"]
                .iter()
                .for_each(|key| assert_near(actual[key].as_f64(), figures[key].as_f64()));
        }
    }
}

#[test]
fn segments_are_those_of_ms_tcn_under_each_reading_of_unlabelled_rows() {
    let golden = golden("result_synthetic");
    let [truth, predicted] = result(&golden);
    for unlabelled in [Unlabelled::Dropped, Unlabelled::Masked, Unlabelled::Background] {
        let mut settings = under(ProtocolName::Safer);
        settings.protocol.unlabelled = unlabelled;
        let (scored, expected) = (scored(&truth, &predicted, &settings), &golden["segmental"][unlabelled.to_string()]);
        let fraction = |percent: &Value| percent.as_f64().map(|percent| percent / 100.0);
        assert_near(scored.scores.edit, fraction(&expected["edit"]));
        for (ours, theirs) in [("10", "0.1"), ("25", "0.25"), ("50", "0.5")] {
            assert_near(scored.scores.segmental[ours].f1, fraction(&expected[format!("f1@{theirs}")]));
            for recording in &scored.recordings {
                let counts = recording.scores.segmental[ours];
                let expected = &expected["videos"][&recording.name][format!("tp_fp_fn@{theirs}")];
                assert_eq!(json!([counts.tp, counts.fp, counts.fn_]), *expected, "{} {unlabelled}", recording.name);
            }
        }
    }
}

#[test]
fn fall_events_are_those_of_safers_scorer() {
    let mut settings = Settings::default();
    settings.protocol.event_limit = Some(300);
    for case in golden("fall_events").as_array().unwrap() {
        let [truth, predicted] =
            ["truth", "predicted"].map(|key| case[key].as_str().unwrap().replace('0', "o").replace('1', "f"));
        if truth.is_empty() {
            continue;
        }
        let evaluation = evaluated(&letters(&truth), &letters(&predicted), &settings);
        let events = evaluation.report.submissions[0].scores.fall_events.events;
        assert_eq!(json!([events.tp, events.fp, events.fn_]), case["tp_fp_fn"], "{}", case["name"]);
        for (side, key) in [(&truth, "truth_clusters"), (&predicted, "predicted_clusters")] {
            let falls =
                evaluated(&letters(side), &letters(side), &settings).frames(0, &Selection::Falls(Outcome::True));
            let clusters: Vec<_> = falls.iter().map(|fall| [fall.span.start, fall.span.end - 1]).collect();
            assert_eq!(json!(clusters), case[key], "{}", case["name"]);
        }
    }
}

/// The rows of `golden/protocol/imvia_pred_gt.csv`, for a fall from frame 51 to 74, counted from 1, of 100.
#[test]
fn imvia_rows_get_the_truth_that_the_live_loop_writes() {
    let truth = letters(&("o".repeat(50) + &"f".repeat(24) + &"o".repeat(26)));
    let rows = ".".repeat(9) + &"o".repeat(8) + &"f".repeat(21) + &"o".repeat(14);
    let evaluation = evaluated(&truth, &windows(letters(&rows), Some(49)), &under(ProtocolName::Imvia));
    let [truth, predicted] = sides(&evaluation).map(|side| side[24..76].to_owned());
    assert_eq!((truth, predicted), ("o".repeat(27) + &"f".repeat(23) + "oo", rows));
    assert_eq!(evaluation.report.submissions[0].scores.fall_events.events.f1, Some(1.0));
    assert_eq!(evaluation.report.published.unwrap().rows[0].values, [0.92, 0.941, 0.93].map(Some));
}

#[test]
fn the_activity_map_papers_counts_give_its_scores() {
    const TABLE_4: [[usize; 9]; 9] = [
        [7429, 496, 0, 60, 0, 0, 284, 10, 81],
        [711, 8652, 47, 1, 0, 0, 6, 0, 49],
        [40, 54, 637, 44, 0, 0, 52, 0, 178],
        [43, 15, 29, 818, 0, 0, 0, 4, 24],
        [0, 0, 0, 0, 1734, 6, 188, 16, 100],
        [0, 0, 0, 0, 17, 250, 107, 425, 123],
        [331, 2, 35, 6, 256, 28, 5548, 373, 298],
        [0, 0, 0, 0, 53, 210, 295, 1731, 213],
        [143, 61, 76, 74, 122, 160, 476, 91, 3931],
    ];
    let [truth, predicted] = [9, 1].map(|step| {
        let runs =
            TABLE_4.as_flattened().iter().zip(0..).map(|(&frames, cell)| (Some(ClassId(cell / step % 9)), frames));
        let recordings = vec![Annotated::new("tst", Marks::Dense(runs.collect()))];
        Annotations { classes: Vocabulary::ActivityMap.label_set(), recordings, ..Annotations::default() }
    });
    let scores = scored(&truth, &predicted, &Settings::default()).scores;
    assert_eq!(format!("{:.3} {:.3}", scores.macro_f1.unwrap(), scores.accuracy.unwrap()), "0.747 0.825");
}
