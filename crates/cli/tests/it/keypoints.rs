//! `fallscope keypoints`, and `fallscope score` on the same files.

use std::fs;

use fallscope_testkit::fixture;
use serde_json::Value;

use super::fallscope;

#[test]
fn both_commands_give_pycocotools_ap_and_keep_a_files_name_as_text() {
    let folder = tempfile::tempdir().unwrap();
    let (truth, results, csv) =
        (fixture("keypoints/truth.json"), folder.path().join("=a.json"), folder.path().join("r.csv"));
    fs::copy(fixture("keypoints/results.json"), &results).unwrap();
    let [truth, results, csv] = [&truth, &results, &csv].map(|path| path.to_str().unwrap());
    let run = |command, csv| fallscope(&[command, "--truth", truth, "--pred", results, "--json", "--csv", csv]);

    let (status, json, notes) = run("keypoints", csv);
    let report: Value = serde_json::from_str(&json).expect(&notes);
    let expected: Value = serde_json::from_slice(&fs::read(fixture("keypoints/expected.json")).unwrap()).unwrap();
    assert!((report["ap"].as_f64().unwrap() - expected["oks"][0].as_f64().unwrap()).abs() < 1e-12);
    assert!(fs::read_to_string(csv).unwrap().contains(",'=a,AP (OKS),0.40"));
    assert_eq!((status, run("score", csv).1), (0, json));
    assert!(run("keypoints", results).2.contains("this is an input"));
}
