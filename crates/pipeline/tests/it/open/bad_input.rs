//! Files that are empty, cut, mislabelled, damaged or past the limits.

use fallscope_formats::npy;
use proptest::{
    collection::vec,
    prelude::*,
    sample::{Index, select},
    test_runner::RngSeed,
};

use super::{FIXTURES, fixture_bytes, only_error, open_bytes, open_folder};

fn files() -> Vec<&'static str> {
    FIXTURES.into_iter().map(|(name, ..)| name).filter(|name| name.contains('.')).collect()
}

fn replaced(name: &str, old: &str, new: &str) -> Vec<u8> {
    String::from_utf8(fixture_bytes(name)).unwrap().replacen(old, new, 1).into()
}

#[test]
fn each_fault_is_named_with_its_file_and_place() {
    let header = |shape: &str| {
        let dict = format!("{{'descr': '<f4', 'fortran_order': False, 'shape': {shape}}}");
        [b"\x93NUMPY\x01\x00", &[dict.len() as u8, 0][..], dict.as_bytes()].concat()
    };
    let crowd =
        String::from_utf8(fixture_bytes("alphapose.json")).unwrap().replace("][", ",").repeat(33).replace("][", ",");
    let nested = [b"\x80\x04".as_slice(), &b"](".repeat(200)].concat();
    for (name, bytes, message) in [
        ("a.json", vec![], "a.json: the file is empty"),
        ("a.json", b"[]".to_vec(), "a.json: the file holds no people"),
        ("a.npy", b"<html>Not found</html>".to_vec(), "a.npy: the content is not that of any"),
        ("a.pkl", b"version 1\noid sha256:00\nsize 12\n".to_vec(), "a.pkl: the content is not that of any"),
        ("a.npy", header("(4000000000, 17, 3)"), "shape (4000000000, 17, 3) and type float32 does not fit in 0 bytes"),
        ("a.npy", header("(4000000000, 0, 9, 17, 3)"), "a.npy: the array is empty"),
        ("a.npy", header("(0, 17, 3)"), "a.npy: the array is empty"),
        ("a.npy", npy::write(&[7, 9, 11], &[0f32; 693]), "shape (7, 9, 11) is not poses in any usual order of axes"),
        ("a.pkl", nested, "a.pkl: byte 259: values are nested deeper than the limit of 128"),
        (
            "a.pkl",
            b"\x80\x04\x8e\xff\xff\xff\xff\xff\xff\xff\x0f".to_vec(),
            "a.pkl: byte 11: the file is empty or cut short",
        ),
        ("a.pkl", b"\x80\x02cos\ngetcwd\n)R.".to_vec(), "the pickle holds neither poses nor predictions"),
        ("a.json", crowd.into(), "a.json: frame 0: there are 66 people, which is over the limit of 64"),
        (
            "a.json",
            replaced("mmpose.json", ":5,", ":10000000,"),
            "entry 6: a frame is numbered 10000000, which is over",
        ),
        (
            "a.json",
            replaced(
                "alphapose.json",
                "[0.0]},{\"image_id\":\"1.jpg\",\"keypoints\":[",
                "0},{\"image_id\":\"1.jpg\",\"keypoints\":[1,2,3,",
            ),
            "entry 3: a person has 18 joints",
        ),
        ("a.csv", replaced("named.csv", "0.9", "high"), "a.csv: line 2: column `left_ankle_score` holds `high`"),
        ("a.csv", replaced("mediapipe-wide.csv", "\n0.04,", "\n,"), "a.csv: line 3: column `time` is empty"),
        (
            "a.json",
            replaced("alphapose.json", "0.9", "\"high\""),
            "a.json: entry 1: one of a joint's numbers is something else",
        ),
        ("a.csv", b"frame,landmark,x,y\n".to_vec(), "a.csv: the table has a header and no rows"),
        ("a.skeleton", replaced("ntu.skeleton", "6\n", "60\n"), "the file is empty or cut short"),
        ("a.zip", b"PK\x03\x04 and no more".to_vec(), "a.zip: the zip archive is cut short or damaged"),
    ] {
        let error = only_error(&open_bytes(name, bytes));
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn a_spoilt_first_row_of_a_table_without_a_header_is_no_title() {
    for (name, start, spoilt) in
        [("numbers.csv", "150,116,", "150,#DIV/0!,"), ("tst.csv", "0,0,0,9999,", "0,0,0,#DIV/0!,")]
    {
        let text = String::from_utf8(fixture_bytes(name)).unwrap().replacen(start, spoilt, 1);
        let error = only_error(&open_bytes(name, text));
        assert!(error.contains("line 1: column") && error.contains("holds `#DIV/0!`"), "{error}");
    }
}

#[test]
fn a_first_row_of_missing_coordinates_is_no_title() {
    let text = String::from_utf8(fixture_bytes("tst.csv")).unwrap().replacen("0,0,0,9999,9999", "NaN,NaN,NaN,0,0", 1);
    let clean = open_bytes("tst.csv", fixture_bytes("tst.csv")).recordings()[0].frames;
    assert_eq!(open_bytes("tst.csv", text).recordings()[0].frames, clean);
}

#[test]
fn frame_numbers_that_are_times_are_refused_before_memory_is_spent() {
    let library = open_bytes("a.json", replaced("mmpose.json", ":5,", ":9999999,"));
    let alone = open_bytes("a.csv", replaced("named.csv", "\n5,", "\n9999999,"));
    assert_eq!(library.recordings()[0].frames, 10_000_000);
    assert!(alone.load(0).unwrap_err().cause.contains("5 poses are spread over 10000000 frames"));
}

#[test]
fn a_file_cut_in_the_middle_is_refused() {
    for name in files() {
        let bytes = fixture_bytes(name);
        // Just after a delimiter in the second half: a cut at the end of a table's row cannot be noticed.
        let cut = (bytes.len() * 2 / 3..).find(|&at| !name.ends_with(".csv") || bytes[at - 3] == b'\n').unwrap();
        let cut = cut
            + if name.ends_with(".csv") { bytes[cut..].iter().position(|&byte| byte == b',').unwrap() + 1 } else { 0 };
        let error = only_error(&open_bytes(name, &bytes[..cut]));
        assert!(error.starts_with(name), "{error}");
    }
}

#[test]
fn a_bad_file_in_a_batch_loses_nothing_else() {
    let (good, cut) = (fixture_bytes("tvc.npy"), fixture_bytes("mmpose.json")[..900].to_vec());
    let library =
        open_folder([("in/a.npy", good.clone()), ("in/b.json", cut), ("in/c.npy", good), ("in/d.png", vec![0x89, 0])]);
    assert!(only_error(&library).starts_with("in/b.json: line 1: the file is cut short"));
    assert_eq!([library.find("a"), library.find("c")], [Some(0), Some(1)]);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 400, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_damaged_file_is_refused_or_gives_sound_recordings(
        name in select(files()),
        edits in vec((any::<Index>(), select(b"0019-.,\n []{}\"\x00\xff(Ke".to_vec()), 0..3usize), 1..5),
    ) {
        let mut bytes = fixture_bytes(name);
        for (place, byte, removed) in edits {
            let at = place.index(bytes.len() - removed);
            bytes.splice(at..at + removed, [byte]);
        }
        let library = open_bytes(name, bytes);
        prop_assert!(library.errors().all(|error| error.path.as_ref().is_some_and(|path| path.starts_with(name))));
        for recording in (0..library.recordings().len()).filter_map(|index| library.load(index).ok()) {
            for track in &recording.poses.tracks {
                prop_assert_eq!(track.joints, recording.poses.layout.unwrap().joints().len());
                prop_assert!(track.span().end <= recording.frames && track.dims == recording.poses.space.dims());
                let is_whole = |joint: &[f32]| joint.iter().all(|x| x.is_finite()) || joint.iter().all(|x| x.is_nan());
                prop_assert!(track.coords.chunks(track.dims).all(is_whole));
            }
        }
    }
}
