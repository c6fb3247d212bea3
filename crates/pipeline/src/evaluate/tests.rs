use super::*;

const RIGHT: &str = "walk\nwalk\nfall\nfall\n";
const LATE: &str = "walk\nwalk\nwalk\nfall\n";

fn library(files: &[(&str, &str)]) -> Library {
    Library::open(files.iter().map(|&(path, text)| Input::from_bytes(path, text)).collect(), Hints::default())
}

/// Each submission's name and accuracy, under the roles that are guessed.
fn guessed(files: &[(&str, &str)]) -> Vec<(String, f64)> {
    let library = library(files);
    let report = evaluate(&library, &Roles::guess(&library), [], &Settings::default()).unwrap().report;
    report.submissions.into_iter().map(|scored| (scored.name, scored.scores.accuracy.unwrap())).collect()
}

#[test]
fn names_tell_the_truth_from_the_predictions_in_any_order() {
    assert_eq!(guessed(&[("pred_labels.txt", LATE), ("clip.txt", RIGHT)]), [("pred_labels.txt".into(), 0.75)]);
    assert_eq!(guessed(&[("mine.txt", LATE), ("ground_truth.txt", RIGHT)]), [("mine.txt".into(), 0.75)]);
    assert_eq!(guessed(&[("alice_labels.txt", RIGHT), ("bob_labels.txt", LATE)]), [("bob_labels.txt".into(), 0.75)]);
}

#[test]
fn an_ms_tcn_result_is_a_prediction_without_its_folder() {
    let result = "### Frame level recognition: ###\nwalk walk walk fall";
    assert_eq!(
        guessed(&[("a", result), ("b", result), ("a.txt", RIGHT), ("b.txt", LATE)]),
        [("2 files".into(), 0.875)]
    );
}

#[test]
fn files_of_different_recordings_are_shards_and_of_the_same_are_rivals() {
    let truth = [("gt/a.txt", RIGHT), ("gt/b.txt", RIGHT)];
    let shards = [("results/1/a.txt", RIGHT), ("results/2/b.txt", LATE)];
    assert_eq!(guessed(&[&truth[..], &shards].concat()), [("2 files".into(), 0.875)]);
    let rivals =
        [("results/x/a.txt", RIGHT), ("results/x/b.txt", RIGHT), ("results/y/a.txt", LATE), ("results/y/b.txt", LATE)];
    assert_eq!(guessed(&[&truth[..], &rivals].concat()), [("x".into(), 1.0), ("y".into(), 0.75)]);
    let of_one = [("truth.txt", RIGHT), ("x.txt", LATE), ("y.txt", RIGHT)];
    assert_eq!(guessed(&of_one), [("x.txt".into(), 0.75), ("y.txt".into(), 1.0)]);
}

#[test]
fn a_report_is_the_same_wherever_its_files_lie_and_in_whatever_order_they_come() {
    let report = |files: &[(&str, &str)]| {
        let library = library(files);
        evaluate(&library, &Roles::guess(&library), [], &Settings::default()).unwrap().report
    };
    let lying = "fall\nlie_down\n";
    let here = report(&[("gt/a.txt", RIGHT), ("gt/b.txt", lying), ("pred/a.txt", LATE), ("pred/b.txt", lying)]);
    let there = report(&[
        ("/x/results/b.txt", lying),
        ("/x/results/a.txt", LATE),
        ("/y/truth/b.txt", lying),
        ("/y/truth/a.txt", RIGHT),
    ]);
    assert_eq!(here, there);
    // From `printf 'walk\nwalk\nfall\nfall\n' | sha256sum`.
    assert_eq!(here.inputs[0].sha256, "b874a18784523ed6260678010690b2112ca80b845b80a442d27cd8cdd934467c");
}

#[test]
fn a_mapping_file_names_the_ids_of_either_side() {
    let files = [("truth.txt", RIGHT), ("pred.txt", "0\n0\n0\n1\n"), ("mapping.txt", "0 walk\n1 fall\n")];
    assert_eq!(guessed(&files), [("pred.txt".into(), 0.75)]);
}

#[test]
fn edited_truth_is_scored_and_named_in_place_of_its_file() {
    let library = library(&[("truth.txt", RIGHT), ("pred.txt", LATE)]);
    let roles = Roles { edited_truth: Some(library.labels()[1].annotations.clone()), ..Roles::guess(&library) };
    let report = evaluate(&library, &roles, [], &Settings::default()).unwrap().report;
    assert_eq!((report.submissions[0].scores.accuracy, &*report.inputs[0].name), (Some(1.0), EDITED));
}

#[test]
fn a_class_map_reads_the_same_typed_or_saved() {
    let typed = parse_class_map("Fall Down=fall, run = walk").unwrap().pairs;
    for saved in [
        "Fall Down,fall\nrun,walk\n",
        "\u{feff}Fall Down;fall\r\n\r\nrun;walk",
        "Fall Down=fall\nrun = walk\n",
        "to,note,from\nfall,,Fall Down\nwalk,close enough,run\n",
    ] {
        assert_eq!(read_class_map(&Input::from_bytes("map.csv", saved)).unwrap().pairs, typed, "{saved}");
    }
    let error = read_class_map(&Input::from_bytes("map.csv", "run,walk\nfall\n")).unwrap_err();
    assert!(error.to_string().contains("line 2"), "{error}");
    assert!(parse_class_map("safer-to-nothing").is_err());
}

#[test]
fn truth_that_marks_one_class_or_none_passes_its_own_check() {
    for truth in ["0\n0\n1,1,10,20,60,200\n", "first_frame,last_frame,label\n3,8,fall\n"] {
        let library = library(&[("truth.txt", truth)]);
        check_truth(&library, &Roles::guess(&library), &Settings::default()).unwrap();
    }
    let library = library(&[("truth.txt", "first_frame,last_frame,label\n3,8,fall\n5,9,walk\n")]);
    assert!(check_truth(&library, &Roles::guess(&library), &Settings::default()).is_err());
}
