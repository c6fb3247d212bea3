//! Seeds, splits, resuming, fine-tuning and refusals.

use std::{
    fs,
    io::{BufRead, BufReader},
    process::Stdio,
};

use fallscope_models::Model;
use fallscope_pipeline::{
    convert::{Conversion, Format},
    evaluate::Settings,
    open::{Hints, Library, gather},
};
use fallscope_testkit::assert_close;

use crate::{CNN1D, WINDOWS, Workshop};

fn workshop(top: &str) -> Workshop {
    let shop = Workshop::new();
    shop.recipe(&format!("batch = 8\n{top}"), CNN1D, WINDOWS);
    shop
}

/// Starts a run and kills it in its third epoch.
fn kill_a_run(shop: &Workshop) {
    let mut run = shop.fit("").stderr(Stdio::piped()).spawn().unwrap();
    let mut said = BufReader::new(run.stderr.take().unwrap()).lines().map(Result::unwrap);
    assert!(said.any(|line| line.starts_with("epoch 2/")));
    run.kill().unwrap();
    run.wait().unwrap();
}

#[test]
fn the_seed_fixes_the_weights() {
    let shop = workshop("epochs = 2");
    let [first, again, other] = [1, 1, 2].map(|seed| shop.trained(&format!("--overwrite --seed {seed}")).0);
    assert_eq!(first.weights(), again.weights());
    assert_ne!(first.weights(), other.weights());
}

#[test]
fn a_killed_run_goes_on_to_the_weights_of_an_unbroken_one() {
    let shop = workshop("epochs = 60");
    kill_a_run(&shop);
    assert!(shop.refusal("--seed 5").contains("another recipe, seed, starting model or data"));
    let (resumed, said) = shop.trained("");
    assert!(said.contains("Going on from step") && !said.contains("epoch 1/"), "{said}");
    assert!(!shop.path("model.safetensors.resume").exists());
    assert_eq!(resumed.weights(), shop.trained("--overwrite").0.weights());
}

#[test]
fn held_out_subjects_and_views_are_listed_and_not_trained_on() {
    let shop = workshop("epochs = 1");
    for (flags, expected) in [
        ("--test-subjects s1", "lie_down-1-cam1\nstand-1-cam1\n"),
        ("--test-views cam2", "lie_down-3-cam2\nstand-3-cam2\n"),
    ] {
        assert!(shop.trained(&format!("--overwrite {flags}")).1.contains("on 4 recordings"));
        assert_eq!(fs::read_to_string(shop.path("model.held-out.txt")).unwrap(), expected);
    }
    assert!(shop.refusal("--overwrite --test-subjects s9").contains("no recording is of subject `s9`"));
}

#[test]
fn a_safer_pickle_is_trained_on_by_its_splits_and_never_whole() {
    let shop = workshop("epochs = 30");
    let split =
        |subjects: &[&str]| subjects.iter().map(|own| format!("stand-{own}\nlie_down-{own}\n")).collect::<String>();
    shop.write("sub_train.txt", split(&["1-cam1", "3-cam2"]));
    shop.write("sub_test.txt", split(&["2-cam1"]));
    shop.write("view_train.txt", split(&["3-cam2"]));
    let paths = ["data", "sub_train.txt", "sub_test.txt", "view_train.txt"].map(|name| shop.path(name));
    let (library, mut pickle) = (Library::open(gather(&paths).0, Hints::default()), Vec::new());
    Conversion::new(&library, None, &Settings::default()).unwrap().write(Format::Pickle, &mut pickle).unwrap();
    fs::remove_dir_all(shop.path("data")).unwrap();
    shop.write("data", pickle);

    let (model, said) = shop.trained("");
    assert!(said.contains("on 4 recordings"), "{said}");
    assert_eq!(model.card().classes.len(), 2);
    let table = shop.command("check data --model model.safetensors").output().unwrap().stdout;
    assert!(String::from_utf8(table).unwrap().contains("| 100.0 | 100.0 |"));
    assert!(shop.trained("--overwrite --epochs 1 --split view_train").1.contains("on 2 recordings"));
    assert!(shop.refusal("--overwrite --split view_trian").contains("view_train"));
}

#[test]
fn fine_tuning_starts_from_the_models_weights_with_its_classes_matched_by_name() {
    let shop = workshop("epochs = 3\nclasses = ['stand', 'lie_down']");
    let before = shop.trained("").0;
    fs::rename(shop.path("model.safetensors"), shop.path("before.safetensors")).unwrap();
    let recipe = fs::read_to_string(shop.path("recipe.toml")).unwrap();
    shop.write("recipe.toml", recipe.replace("'stand', 'lie_down'", "'lie_down', 'stand'").replace("0.005", "1e-9"));
    let after = shop.trained("--from before.safetensors --seed 9").0;

    let [old, new] = [&before, &after].map(|model| ["conv1.weight", "fc2.bias"].map(|key| &model.weights()[key].data));
    assert_close(new[0], old[0], 1e-6, "a shared layer");
    assert_close(new[1], &[old[1][1], old[1][0]], 1e-6, "the classes' rows");
    assert!(shop.refusal("--overwrite --from tcn").contains("family = \"tcn\""));
}

#[test]
fn what_cannot_work_is_refused_before_training_and_costs_no_file() {
    let shop = workshop("epochs = 1\nclasses = ['stand', 'fall']");
    assert!(shop.refusal("").contains("`fall` has no frames; the data has"));
    shop.write("model.safetensors", "mine");
    assert!(shop.refusal("").contains("pass --overwrite"));
    shop.write("data/poses/stand-1-cam1.npy", "cut short");
    assert!(shop.refusal("--overwrite").contains("stand-1-cam1.npy"));
    assert_eq!(fs::read(shop.path("model.safetensors")).unwrap(), b"mine");
}

#[test]
fn check_scores_a_model_and_its_steadiness() {
    let shop = workshop("epochs = 30");
    let before = shop.trained("").0;
    let table =
        String::from_utf8(shop.command("check data --model model.safetensors --record").output().unwrap().stdout)
            .unwrap();
    assert!(table.ends_with("| data | model | 0 of 0 | 0 |  | 100.0 | 100.0 | 100.0 | 100.0 |\n"), "{table}");

    let after = Model::from_bytes(&fs::read(shop.path("model.safetensors")).unwrap()).unwrap();
    assert_eq!(after.weights(), before.weights());
    let scores = &after.card().about["scores on data"];
    assert!(scores.contains("720 frames: 100.0%") && scores.contains("lie_down 100.0"), "{scores}");
}
