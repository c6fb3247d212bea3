//! `fallscope map`, and labels from what it writes.

use std::{fs, io::Cursor};

use fallscope_testkit::fixture;
use tempfile::TempDir;

use crate::fallscope;

fn sample(path: &str) -> String {
    fixture("../../www/samples").join(path).to_string_lossy().into()
}

#[test]
fn a_map_is_written_as_picture_and_numbers_and_labelled_and_scored_alone() {
    let (folder, data) = (TempDir::new().unwrap(), sample("gmdcsa24-3d"));
    let (status, written, errors) = fallscope(&["map", &data, "--out", &folder.path().to_string_lossy()]);
    assert_eq!(status, 0, "{errors}");
    let [numbers, picture] = written.lines().collect::<Vec<_>>()[..] else { panic!("{written}") };
    assert!(numbers.ends_with("subject4-fall-01.map.npy") && errors.contains("activity-map-3d ran"), "{errors}");

    let mut reader = png::Decoder::new(Cursor::new(fs::read(picture).unwrap())).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    assert_eq!(reader.next_frame(&mut pixels).unwrap().height, 256);
    assert_eq!((pixels.iter().min(), pixels.iter().max()), (Some(&0), Some(&255)));

    let from_poses = fallscope(&["predict", &data, "--model", "activity-map-3d"]);
    let from_map = fallscope(&["predict", numbers]);
    assert_eq!((from_map.0, &from_map.1), (0, &from_poses.1), "{}", from_map.2);
    let accuracy = |arguments: &[&str]| {
        let (_, report, errors) = fallscope(&[&["eval", "--json"], arguments].concat());
        serde_json::from_str::<serde_json::Value>(&report).expect(&errors)["accuracy"].as_f64().unwrap()
    };
    let truth = sample("gmdcsa24-3d/labels.csv");
    assert_eq!(accuracy(&[numbers, "--truth", &truth]), accuracy(&[&data, "--model", "activity-map-3d"]));
    assert!(fallscope(&["inspect", numbers]).1.contains(": activity-map, 1 recording"));
}

#[test]
fn a_model_that_makes_no_map_is_refused_before_anything_is_written() {
    let folder = TempDir::new().unwrap();
    let out = folder.path().join("maps");
    let (status, _, errors) =
        fallscope(&["map", &sample("gmdcsa24-3d"), "--model", "tcn", "--out", &out.to_string_lossy()]);
    assert!(status == 1 && errors.contains("makes no activity map") && !out.exists(), "{errors}");
}
