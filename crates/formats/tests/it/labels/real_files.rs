//! Other people's files, against the facts in the reference data's `MANIFEST.tsv`.

use std::{assert_matches, fs};

use fallscope_core::FrameRate;
use fallscope_formats::labels::{Content, LabelFile};
use fallscope_testkit::reference_data;

use super::{annotations, read, story};

/// A file, or each file of a folder.
fn read_all(path: &str) -> Option<Vec<LabelFile>> {
    let path = reference_data(path)?;
    let paths = fs::read_dir(&path).map_or(vec![path], |folder| folder.map(|entry| entry.unwrap().path()).collect());
    Some(paths.iter().map(|path| read(path.to_str().unwrap(), fs::read(path).unwrap())).collect())
}

#[test]
fn real_label_files_have_the_recordings_segments_and_classes_that_their_sources_count() {
    for (path, format, counts) in [
        ("activitynet/gt.json", "activitynet", [2, 4, 2]),
        ("activitynet/result.json", "activitynet", [2, 14, 2]),
        ("audacity/canary.txt", "onset-offset", [1, 61, 20]),
        ("boris/test_export_events_tabular.tsv", "boris", [1, 4, 1]),
        ("cvat/annotations.xml", "cvat", [1, 3, 2]),
        ("elan/sample_2.8.eaf", "elan", [1, 1197, 4]),
        ("fall-spans/ur_up_train_annotations.csv", "segment-csv", [117, 273, 3]),
        ("label-studio/timeline_labels.json", "label-studio", [1, 2, 2]),
        ("mstcn/gtea/groundTruth", "label-lines", [7, 227, 11]),
        ("mstcn/gtea/results_split1", "ms-tcn-result", [7, 259, 11]),
        ("omnifall/staged_case_labels.csv", "segment-csv", [1, 7, 6]),
        ("published-tcn/edtcn_50salads_mid/groundTruth", "label-lines", [50, 1175, 18]),
        ("published-tcn/edtcn_50salads_mid/results", "ms-tcn-result", [50, 1312, 18]),
        ("sed-eval/office_snr0_high_v2.txt", "onset-offset", [1, 68, 15]),
        ("sed-eval/office_snr0_high_v2_detected.txt", "onset-offset", [1, 78, 12]),
        ("urfall/urfall-cam0-falls.csv", "ur-fall", [30, 90, 3]),
    ] {
        let Some(files) = read_all(&format!("files/{path}")) else { return };
        assert!(
            files.iter().all(|file| file.format.name() == format && file.warnings.is_empty()),
            "{path}: {:?}",
            files[0].warnings
        );
        let entries = || files.iter().flat_map(|file| &annotations(file).recordings);
        let distinct = |names: Vec<&String>| names.into_iter().collect::<std::collections::HashSet<_>>().len();
        let recordings = distinct(entries().map(|entry| &entry.name).collect());
        let classes = distinct(files.iter().flat_map(|file| annotations(file).classes.names()).collect());
        assert_eq!([recordings, entries().map(|entry| entry.marks.segments()).sum(), classes], counts, "{path}");
    }
}

#[test]
fn real_label_files_have_their_spans_where_their_sources_put_them() {
    for (path, fps, beginning) in [
        (
            "boris/test_export_events_tabular.tsv",
            Some(25.0),
            "video_test_25fps_360s[subject1]: s 3.3..7.75s, s 9.9..16.2s",
        ),
        ("cvat/annotations.xml", None, "t: II 10..13, klhg 10..13, II 13..16"),
        (
            "fall-spans/ur_up_train_annotations.csv",
            None,
            "Subject1Activity1Trial1Camera1: Normal 0..65, Pre-fall 65..80",
        ),
        (
            "label-studio/timeline_labels.json",
            Some(25.0),
            "opossum_snow_short[annotator]: Car 0..10, croquet_ball 4..15",
        ),
        ("mstcn/gtea/groundTruth/S1_Tea_C1.txt", None, "S1_Tea_C1 of 2009: "),
        ("mstcn/gtea/results_split1/S1_Tea_C1", None, "S1_Tea_C1 of 2009: "),
        ("omnifall/staged_case_labels.csv", None, "staged_case_labels: sitting 0..5.79931s, stand_up 5.799..9.13264s"),
    ] {
        let Some(files) = read_all(&format!("files/{path}")) else { return };
        let found = annotations(&files[0]);
        assert!(story(found).starts_with(beginning), "{path}: {}", story(found));
        assert_eq!(found.recordings[0].fps.map(FrameRate::get), fps, "{path}");
    }
}

#[test]
fn real_lists_have_seven_entries_each() {
    let (Some(mapping), Some(bundle)) =
        (read_all("files/mstcn/drilling_mapping.txt"), read_all("files/mstcn/gtea/test.split1.bundle"))
    else {
        return;
    };
    assert_matches!(&mapping[0].content, Content::ClassNames(names) if names.len() == 7);
    assert_matches!(&bundle[0].content, Content::Split(split) if split.recordings.len() == 7);
}
