//! Real files from other people's tools. The expected facts were counted by separate programs.

use fallscope_core::Layout::{self, *};
use fallscope_pipeline::open::{Hints, Input, Library, Setting, gather};
use fallscope_testkit::reference_data;

use super::only_error;

fn open(path: &str) -> Option<Library> {
    Some(Library::open(gather(&[reference_data(path)?]).0, Hints::default()))
}

#[test]
fn real_files_report_their_facts() {
    // Frames, joints, dims, layout, people.
    type Facts = (usize, usize, usize, Option<Layout>, usize);
    let files: [(&str, &str, Facts); 11] = [
        ("files/alphapose/le2i_office_video3.json", "alphapose", (467, 17, 2, Some(Coco17), 1)),
        ("files/bvh/test_freebvh.bvh", "bvh", (69, 55, 3, Some(Kinect25), 1)),
        ("files/deeplabcut/raw_clip1DLC.csv", "deeplabcut", (500, 6, 2, None, 1)),
        ("files/mediapipe/pose_landmarks.csv", "long-csv", (300, 33, 2, Some(Mediapipe33), 1)),
        ("files/mmaction-pickle/example_UCF101_skeleton.pkl", "pickle", (163, 17, 2, Some(Coco17), 2)),
        ("files/mmpose/multi-human.json", "mmpose", (30, 133, 2, Some(Coco133), 2)),
        ("files/numpy/test_h36m_body3d.npz", "npz", (4, 17, 3, Some(H36m17), 1)),
        ("files/openpose/body25_kick10", "openpose", (90, 25, 2, Some(Body25), 3)),
        ("files/openpose/coco18_000000000000_keypoints.json", "openpose", (1, 18, 2, Some(Coco18), 1)),
        ("files/ultralytics/image0.txt", "ultralytics-text", (1, 17, 2, Some(Coco17), 12)),
        ("corpus/activity-map-basis/native-tst-layout.csv", "tst", (10, 25, 3, Some(Kinect25), 1)),
    ];
    for (path, format, facts) in files {
        let Some(library) = open(path) else { return };
        let first = &library.recordings()[0];
        assert_eq!((&*library.files()[0].format, library.errors().next()), (format, None), "{path}");
        assert_eq!((first.frames, first.joints, first.dims, first.layout, first.tracks), facts, "{path}");
        assert_eq!(library.load(0).is_ok(), facts.3.is_some(), "{path}");
    }
}

#[test]
fn what_is_missing_in_real_files_stays_missing() {
    // Poses with any joint, and missing joints among them.
    for (path, poses, missing) in [
        ("files/alphapose/le2i_office_video3.json", 454, 0),
        ("files/mediapipe/pose_landmarks.csv", 299, 0),
        ("files/openpose/body25_kick10", 79, 531),
        ("files/openpose/coco18_000000000000_keypoints.json", 1, 4),
        ("files/ultralytics/image0.txt", 12, 65),
    ] {
        let Some(library) = open(path) else { return };
        let tracks = library.load(0).unwrap().poses.tracks;
        let seen: Vec<_> =
            tracks.iter().flat_map(|track| track.poses()).filter(|pose| pose.iter().any(|x| !x.is_nan())).collect();
        assert_eq!((seen.len(), seen.concat().iter().filter(|x| x.is_nan()).count() / 2), (poses, missing), "{path}");
    }
}

#[test]
fn an_index_without_keypoints_is_refused_for_that_reason() {
    let Some(library) = open("files/mmaction-pickle/sample.pkl") else { return };
    assert!(only_error(&library).contains("lists 100 recordings but holds no keypoints"));
}

#[test]
fn real_datasets_have_their_documented_sizes() {
    for (path, recordings, frames) in [("gmdcsa24-mediapipe", 23, 3103), ("tst", 72, 10_900), ("utkinect", 20, 16_831)]
    {
        let Some(library) = open(&format!("corpus/{path}")) else { return };
        let total: usize = library.recordings().iter().map(|recording| recording.frames).sum();
        assert_eq!((library.files()[0].recordings.len(), total, library.labels().len()), (recordings, frames, 1));
    }
}

#[test]
fn real_recordings_are_read_rightly_with_nothing_stated() {
    for (set, expected) in [("urfall-yolo", "TVC confidence coco17"), ("tst", "TVC depth kinect25 m y")] {
        let Some(folder) = reference_data(&format!("corpus/{set}/poses")) else { return };
        let inputs = std::fs::read_dir(folder).unwrap().map(|entry| Input::open(&entry.unwrap().path()).unwrap());
        for recording in Library::open(inputs.collect(), Hints::default()).recordings() {
            let judged = recording.assumptions.iter().filter(|a| !matches!(a.setting, Setting::Fps | Setting::Size));
            assert_eq!(judged.map(|a| &*a.value).collect::<Vec<_>>().join(" "), expected, "{}", recording.name);
        }
    }
}
