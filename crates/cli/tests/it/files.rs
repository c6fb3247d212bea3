//! `fallscope inspect` and `fallscope convert`.

use std::{assert_matches, fs};

use fallscope_testkit::fixture;
use serde_json::{Value, json};

use crate::fallscope;

fn poses(name: &str) -> String {
    fixture(&format!("poses/{name}")).display().to_string()
}

fn facts(json: &str, file: usize) -> Value {
    let recording = &serde_json::from_str::<Value>(json).unwrap()["files"][file]["recordings"][0];
    ["name", "frames", "joints", "dims", "layout", "tracks", "segments"]
        .map(|key| recording[key].clone())
        .into_iter()
        .collect()
}

#[test]
fn a_bad_file_is_reported_beside_the_good_ones_and_the_status_is_1() {
    let (status, json, errors) = fallscope(&["inspect", "--json", &poses("named.csv"), "absent.npy"]);
    assert_eq!((status, facts(&json, 0)), (1, json!(["named", 6, 13, 2, "coco17", 1, 3])));
    assert!(errors.starts_with("error: absent.npy: "), "{errors}");
}

#[test]
fn an_assumption_names_its_flag_and_the_flag_removes_it() {
    let printed = |flags: &[&str]| fallscope(&[&["inspect", &poses("h36m-z-up-mm.npy")], flags].concat()).1;
    assert!(printed(&[]).contains("assumed --up z"));
    assert!(!printed(&["--up", "-y"]).contains("--up"));
}

#[test]
fn a_converted_folder_reads_back_and_is_never_overwritten() {
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path().join("set").display().to_string();
    let convert = || fallscope(&["convert", &poses("named.csv"), "--fps", "12", "--out", &folder]);
    assert_eq!(convert().0, 0);
    assert_eq!(facts(&fallscope(&["inspect", "--json", &folder]).1, 0), json!(["named", 6, 17, 2, "coco17", 1, 3]));
    let (clip, catalogue) = (format!("{folder}/poses/named.npy"), format!("{folder}/recordings.csv"));
    assert!(fallscope(&["inspect", &clip, &catalogue]).1.contains("12 fps"));
    assert!(fallscope(&["predict", &clip, "--backend", "cpu"]).2.contains(&format!("add {catalogue} to the paths")));
    assert_matches!(convert(), (1, _, errors) if errors.contains("not empty"));
    assert_eq!(fs::read_dir(scratch.path()).unwrap().count(), 1);
}

#[test]
fn convert_spares_its_input_and_asks_for_a_known_extension() {
    let scratch = tempfile::tempdir().unwrap();
    let file = scratch.path().join("a.csv").display().to_string();
    fs::copy(poses("named.csv"), &file).unwrap();
    assert_eq!(fallscope(&["convert", &file, "--out", &file]).0, 1);
    assert_eq!(fs::read(&file).unwrap(), fs::read(poses("named.csv")).unwrap());
    assert_eq!(fallscope(&["convert", &file, "--out", &format!("{file}.xlsx")]).0, 2);
}
