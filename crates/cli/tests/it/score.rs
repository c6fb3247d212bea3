//! `fallscope score` on files.

use std::{ffi::OsStr, fs, path::Path, process::Command};

use fallscope_testkit::{fixture, reference_data};
use serde_json::Value;

/// The exit status, standard output and standard error.
fn score(predicted: &Path, truth: Option<&Path>, flags: &[&str]) -> (i32, String, String) {
    let truth = truth.into_iter().flat_map(|truth| [OsStr::new("--truth"), truth.as_os_str()]);
    let mut command = Command::new(env!("CARGO_BIN_EXE_fallscope"));
    let output = command.args(["score", "--pred"]).arg(predicted).args(truth).args(flags).output().unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8(output.stdout).unwrap(),
        String::from_utf8(output.stderr).unwrap(),
    )
}

#[track_caller]
fn report(predicted: &Path, truth: Option<&Path>, flags: &[&str]) -> Value {
    let (_, json, errors) = score(predicted, truth, &[flags, &["--json"]].concat());
    serde_json::from_str(&json).unwrap_or_else(|_| panic!("{errors}"))
}

#[test]
fn published_scores_are_reproduced() {
    let Some(table) = reference_data("files/SCORES.tsv") else { return };
    let rows = fs::read_to_string(&table).unwrap();
    let mut checked = 0;
    for row in rows.lines().skip(1).map(|row| row.split('\t').collect::<Vec<_>>()) {
        let protocol = match row[2] {
            "pooled (MS-TCN)" => "ms-tcn",
            "mean over videos (Lea)" => "tcn-2017",
            _ => continue,
        };
        let folder = table.with_file_name(row[0]);
        let results =
            ["results", "results_split1"].map(|name| folder.join(name)).into_iter().find(|path| path.exists());
        let report = report(
            &results.unwrap(),
            Some(&folder.join("groundTruth")),
            &["--protocol", protocol, "--background", row[1]],
        );
        let keys = ["/segmental/10/f1", "/segmental/25/f1", "/segmental/50/f1", "/edit", "/accuracy"];
        assert_eq!(
            keys.map(|key| format!("{:.4}", report.pointer(key).unwrap().as_f64().unwrap() * 100.0)),
            row[3..],
            "{row:?}"
        );
        checked += 1;
    }
    assert_eq!(checked, 8);
}

#[test]
fn a_result_pickle_is_scored_against_its_own_truth_or_the_datasets() {
    let golden = |name: &str| fixture(&format!("golden/protocol/{name}"));
    let expected: Value = serde_json::from_slice(&fs::read(golden("result_synthetic.json")).unwrap()).unwrap();
    let own = report(&golden("result_synthetic.pkl"), None, &["--protocol", "safer"]);
    assert!(
        (own["macro_f1"].as_f64().unwrap() - expected["scores"]["tolerance_5"]["macro_f1"].as_f64().unwrap()).abs()
            < 1e-12
    );
    let protocols: Vec<_> = own["protocols"].as_array().unwrap().iter().map(|row| &row["protocol"]["name"]).collect();
    assert_eq!(protocols, ["safer", "strict", "safer", "ms-tcn", "tcn-2017"]);

    // The authors' program voted on the same labels, so its 113 + 17 rows are ours.
    let given = report(&golden("result_cnn1d.pkl"), Some(&golden("dataset.pkl")), &["--protocol", "safer"]);
    assert_eq!([&given["own_truth"]["rows"], &given["own_truth"]["differing"]], [130, 0]);
    assert_eq!([&given["split"], &given["published"]["subset"]], ["sub_test", "in-lab"]);
}

#[test]
fn an_imvia_result_agrees_with_its_annotation() {
    let [result, truth] =
        ["imvia_pred_gt.csv", "imvia_annotation.txt"].map(|name| fixture(&format!("golden/protocol/{name}")));
    let report = report(&result, Some(&truth), &["--protocol", "imvia"]);
    assert_eq!(
        [&report["own_truth"]["rows"], &report["own_truth"]["differing"], &report["fall_events"]["tp"]],
        [52, 0, 1]
    );
}

#[test]
fn a_mismatch_exits_1_with_its_remedy_and_bad_usage_exits_2() {
    let folder = tempfile::tempdir().unwrap();
    let [predicted, truth, html] = ["predicted.txt", "truth.txt", "report.html"].map(|name| folder.path().join(name));
    fs::write(&truth, "walk\nfall\n").unwrap();
    fs::write(&predicted, "walk\nfall\n".repeat(4)).unwrap();
    let (status, out, errors) = score(&predicted, Some(&truth), &["--html", html.to_str().unwrap()]);
    assert_eq!((status, &*out, html.exists()), (1, "", false));
    assert!(errors.contains("2 frames in the truth and 8") && errors.contains("--trim"), "{errors}");
    assert_eq!(score(&predicted, Some(&truth), &["--protocol", "lenient"]).0, 2);

    let (status, out, notes) = score(&predicted, Some(&truth), &["--trim", "--html", html.to_str().unwrap()]);
    assert!(status == 0 && out.contains("100.0") && notes.contains("6 frames"), "{out}{notes}");
    assert!(fs::read_to_string(&html).unwrap().contains("--trim"));
}

#[test]
fn a_report_never_replaces_an_input() {
    let folder = tempfile::tempdir().unwrap();
    let labels = folder.path().join("labels.csv");
    fs::copy(fixture("labels/frames.csv"), &labels).unwrap();
    for input in [&*labels, folder.path()] {
        assert_eq!(score(input, Some(input), &["--csv", labels.to_str().unwrap()]).0, 1);
    }
    assert_eq!(fs::read(labels).unwrap(), fs::read(fixture("labels/frames.csv")).unwrap());
}
