//! Pose estimates against a COCO keypoint truth. `tests/fixtures/keypoints/make.py` wrote the expected scores.

use fallscope_formats::{Input, Result};
use fallscope_pipeline::pose_quality::{PCK_THRESHOLD, PoseReport, evaluate, evaluate_dropped};
use fallscope_testkit::fixture;
use serde_json::{Value, json};

fn load(name: &str) -> Value {
    serde_json::from_slice(&std::fs::read(fixture("keypoints").join(name)).unwrap()).unwrap()
}

fn input(name: &str, content: &Value) -> Input {
    Input::from_bytes(name, content.to_string())
}

fn report(truth: &Value, results: &Value) -> Result<PoseReport> {
    evaluate(&input("truth.json", truth), &[input("results.json", results)], PCK_THRESHOLD)
}

fn edited(list: &Value, edit: impl Fn(&mut Value)) -> Value {
    let mut list = list.clone();
    list.as_array_mut().unwrap().iter_mut().for_each(edit);
    list
}

#[track_caller]
fn assert_figures(actual: impl IntoIterator<Item = Option<f64>>, expected: &Value) {
    let actual: Vec<f64> = actual.into_iter().map(Option::unwrap).collect();
    let expected: Vec<f64> = serde_json::from_value(expected.clone()).unwrap();
    let are_close = actual.len() == expected.len() && actual.iter().zip(&expected).all(|(a, e)| (a - e).abs() < 1e-12);
    assert!(are_close, "{actual:?} is not {expected:?}");
}

#[test]
fn oks_figures_are_those_of_pycocotools_and_pck_that_of_the_true_pairs() {
    let (scores, expected) =
        (report(&load("truth.json"), &load("results.json")).unwrap().results.remove(0), load("expected.json"));
    assert_figures(scores.oks.in_order(), &expected["oks"]);
    assert_figures(scores.pck.joints.iter().map(|joint| joint.pck), &expected["pck"]);
}

#[test]
fn results_may_name_images_by_file_and_number_their_category_from_0() {
    let (truth, results) = (load("truth.json"), load("results.json"));
    let renamed = edited(&results, |result| {
        result["image_id"] = format!("{:04}.jpg", result["image_id"].as_i64().unwrap()).into();
        result["category_id"] = 0.into();
    });
    assert_eq!(report(&truth, &renamed).unwrap().results, report(&truth, &results).unwrap().results);
}

#[test]
fn a_joint_is_correct_within_a_twentieth_of_the_longer_side_and_a_missed_person_is_wrong() {
    let joints =
        |offset: fn(usize) -> f64| (0..17).flat_map(|joint| [50.0 + offset(joint), 50.0, 2.0]).collect::<Vec<_>>();
    let person = |image: u32| json!({"image_id": image, "keypoints": joints(|_| 0.0), "bbox": [0, 0, 100, 200], "iscrowd": false});
    let truth = json!({"images": [{"id": 1}, {"id": 2}], "annotations": [person(1), person(2)]});
    let results =
        json!([{"image_id": 1, "keypoints": joints(|joint| if joint == 0 || joint > 14 { 10.0 } else { 9.9 })}]);
    let report = report(&truth, &results).unwrap();
    let scores = &report.results[0];
    assert_figures(scores.pck.parts.iter().map(|part| part.pck), &json!([0.4, 0.5, 0.5, 0.5, 0.5, 0.5, 0.0]));
    assert_figures([scores.pck.pck], &json!([7.0 / 17.0]));
    assert_eq!((scores.people, scores.unpaired, scores.oks.ap_medium), (2, 1, None));
    assert!(report.notes[0].contains("without an `area`"));
}

#[test]
fn dropped_files_find_their_roles_in_any_order() {
    let (truth, results) = (input("b.json", &load("truth.json")), input("a.json", &load("results.json")));
    assert!(evaluate_dropped(std::slice::from_ref(&results), PCK_THRESHOLD).is_none());
    assert_eq!(evaluate_dropped(&[results, truth], PCK_THRESHOLD).unwrap().unwrap().results[0].name, "a");
}

#[test]
fn files_that_do_not_fit_are_refused_with_the_place_and_cause() {
    let (truth, results) = (load("truth.json"), load("results.json"));
    let mut reordered = truth.clone();
    reordered["categories"][0]["keypoints"] = json!(["nose", "right_eye", "left_eye"]);
    let mut unscored = results.clone();
    unscored[2]["score"] = Value::Null;
    for (truth, results, message) in [
        (
            &truth,
            &edited(&results, |result| result["image_id"] = 999.into()),
            "results.json: entry 1 is about image `999`",
        ),
        (
            &truth,
            &edited(&results, |result| result["keypoints"] = json!([1, 2, 1])),
            "entry 1: `keypoints` has 3 numbers",
        ),
        (&truth, &unscored, "entry 3 has no `score`"),
        (&results, &truth, "truth.json: the truth lists no `images`; are the truth and the results swapped?"),
        (&reordered, &results, "joint 1 is `right_eye`"),
        (&json!({"images": [{"id": 1}], "annotations": []}), &json!([]), "truth.json: the truth has no labelled joint"),
    ] {
        let error = report(truth, results).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}
