//! What is settled from the poses, what is asked, and how the user changes it.

use fallscope_core::{JointMap, Layout, Track};
use fallscope_formats::{npy, pickle};
use fallscope_pipeline::open::{Library, Setting, Third};
use fallscope_testkit::assert_close;

use super::{fixture_array, hints, limbs, only_error, open_bytes, open_fixture};

/// The walker of `tvc.npy` with each joint's three numbers changed.
fn changed(change: impl Fn([f32; 3]) -> [f32; 3]) -> Library {
    let walker = fixture_array("tvc.npy");
    let joints = walker.as_chunks().0.iter().flat_map(|&joint| if joint == [0.0; 3] { joint } else { change(joint) });
    open_bytes("a.npy", npy::write(&[6, 17, 3], &joints.collect::<Vec<_>>()))
}

fn assumed(library: &Library, setting: Setting) -> Option<&str> {
    let assumptions = &library.recordings()[0].assumptions;
    assumptions.iter().find(|assumption| assumption.setting == setting).map(|assumption| assumption.value.as_str())
}

#[test]
fn every_usual_order_of_axes_is_found() {
    let walker = fixture_array("tvc.npy");
    for (axes, order) in [("CTV", [2, 0, 1]), ("TCV", [0, 2, 1]), ("VCT", [1, 2, 0]), ("VTC", [1, 0, 2])] {
        let (shape, strides) = (order.map(|axis| [6, 17, 3][axis]), order.map(|axis| [51, 3, 1][axis]));
        let index = |n: usize| {
            n / shape[2] / shape[1] * strides[0] + n / shape[2] % shape[1] * strides[1] + n % shape[2] * strides[2]
        };
        let values: Vec<f32> = (0..walker.len()).map(|n| walker[index(n)]).collect();
        let library = open_bytes("a.npy", npy::write(&shape, &values));
        assert_eq!(assumed(&library, Setting::Axes), Some(axes));
        assert_close(&limbs(&library.load(0).unwrap()), &fixture_array("expected-2d.npy"), 0.0, axes);
    }
}

#[test]
fn as_many_frames_as_a_layout_has_joints_do_not_confuse_the_axes() {
    for frames in [17, 18, 25, 33] {
        let values: Vec<f32> = fixture_array("tvc.npy").into_iter().cycle().take(frames * 51).collect();
        let library = open_bytes("a.npy", npy::write(&[frames, 17, 3], &values));
        assert_eq!((library.recordings()[0].frames, &library.recordings()[0].question), (frames, &None));
    }
}

#[test]
fn a_long_first_axis_is_recordings() {
    let clip: Vec<f32> = fixture_array("tvc.npy").repeat(2);
    let library = open_bytes("set.npy", npy::write(&[20, 12, 17, 3], &clip.repeat(20)));
    assert_eq!((library.recordings().len(), &*library.recordings()[19].name), (20, "set/19"));
    assert_eq!(library.load(19).unwrap().frames, 12);
}

#[test]
fn seventeen_joints_are_told_apart_by_their_bones() {
    let coords = fixture_array("tvc.npy").chunks(3).flat_map(|joint| [joint[0], joint[1]]).collect();
    let coco = Track { start: 0, joints: 17, dims: 2, coords, confidence: None };
    for layout in [Layout::H36m17, Layout::Body25, Layout::Kinect25, Layout::Coco18] {
        let track = JointMap::new(Layout::Coco17, layout.joints()).apply(&coco);
        let library = open_bytes("a.npy", npy::write(&[6, track.joints, 2], &track.coords));
        assert_eq!(library.recordings()[0].layout, Some(layout));
    }
}

#[test]
fn joints_that_are_no_body_are_listed_and_asked_about() {
    let scattered: Vec<f32> = (0..6 * 34).map(|n| (n * n * 7919 % 401) as f32).collect();
    let mut library = open_bytes("a.npy", npy::write(&[6, 17, 2], &scattered));
    let summary = &library.recordings()[0];
    assert_eq!((summary.frames, summary.joints, summary.layout, library.errors().count()), (6, 17, None, 0));
    let answers = &summary.question.as_ref().unwrap().answers;
    assert_eq!(
        answers.iter().map(|answer| answer.preview.as_ref().unwrap().coords.len()).collect::<Vec<_>>(),
        [34, 34]
    );
    let refusal = library.load(0).unwrap_err().to_string();
    assert!(
        refusal.contains("a.npy") && refusal.contains("human body") && refusal.contains("--layout h36m17"),
        "{refusal}"
    );

    library.set_hints(hints("layout h36m17"));
    assert_eq!(library.load(0).unwrap().poses.layout, Some(Layout::H36m17));
    library.set_hints(hints("layout body25"));
    assert!(only_error(&library).contains("17 joints, and body25 has 25"));
}

#[test]
fn the_third_number_is_confidence_or_depth_as_the_data_shows() {
    let third = |library: Library| library.recordings()[0].third.unwrap();
    assert_eq!(third(changed(|[x, y, _]| [x, y, 2.7])), Third::Confidence);
    assert_eq!(third(changed(|[x, y, c]| [x / 640.0, y / 480.0, c])), Third::Confidence);
    assert_eq!(third(changed(|[x, y, _]| [x / 200.0, y / 200.0, 3.0 + x / 900.0])), Third::Depth);
    assert_eq!(third(changed(|[x, y, _]| [x * 5.0, y * 5.0, 3000.0 + x * 5.0])), Third::Depth);
    assert_eq!(third(changed(|[x, y, _]| [x / 200.0, 0.0, 2.2 - y / 200.0])), Third::Depth);
}

#[test]
fn fractions_of_the_image_become_pixels() {
    let fractions: [fn([f32; 3]) -> [f32; 3]; 2] =
        [|[x, y, c]| [x / 640.0, y / 480.0, c], |[x, y, c]| [x / 320.0 - 1.0, y / 320.0 - 0.75, c]];
    for (change, units) in fractions.into_iter().zip(["normalised", "centred"]) {
        let mut library = changed(change);
        assert_eq!(
            (assumed(&library, Setting::Units), assumed(&library, Setting::Size)),
            (Some(units), Some("1920x1080"))
        );
        library.set_hints(hints("size 640x480"));
        assert_close(&limbs(&library.load(0).unwrap()), &fixture_array("expected-2d.npy"), 1e-3, units);
    }
}

#[test]
fn an_assumed_rate_is_shown_until_it_is_stated() {
    let mut library = open_fixture("tvc.npy", "");
    assert_eq!((assumed(&library, Setting::Fps), library.load(0).unwrap().fps), (Some("30"), None));
    library.set_hints(hints("fps 30000/1001"));
    assert_eq!((assumed(&library, Setting::Fps), library.load(0).unwrap().rate().to_string()), (None, "29.97".into()));
}

#[test]
fn a_joint_at_the_origin_is_missing_whatever_its_confidence() {
    let library = changed(|[x, y, c]| if y > 400.0 { [0.0, 0.0, 0.4] } else { [x, y, c] });
    let track = library.load(0).unwrap().poses.tracks.remove(0);
    assert!(track.coords[30..34].iter().all(|value| value.is_nan()) && track.coords[29].is_finite());
    assert_eq!(track.confidence.unwrap()[16], 0.4);
}

#[test]
fn hip_centred_poses_keep_their_root_and_get_a_warning() {
    let poses = fixture_array("h36m-z-up-mm.npy");
    let centred = poses.chunks(51).flat_map(|pose| (0..51).map(|n| pose[n] - pose[n % 3]));
    let library = open_bytes("a.npy", npy::write(&[6, 17, 3], &centred.collect::<Vec<_>>()));
    assert!(library.files()[0].warnings[0].0.contains("centred on the hips"));
    assert_eq!(library.load(0).unwrap().poses.tracks[0].coords[..3], [0.0; 3]);
}

#[test]
fn a_size_that_fits_only_when_swapped_gets_a_warning() {
    let mut writer = pickle::Writer::new(Vec::new()).unwrap();
    let record = writer.begin_dict().and_then(|dict| dict.str("img_shape")?.shape(&[300, 480])?.str("keypoint"));
    record.unwrap().array(&[1, 6, 17, 3], &fixture_array("tvc.npy")).unwrap();
    let library = open_bytes("a.pkl", writer.finish().unwrap());
    assert!(library.files()[0].warnings[0].0.contains("fits an image of 300x480, not the stated 480x300"));
}

#[test]
fn another_person_or_everyone_can_be_chosen() {
    let is_bystander = |library: &Library, index| limbs(&library.load(index).unwrap())[0] > 450.0;
    assert!(is_bystander(&open_fixture("openpose", "person 2"), 0));
    let all = open_fixture("openpose", "person all");
    assert_eq!(
        all.recordings().iter().map(|recording| &recording.name).collect::<Vec<_>>(),
        ["openpose", "openpose#2"]
    );
    assert_eq!([is_bystander(&all, 0), is_bystander(&all, 1)], [false, true]);
    assert!(only_error(&open_fixture("openpose", "person 3")).contains("no person 3, only 2"));
}
