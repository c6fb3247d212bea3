//! Opening pose files. `tests/fixtures/poses/make.py` describes the motion that the fixtures share.

mod bad_input;
mod conventions;
mod convert;
mod folders;
mod formats;
mod reference;

use fallscope_core::{JointMap, Layout, Recording};
use fallscope_formats::npy;
use fallscope_pipeline::open::{Hints, Input, Library, Setting, gather};
use fallscope_testkit::fixture;

/// Hints written as `fps 25, size 640x480`.
fn hints(text: &str) -> Hints {
    let mut hints = Hints::default();
    for (setting, value) in text.split(", ").filter_map(|hint| hint.split_once(' ')) {
        hints.set(setting.parse::<Setting>().unwrap(), value).unwrap();
    }
    hints
}

fn open_fixture(name: &str, stated: &str) -> Library {
    let (inputs, failures) = gather(&[fixture(&format!("poses/{name}"))]);
    assert_eq!(failures, []);
    Library::open(inputs, hints(stated))
}

fn open_bytes(name: &str, bytes: impl Into<Vec<u8>>) -> Library {
    Library::open(vec![Input::from_bytes(name, bytes)], Hints::default())
}

/// Opens files as if they had come in a folder.
fn open_folder<N: Into<String>>(files: impl IntoIterator<Item = (N, Vec<u8>)>) -> Library {
    Library::open(files.into_iter().map(|(name, bytes)| Input::from_bytes(name, bytes).found()).collect(), hints(""))
}

fn fixture_bytes(name: &str) -> Vec<u8> {
    std::fs::read(fixture(&format!("poses/{name}"))).unwrap()
}

fn fixture_array(name: &str) -> Vec<f32> {
    npy::read(&Input::from_bytes(name, fixture_bytes(name))).unwrap().to_f32().unwrap()
}

/// The first person's limbs in every frame, shaped as the `expected` arrays.
fn limbs(recording: &Recording) -> Vec<f32> {
    let map = JointMap::new(recording.poses.layout.unwrap(), &Layout::Coco17.joints()[5..]);
    let track = map.apply(&recording.poses.tracks[0]);
    let nobody = vec![f32::NAN; 12 * track.dims];
    (0..recording.frames).flat_map(|frame| track.pose(frame).unwrap_or(&nobody).to_vec()).collect()
}

#[track_caller]
fn only_error(library: &Library) -> String {
    let errors: Vec<_> = library.errors().map(ToString::to_string).collect();
    assert_eq!(errors.len(), 1, "{errors:?}");
    errors[0].clone()
}

/// A fixture's name, format, layout, dims, people and stated rate.
type Fixture = (&'static str, &'static str, Layout, usize, usize, Option<f64>);

const FIXTURES: [Fixture; 23] = [
    ("alphapose.json", "alphapose", Layout::Coco17, 2, 2, None),
    ("azure.csv", "long-csv", Layout::Azure32, 3, 1, Some(30.0)),
    ("azure.json", "azure-kinect", Layout::Azure32, 3, 1, Some(30.0)),
    ("ctvm.npy", "npy", Layout::Kinect25, 3, 1, None),
    ("deeplabcut.csv", "deeplabcut", Layout::Coco17, 2, 2, None),
    ("flat.npy", "npy", Layout::Coco17, 2, 1, None),
    ("h36m-z-up-mm.npy", "npy", Layout::H36m17, 3, 1, None),
    ("labels", "ultralytics-text", Layout::Coco17, 2, 2, None),
    ("mediapipe-long.csv", "long-csv", Layout::Mediapipe33, 2, 1, None),
    ("mediapipe-wide.csv", "wide-csv", Layout::Mediapipe33, 2, 1, Some(25.0)),
    ("mediapipe.json", "mediapipe", Layout::Mediapipe33, 2, 1, Some(25.0)),
    ("mmaction.pkl", "pickle", Layout::Coco17, 2, 2, None),
    ("mmpose-demo.json", "mmpose", Layout::Coco17, 2, 2, None),
    ("mmpose.json", "mmpose", Layout::Coco17, 2, 2, None),
    ("named.csv", "wide-csv", Layout::Coco17, 2, 1, None),
    ("ntu.skeleton", "ntu-skeleton", Layout::Kinect25, 3, 1, Some(30.0)),
    ("numbers.csv", "numbers-csv", Layout::Coco17, 2, 1, None),
    ("openpose", "openpose", Layout::Body25, 2, 2, None),
    ("pyskl-compact.pkl", "pickle", Layout::Coco17, 2, 1, None),
    ("scored.npz", "npz", Layout::Coco17, 2, 1, None),
    ("tst.csv", "tst", Layout::Kinect25, 3, 1, Some(30.0)),
    ("tvc.npy", "npy", Layout::Coco17, 2, 1, None),
    ("ultralytics.json", "ultralytics", Layout::Coco17, 2, 2, None),
];
