//! Dataset folders, archives, and opening in steps.

use std::{
    io,
    ops::ControlFlow,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};

use fallscope_core::{ImageSize, Space};
use fallscope_formats::{archive::ZipWriter, pickle};
use fallscope_pipeline::open::{Hints, Input, Library, Progress, Source};

use super::{fixture_array, fixture_bytes, only_error, open_bytes, open_folder};

fn dataset() -> Vec<(&'static str, Vec<u8>)> {
    vec![
        ("set/README.md", b"fall\nwalk\n".to_vec()),
        ("set/falls.csv", b"recording,first_frame,last_frame,label\na,4,5,fall\n".to_vec()),
        ("set/labels.csv", b"recording,first_frame,last_frame,label\na,0,3,walk\na,4,5,fall\nb,0,8,walk\n".to_vec()),
        ("set/poses/a.npy", fixture_bytes("tvc.npy")),
        ("set/poses/b.json", fixture_bytes("alphapose.json")),
        (
            "set/recordings.csv",
            b"recording,subject,fps,layout,frames,width,height\na,s1,12.5,coco17,6,640,480\nb,,25,coco17,9,,\n"
                .to_vec(),
        ),
    ]
}

#[test]
fn a_dataset_folder_is_one_file_with_its_facts_and_its_truth_zipped_or_not() {
    let mut zip = ZipWriter::new(Vec::new());
    dataset().iter().for_each(|(name, bytes)| zip.add(name, bytes).unwrap());
    zip.add("__MACOSX/set/._labels.csv", b"\0\x05").unwrap();
    for library in [open_folder(dataset()), open_bytes("set.zip", zip.finish().unwrap())] {
        let ([file], [truth]) = (library.files(), library.labels()) else { panic!("{:?}", library.files()) };
        let facts: Vec<_> =
            file.recordings.iter().map(|r| (&*r.name, r.frames, r.segments, r.fps.unwrap().get())).collect();
        assert_eq!((&*file.format, facts), ("dataset", vec![("a", 6, 2, 12.5), ("b", 9, 1, 25.0)]));
        assert_eq!((truth.embedded, truth.annotations.recordings[0].subject.as_deref()), (true, Some("s1")));
        let space = library.load(0).unwrap().poses.space;
        assert_eq!(space, Space::Pixels(Some(ImageSize { width: 640, height: 480 })));
    }
}

#[test]
fn one_bad_or_absent_file_of_a_dataset_costs_only_its_recording() {
    let mut files = dataset();
    files[3].1.truncate(200);
    let library = open_folder(files.clone());
    assert!(only_error(&library).starts_with("set/poses/a.npy: the file is cut short"));
    assert_eq!(library.load(library.find("b").unwrap()).unwrap().frames, 9);
    files.remove(3);
    assert!(only_error(&open_folder(files)).contains("lists `a`"));
}

#[test]
fn loose_files_still_learn_from_a_recordings_table() {
    let loose = dataset().into_iter().filter(|(name, _)| name.ends_with("a.npy") || name.ends_with("recordings.csv"));
    let inputs = loose.map(|(name, bytes)| Input::from_bytes(name.rsplit('/').next().unwrap(), bytes));
    let library = Library::open(inputs.collect(), Hints::default());
    assert_eq!((library.errors().count(), library.recordings()[0].fps.map(f64::from)), (0, Some(12.5)));
}

#[test]
fn recordings_of_one_name_are_told_apart_by_their_folders() {
    let library = open_folder(["runs/day1/out.npy", "runs/day2/out.npy"].map(|name| (name, fixture_bytes("tvc.npy"))));
    assert_eq!([library.find("day1/out"), library.find("day2/out")], [Some(0), Some(1)]);
}

#[test]
fn frames_of_several_videos_in_one_folder_are_several_recordings() {
    let frame = fixture_bytes("openpose/walk_000000000000_keypoints.json");
    let names = ["a_0003", "a_0004", "b_0000", "b_0001"].map(|name| format!("out/{name}_keypoints.json"));
    let library = open_folder(names.map(|name| (name, frame.clone())));
    assert_eq!(library.recordings().iter().map(|r| (&*r.name, r.frames)).collect::<Vec<_>>(), [("a", 5), ("b", 2)]);
}

#[test]
fn many_files_keep_their_order_and_their_own_errors_whichever_core_reads_them() {
    let bytes = |index: usize| if index % 7 == 3 { Vec::new() } else { fixture_bytes("mmpose.json") };
    let library = open_folder((0..60).map(|index| (format!("all/clip {index} of all.json"), bytes(index))));
    let found: Vec<_> = library.files().iter().map(|file| (file.path.clone(), file.errors.len())).collect();
    let expected = (0..60).map(|index| (format!("all/clip {index} of all.json"), usize::from(index % 7 == 3)));
    assert_eq!(found, Vec::from_iter(expected));
}

/// A pickle of many copies of one long recording, which exists only as it is read.
struct Repeated {
    parts: [Vec<u8>; 3],
    copies: u64,
    read: Arc<AtomicU64>,
}

impl Source for Repeated {
    fn len(&self) -> u64 {
        let [start, record, end] = self.parts.each_ref().map(|part| part.len() as u64);
        start + self.copies * record + end
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        let [start, record, end] = &self.parts;
        self.read.fetch_add(buffer.len() as u64, Ordering::Relaxed);
        for (byte, at) in buffer.iter_mut().zip(offset..) {
            *byte = match at.checked_sub(start.len() as u64) {
                None => start[at as usize],
                Some(_) if self.len() - at <= end.len() as u64 => end[end.len() - (self.len() - at) as usize],
                Some(within) => record[(within % record.len() as u64) as usize],
            };
        }
        Ok(())
    }
}

/// 4.9 GB, so that offsets pass 32 bits, and the count of the bytes read from it.
fn huge_pickle() -> (Input, Arc<AtomicU64>) {
    let mut writer = pickle::Writer::new(Vec::new()).unwrap();
    let record = writer.begin_dict().and_then(|dict| dict.str("keypoint")).unwrap();
    record.array(&[1, 24_000, 17, 3], &fixture_array("tvc.npy").repeat(4000)).unwrap();
    let record = writer.finish().unwrap();
    let parts = [b"\x80\x04](".to_vec(), record[2..record.len() - 1].to_vec(), b"e.".to_vec()];
    let read = Arc::default();
    (Input::new("huge.pkl", Repeated { parts, copies: 1000, read: Arc::clone(&read) }), read)
}

#[test]
fn a_pickle_of_gigabytes_is_listed_from_a_thousandth_of_its_bytes() {
    let (input, read) = huge_pickle();
    let library = Library::open(vec![input.clone()], Hints::default());
    assert_eq!(library.recordings().len(), 1000);
    assert!(input.len() > 1 << 32 && read.load(Ordering::Relaxed) < input.len() / 1000, "{read:?}");
    let last = library.load(999).unwrap();
    assert_eq!(last.poses.tracks[0].pose(23_999).unwrap()[..2], fixture_array("tvc.npy")[5 * 51..][..2]);
}

#[test]
fn opening_reports_progress_within_a_file_and_stops_when_told() {
    let mut shares = Vec::new();
    let report = async |Progress { done, total, .. }| {
        shares.push(done as f64 / total as f64);
        if done > total / 2 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    assert!(pollster::block_on(Library::open_with(vec![huge_pickle().0], Hints::default(), report)).is_none());
    assert!(shares.len() > 50 && shares.is_sorted() && shares[shares.len() - 1] < 0.52, "{shares:?}");
}

#[test]
fn a_files_hash_is_its_sha256() {
    let hash = open_bytes("a.txt", "abc").sha256("a.txt").unwrap();
    assert_eq!(hash, "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}
