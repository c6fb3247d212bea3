//! Every format gives the same motion.

use fallscope_core::{ImageSize, Joint, Layout, Marks, Side, Space, vocabulary::Vocabulary};
use fallscope_formats::pickle;
use fallscope_pipeline::open::{Hints, Input, Library};
use fallscope_testkit::{assert_close, fixture};

use super::{FIXTURES, fixture_array, fixture_bytes, hints, limbs, open_bytes, open_fixture};

#[test]
fn every_format_gives_the_walkers_limbs_in_canonical_space() {
    for (name, format, layout, dims, tracks, fps) in FIXTURES {
        let library = open_fixture(name, "size 640x480");
        let ([file], [summary]) = (library.files(), library.recordings()) else {
            panic!("{name}: {:?}", library.files())
        };
        assert_eq!(
            (&*file.format, summary.layout, summary.dims, summary.tracks, summary.frames, summary.fps.map(f64::from)),
            (format, Some(layout), dims, tracks, 6, fps),
            "{name}"
        );
        let (expected, tolerance) = if dims == 2 { ("expected-2d.npy", 0.02) } else { ("expected-3d.npy", 1e-4) };
        assert_close(&limbs(&library.load(0).unwrap()), &fixture_array(expected), tolerance, name);
    }
}

#[test]
fn the_format_is_known_by_content_and_not_by_name() {
    for (name, format, ..) in FIXTURES.into_iter().filter(|(name, ..)| name.contains('.')) {
        assert_eq!(open_bytes("data.dat", fixture_bytes(name)).files()[0].format, format, "{name}");
    }
}

#[test]
fn tables_as_spreadsheets_save_them_read_like_the_clean_file() {
    for (name, ..) in FIXTURES.into_iter().filter(|(name, ..)| name.ends_with(".csv")) {
        let clean = String::from_utf8(fixture_bytes(name)).unwrap();
        let expected = limbs(&open_bytes(name, clean.as_str()).load(0).unwrap());
        let european = clean.replace(',', ";").replace('.', ",");
        for (change, text) in [
            ("semicolons and decimal commas", european.clone()),
            ("mark and CRLF", format!("\u{feff}{}", clean.replace('\n', "\r\n"))),
            ("title and blank rows", format!("Trial 3\n\n{}", european.replace('\n', "\n;;;\n"))),
            ("upper case", clean.to_uppercase()),
        ] {
            let library = open_bytes(name, text);
            assert_eq!(library.errors().next(), None, "{name} with {change}");
            assert_close(&limbs(&library.load(0).unwrap()), &expected, 0.0, &format!("{name} with {change}"));
        }
    }
}

#[test]
fn a_label_column_is_the_truth() {
    let library = open_fixture("named.csv", "");
    let truth = &library.labels()[0].annotations;
    let Marks::Dense(timeline) = &truth.recordings[0].marks else { panic!("labels are by frame") };
    let names: Vec<_> = timeline.labels().map(|class| class.map_or("", |class| truth.classes.name(class))).collect();
    assert_eq!(names, ["walk", "walk", "", "walk", "fall", "fall"]);
}

#[test]
fn ultralytics_lines_appended_over_a_video_are_frames() {
    let appended = [1, 2, 4, 5, 6].map(|frame| fixture_bytes(&format!("labels/walk_{frame}.txt")));
    let summary = open_bytes("all.txt", appended.concat()).recordings()[0].clone();
    assert_eq!((summary.frames, summary.tracks), (5, 2));
    let summary = open_bytes("one.txt", appended[0].clone()).recordings()[0].clone();
    assert_eq!((summary.frames, summary.tracks), (1, 2));
}

#[test]
fn bvh_rotations_apply_in_the_order_written_and_carry_the_children() {
    let joint = |name: &str, offset: &str, children: &str| {
        format!("JOINT {name}\n{{\nOFFSET {offset}\nCHANNELS 3 Zrotation Xrotation Yrotation\n{children}}}\n")
    };
    let hand = joint("LeftHand", "25 0 0", "End Site\n{\nOFFSET 5 0 0\n}\n");
    let limbs = [
        joint("LeftArm", "18 50 0", &joint("LeftForeArm", "30 0 0", &hand)),
        joint("RightArm", "-18 50 0", ""),
        joint("LeftUpLeg", "10 0 0", ""),
        joint("RightUpLeg", "-10 0 0", ""),
    ];
    let root = "HIERARCHY\nROOT Hips\n{\nOFFSET 0 0 0\nCHANNELS 3 Xposition Yposition Zposition\n";
    // The arm turns 90° about z, so that it points up, then about its own x; the forearm then turns 90° about z.
    let motion = format!("MOTION\nFrames: 1\nFrame Time: 0.0083333\n100 90 0 90 90 0 90 0 0{}\n", " 0".repeat(12));
    let file = Input::from_bytes("arm.bvh", format!("{root}{}}}\n{motion}", limbs.concat()));
    let recording = Library::open(vec![file], hints("units cm")).load(0).unwrap();
    let wrist = recording.poses.layout.unwrap().find(Joint::Wrist(Side::Left)).unwrap();
    assert_close(&recording.poses.tracks[0].coords[3 * wrist..][..3], &[1.18, 1.7, 0.25], 1e-5, "wrist");
    assert_eq!(recording.fps.map(f64::from), Some(120.0));
}

#[test]
fn a_safer_pickle_keeps_its_numbers_labels_and_splits() {
    let input = Input::open(&fixture("golden/protocol/dataset.pkl")).unwrap();
    let library = Library::open(vec![input.clone()], Hints::default());
    let pickle = pickle::read(&input).unwrap();
    for (index, record) in pickle.root().get("annotations").unwrap().items().unwrap().enumerate() {
        let stored = |key| record.get(key).unwrap().array().unwrap().to_f32().unwrap();
        let recording = library.load(index).unwrap();
        let (track, lifted) = (&recording.poses.tracks[0], recording.lifted.unwrap());
        let zeroed: Vec<_> = track.coords.iter().map(|&value| if value.is_nan() { 0.0 } else { value }).collect();
        assert_close(&zeroed, &stored("keypoint"), 0.0, "keypoint");
        assert!(!track.coords.chunks(2).any(|joint| joint == [0.0, 0.0]));
        assert_close(track.confidence.as_ref().unwrap(), &stored("keypoint_score"), 0.0, "scores");
        assert_close(&lifted.tracks[0].coords, &stored("keypoint_3d"), 0.0, "keypoint_3d");
        assert_eq!((lifted.layout, lifted.space), (Some(Layout::H36m17), Space::Camera));
        assert_eq!(
            (recording.fps.map(f64::from), recording.poses.space),
            (Some(25.0), Space::Pixels(Some(ImageSize::SAFER)))
        );

        let Marks::Dense(labels) = &library.labels()[0].annotations.recordings[index].marks else { panic!("dense") };
        let ids: Vec<_> = labels.labels().map(|class| class.map_or(0.0, |class| f32::from(class.0) + 1.0)).collect();
        assert_eq!(ids, stored("labels"));
    }
    assert_eq!(library.labels()[0].annotations.vocabulary, Some(Vocabulary::Safer));
    assert_eq!(library.splits().iter().map(|split| split.recordings.len()).collect::<Vec<_>>(), [1, 3, 2, 2]);
}

#[test]
fn the_wheelchair_subset_is_known_by_its_micro_labels_its_name_or_the_user() {
    let class_of_eleven = |file: &str, micro: Option<i64>, stated: &str| {
        let mut writer = pickle::Writer::new(Vec::new()).unwrap();
        let mut write = || {
            writer.begin_dict()?.str("frame_dir")?.str("a.mp4")?.str("labels")?.array(&[1], &[11i64])?;
            writer.str("keypoint")?.array(&[1, 1, 17, 2], &[0f32; 34])?;
            micro.map_or(Ok(()), |micro| writer.str("full_labels")?.array(&[1], &[micro]).map(drop))
        };
        write().unwrap();
        let library = Library::open(vec![Input::from_bytes(file, writer.finish().unwrap())], hints(stated));
        library.labels()[0].annotations.classes.names()[10].clone()
    };
    assert_eq!(class_of_eleven("set.pkl", Some(20), ""), "fall");
    assert_eq!(class_of_eleven("wheelchair.pkl", Some(32), "labels wheelchair"), "lie_down");
    assert_eq!(class_of_eleven("aic_wheelchair_dataset.pkl", None, ""), "fall");
    assert_eq!(class_of_eleven("non_wheelchair.pkl", None, ""), "lie_down");
    assert_eq!(class_of_eleven("set.pkl", None, ""), "lie_down");
    assert_eq!(class_of_eleven("set.pkl", None, "labels wheelchair"), "fall");
}

#[test]
fn the_less_common_forms_of_each_format_give_the_same_limbs() {
    let walker = fixture_array("tvc.npy");
    let names = Layout::Coco17.joints().iter().filter_map(|joint| joint.name()).collect::<Vec<_>>();
    // Each frame through `frame`, given its number and its joints through `joint`.
    let write = |joint: &dyn Fn(usize, &[f32]) -> String, frame: &dyn Fn(usize, String) -> String, between: &str| {
        let joints =
            |pose: &[f32]| pose.chunks(3).enumerate().map(|(index, xyc)| joint(index, xyc)).collect::<Vec<_>>();
        walker
            .chunks(51)
            .enumerate()
            .map(|(t, pose)| frame(t, joints(pose).join(",")))
            .collect::<Vec<_>>()
            .join(between)
    };
    let flat = |_, joint: &[f32]| format!("{},{},{}", joint[0], joint[1], joint[2]);
    let named = |index: usize, joint: &[f32]| format!(r#""{}":{{"x":"{}","y":{}}}"#, names[index], joint[0], joint[1]);
    let backwards = (0..17).rev().map(|joint| format!("kp{joint}_x,kp{joint}_y")).collect::<Vec<_>>().join(",");
    let reversed = |_, row: String| row.rsplit(',').collect::<Vec<_>>().join(",");
    for (form, text) in [
        (
            "AlphaPose's cmu",
            format!("{{{}}}", write(&flat, &|t, p| format!(r#""{t}.jpg":{{"bodies":[{{"joints":[{p}]}}]}}"#), ",")),
        ),
        (
            "AlphaPose's open",
            format!(
                "{{{}}}",
                write(&flat, &|t, p| format!(r#""{t}.png":{{"people":[{{"pose_keypoints_2d":[{p}]}}]}}"#), ",")
            ),
        ),
        (
            "Halpe's 136",
            format!(
                "[{}]",
                write(&flat, &|t, p| format!(r#"{{"image_id":"{t}.jpg","keypoints":[{p}{}]}}"#, ",0".repeat(357)), ",")
            ),
        ),
        (
            "BODY_25B",
            format!(
                "[{}]",
                write(
                    &flat,
                    &|_, p| format!(r#"{{"people":[{{"pose_keypoints_2d":[{p}{}]}}]}}"#, ",0".repeat(24)),
                    ","
                )
            ),
        ),
        ("named JSON Lines", write(&named, &|t, p| format!(r#"{{"frame":{t},"landmarks":{{{p}}}}}"#), "\n")),
        ("nested lists", format!("[{}]", write(&|_, joint| format!("{joint:?}"), &|_, p| format!("[{p}]"), ","))),
        (
            "numbered columns out of order",
            format!("{backwards}\n{}\n", write(&|_, j| format!("{},{}", j[1], j[0]), &reversed, "\n")),
        ),
    ] {
        let recording = open_bytes("a", text).load(0).unwrap_or_else(|error| panic!("{form}: {error}"));
        assert_close(&limbs(&recording), &fixture_array("expected-2d.npy"), 0.0, form);
    }
}
