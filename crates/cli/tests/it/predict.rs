//! `fallscope predict`, `eval`, `models` and `export` on files.

use std::{fs, path::Path};

use fallscope_testkit::fixture;
use serde_json::Value;
use tempfile::TempDir;

use crate::fallscope;

fn golden(path: &str) -> String {
    fixture("golden").join(path).to_string_lossy().into()
}

fn within(folder: &TempDir, name: &str) -> String {
    folder.path().join(name).to_string_lossy().into()
}

/// Standard output of a run that succeeds.
#[track_caller]
fn output(arguments: &[&str]) -> String {
    let (status, out, errors) = fallscope(arguments);
    assert_eq!(status, 0, "{errors}");
    out
}

#[track_caller]
fn json(arguments: &[&str]) -> Value {
    serde_json::from_str(&output(&[arguments, &["--json"]].concat())).unwrap()
}

fn scores(report: &Value) -> [&Value; 6] {
    ["frames", "accuracy", "macro_f1", "segmental", "edit", "classes"].map(|key| &report[key])
}

#[test]
fn the_benchmarks_checkpoints_give_the_reference_result_rows() {
    let folder = TempDir::new().unwrap();
    let (dataset, ours) = (golden("protocol/dataset.pkl"), within(&folder, "result.pkl"));
    for (checkpoint, reference) in [("cnn1d.pt", "result_cnn1d.pkl"), ("stgcnpp_mini.pth", "result_stgcnpp_mini.pkl")] {
        let (model, reference) =
            (golden(&format!("checkpoints/{checkpoint}")), golden(&format!("protocol/{reference}")));
        output(&["predict", &dataset, "--model", &model, "--protocol", "safer", "--backend", "cpu", "--out", &ours]);
        let rows = |path: &str| {
            let file = fallscope_pipeline::open::Input::open(Path::new(path)).unwrap();
            let labels = fallscope_pipeline::open::Library::open(vec![file], Default::default()).labels()[0].clone();
            (labels.annotations, labels.truth)
        };
        assert_eq!(rows(&ours), rows(&reference), "{checkpoint}");
    }
}

#[test]
fn benchmark_rows_stand_at_their_windows_centres_with_one_row_of_probabilities_each() {
    let folder = TempDir::new().unwrap();
    let (poses, model, probs) =
        (golden("cnn1d/keypoint.npy"), golden("checkpoints/cnn1d.pt"), within(&folder, "p.npy"));
    let rows = output(&["predict", &poses, "--model", &model, "--protocol", "safer", "--probs", &probs]);
    let rows: Vec<Vec<&str>> = rows.lines().map(|row| row.split(',').collect()).collect();
    assert_eq!(rows[0], ["recording", "frame", "label", "confidence"]);
    // The reference's classes for these windows are 1, 1, 1 and then 12.
    assert_eq!((&rows[3][1..3], &rows[4][1..3], rows.len()), (&["26", "stand_activity"][..], &["27", "reach"][..], 18));
    assert!(String::from_utf8_lossy(&fs::read(probs).unwrap()).contains("(17, 15)"));
}

#[test]
fn eval_is_predict_then_score_and_shards_add_up_to_the_whole() {
    let folder = TempDir::new().unwrap();
    let dataset = golden("protocol/dataset.pkl");
    let parts = ["1/2", "2/2"].map(|shard| {
        let path = within(&folder, &format!("part{}.csv", &shard[..1]));
        output(&["predict", &dataset, "--backend", "cpu", "--shard", shard, "--out", &path]);
        assert!(fs::read_to_string(&path).unwrap().lines().count() > 1);
        path
    });
    let whole = json(&["eval", &dataset, "--backend", "cpu"]);
    assert_eq!(scores(&whole), scores(&json(&["score", "--pred", &parts[0], &parts[1], "--truth", &dataset])));
}

#[test]
fn a_hop_is_recorded_in_the_report_where_the_model_takes_one() {
    let report = json(&["eval", &golden("protocol/dataset.pkl"), "--model", "cnn1d", "--hop", "4"]);
    assert_eq!(report["description"], "CNN1D, hop 4");
    let report = json(&["eval", &golden("protocol/dataset.pkl"), "--model", "tcn", "--hop", "4"]);
    assert_eq!(report["description"], "TCN");
}

#[test]
fn a_fusion_checkpoint_finds_its_config_and_its_features() {
    let folder = TempDir::new().unwrap();
    fs::copy(golden("fusion_concat_tiny/features.npy"), within(&folder, "keypoint.mp4.npy")).unwrap();
    let (poses, model) = (golden("fusion_concat_tiny/keypoint.npy"), golden("checkpoints/rgb_run/best.pth"));
    let (status, rows, notes) =
        fallscope(&["predict", &poses, "--model", &model, "--protocol", "safer", "--features", &within(&folder, "")]);
    assert_eq!((status, rows.lines().count()), (0, 18), "{notes}");
    assert!(notes.contains("--labels wheelchair (from config.json)"), "{notes}");
}

#[test]
fn a_bad_file_fails_the_run_and_costs_no_other() {
    let folder = TempDir::new().unwrap();
    let bad = within(&folder, "cut.npy");
    fs::write(&bad, &fs::read(golden("cnn1d/keypoint.npy")).unwrap()[..500]).unwrap();
    let (status, rows, errors) = fallscope(&["predict", &bad, &golden("cnn1d/keypoint.npy")]);
    assert_eq!((status, rows.lines().count()), (1, 65));
    assert!(errors.contains("cut.npy"), "{errors}");
}

#[test]
fn a_run_that_fails_leaves_the_output_as_it_was_and_never_replaces_an_input() {
    let folder = TempDir::new().unwrap();
    let (poses, out) = (within(&folder, "walk.npy"), within(&folder, "labels.csv"));
    fs::copy(golden("cnn1d/keypoint.npy"), &poses).unwrap();
    fs::write(&out, "earlier").unwrap();
    let (status, _, errors) =
        fallscope(&["predict", &poses, "--model", &golden("checkpoints/rgb_run/best.pth"), "--out", &out]);
    assert!(status == 1 && errors.contains("--features"), "{errors}");
    let (status, _, errors) = fallscope(&["predict", &poses, "--probs", &poses]);
    assert!(status == 1 && errors.contains("this is an input"), "{errors}");
    assert_eq!(fs::read_to_string(out).unwrap(), "earlier");
}

#[test]
fn mistakes_name_their_remedy() {
    let (poses, lifter) = (golden("cnn1d/keypoint.npy"), golden("checkpoints/motionagformer_mini.pth.tr"));
    let cases = [
        (&["predict", &poses, "--model", "cnn2d"][..], 1, "neither a file nor a bundled model"),
        (&["predict", &poses, "--model", &lifter], 1, "give it as --lifter"),
        (&["predict", &poses, "--out", "result.pkl"], 1, "needs `--protocol safer`"),
        (&["eval", &poses], 1, "--truth names the file"),
        (&["predict", &poses, "--shard", "0/2"], 2, "counted from 1"),
        (&["predict", &poses, "--backend", "cuda"], 2, "auto, gpu or cpu"),
    ];
    for (arguments, expected, remedy) in cases {
        let (status, out, errors) = fallscope(arguments);
        assert!(status == expected && out.is_empty() && errors.contains(remedy), "{arguments:?}: {status} {errors}");
    }
}

#[test]
fn every_listed_model_labels_alike_on_both_backends_and_exports() {
    let folder = TempDir::new().unwrap();
    let (flat, onnx) = (golden("cnn1d/keypoint.npy"), within(&folder, "network.onnx"));
    let solid = fixture("../../www/samples/gmdcsa24-3d").display().to_string();
    let listed = json(&["models"]);
    let models = listed["models"].as_array().unwrap();
    assert!(models.iter().any(|model| model["name"] == "cnn1d"));
    for name in models.iter().map(|model| model["name"].as_str().unwrap()) {
        let (poses, frames) = if name.ends_with("-3d") { (&solid, 139) } else { (&flat, 64) };
        let [cpu, gpu] = ["cpu", "gpu"].map(|backend| {
            let rows = output(&["predict", poses, "--model", name, "--backend", backend, "--hop", "16"]);
            rows.lines().map(|row| row.rsplit_once(',').unwrap().0.to_owned()).collect::<Vec<_>>()
        });
        assert_eq!((cpu.len(), &cpu), (frames + 1, &gpu), "{name}");
        output(&["export", "--model", name, "--onnx", &onnx]);
        assert!(String::from_utf8_lossy(&fs::read(&onnx).unwrap()).contains("logits"));
    }
}
