//! What `convert` writes reads back as what it read.

use fallscope_core::{Layout, Marks};
use fallscope_formats::pickle;
use fallscope_pipeline::{
    convert::{Conversion, Format},
    evaluate::Settings,
    open::{Hints, Input, Library},
};
use fallscope_testkit::{assert_close, fixture};

use super::{FIXTURES, fixture_bytes, limbs, open_bytes, open_fixture, open_folder};

fn written(library: &Library, format: Format, joints: Option<Layout>) -> std::io::Result<Vec<u8>> {
    let mut file = Vec::new();
    Conversion::new(library, joints, &Settings::default()).unwrap().write(format, &mut file).map(|()| file)
}

/// The library again by way of each format.
fn round_trips(library: &Library) -> Vec<Library> {
    let mut folder = Vec::new();
    let put = |name: &str, bytes: &[u8]| {
        folder.push((format!("set/{name}"), bytes.to_vec()));
        Ok(())
    };
    Conversion::new(library, None, &Settings::default()).unwrap().write_dataset(put).unwrap();
    let files = [Format::Pickle, Format::Npz, Format::Csv].map(|format| written(library, format, None).unwrap());
    files.into_iter().map(|file| open_bytes("out", file)).chain([open_folder(folder)]).collect()
}

fn label_names(library: &Library, recording: usize) -> Vec<&str> {
    let truth = &library.labels()[0].annotations;
    let mut names = vec![""; library.recordings()[recording].frames];
    let spans: Vec<_> = match &truth.recordings[recording].marks {
        Marks::Dense(timeline) => timeline.segments().iter().map(|run| (run.span.range(), run.class)).collect(),
        Marks::Frames(marks) => marks.iter().map(|mark| (mark.start..mark.end, mark.class)).collect(),
        marks => panic!("{marks:?}"),
    };
    spans.into_iter().for_each(|(frames, class)| names[frames].fill(truth.classes.name(class)));
    names
}

#[test]
fn every_input_survives_every_output() {
    for (name, ..) in FIXTURES {
        let library = open_fixture(name, "size 640x480, fps 12.5");
        let before = library.load(0).unwrap();
        for again in round_trips(&library) {
            let what = format!("{name} as {}", again.files()[0].format);
            assert_eq!(again.errors().next(), None, "{what}");
            let after = again.load(0).unwrap();
            let facts =
                |r: &fallscope_core::Recording| (r.name.clone(), r.frames, r.fps, r.poses.space, r.poses.tracks.len());
            assert_eq!((facts(&after), after.poses.layout), (facts(&before), before.poses.layout), "{what}");
            assert_close(&limbs(&after), &limbs(&before), 0.0, &what);
        }
    }
}

#[test]
fn labels_survive_and_keep_safers_ids() {
    let input = Input::open(&fixture("golden/protocol/dataset.pkl")).unwrap();
    let library = Library::open(vec![input.clone()], Hints::default());
    for again in round_trips(&library) {
        (0..4).for_each(|recording| assert_eq!(label_names(&again, recording), label_names(&library, recording)));
    }
    let [before, after] =
        [input, Input::from_bytes("out", written(&library, Format::Pickle, None).unwrap())].map(|file| {
            let pickle = pickle::read(&file).unwrap();
            let first = pickle.root().get("annotations").unwrap().at(0).unwrap();
            let splits = pickle.root().get("split").unwrap().entries().unwrap().len();
            (
                splits,
                ["labels", "keypoint", "keypoint_3d"]
                    .map(|key| first.get(key).unwrap().array().unwrap().to_f32().unwrap()),
            )
        });
    assert_eq!(before.0, after.0);
    assert_close(&after.1.concat(), &before.1.concat(), 0.0, "arrays");
}

#[test]
fn a_label_file_in_seconds_is_written_with_the_poses() {
    let labels = Input::from_bytes("notes.txt", "0\t0.1\twalk\n0.1\t0.2\ttumble\n");
    let library = Library::open(vec![Input::from_bytes("a", fixture_bytes("ntu.skeleton")), labels], Hints::default());
    assert_eq!(label_names(&round_trips(&library)[0], 0), ["walk", "walk", "walk", "tumble", "tumble", "tumble"]);
}

#[test]
fn a_table_needs_one_layout_and_can_be_given_one() {
    let library = open_folder(["tvc.npy", "mediapipe.json"].map(|name| (name, fixture_bytes(name))));
    assert!(written(&library, Format::Csv, None).unwrap_err().to_string().contains("--joints"));
    let table = open_bytes("out", written(&library, Format::Csv, Some(Layout::Coco17)).unwrap());
    assert_eq!(table.recordings().iter().map(|recording| recording.joints).collect::<Vec<_>>(), [17, 17]);
}

#[test]
fn names_cannot_leave_the_folder_or_run_in_a_spreadsheet() {
    let table = String::from_utf8(fixture_bytes("named.csv")).unwrap();
    let rows = table.lines().zip(["recording", "../../up", "../../up", "=1+1", "=1+1", "=1+1"]);
    let library = open_bytes("a.csv", rows.map(|(row, name)| format!("{name},{row}\n")).collect::<String>());
    let [.., table, folder] = &round_trips(&library)[..] else { unreachable!() };
    assert_eq!([table.find("../../up"), table.find("=1+1")], [Some(0), Some(1)]);
    assert_eq!([folder.find("_._.._up"), folder.find("_1+1")], [Some(0), Some(1)]);
    assert!(String::from_utf8(written(&library, Format::Csv, None).unwrap()).unwrap().contains("\n'=1+1,"));
}
