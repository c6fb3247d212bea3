//! `basis`, `crossval` and `sweep`, and activity-map models.

use std::{fs, process::Output};

use fallscope_formats::npy;
use fallscope_models::{Model, activity_map::Posture};
use fallscope_testkit::reference_data;

use crate::{CNN1D, FRAMES, WINDOWS, Workshop};

const MAP: &str = "family = 'activity-map'\ndims = '2'\nwidth = 2\nse = true\ncandidates = 48";
const MAPS: &str = "[sampling.maps]\nsamples = 64\nbuild = 0.05";

impl Workshop {
    fn output(&self, arguments: &str) -> (bool, String, String) {
        let Output { status, stdout, stderr } = self.command(arguments).output().unwrap();
        (status.success(), String::from_utf8(stdout).unwrap(), String::from_utf8(stderr).unwrap())
    }

    /// What a run that succeeds prints, and what it says on the way.
    #[track_caller]
    fn printed(&self, arguments: &str) -> (String, String) {
        let (succeeded, printed, said) = self.output(arguments);
        assert!(succeeded, "{said}");
        (printed, said)
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn fold_bases(&self, folder: &str) -> Vec<String> {
        let basis = |entry: std::io::Result<fs::DirEntry>| {
            format!("{:?}", Model::from_bytes(&fs::read(entry.unwrap().path()).unwrap()).unwrap().basis().unwrap())
        };
        fs::read_dir(self.path(folder)).unwrap().map(basis).collect()
    }
}

#[test]
fn crossval_pools_each_persons_labels_for_any_model_and_goes_on_from_its_folds() {
    let shop = Workshop::new();
    shop.recipe("epochs = 30\nbatch = 8", CNN1D, WINDOWS);
    let command = "crossval recipe.toml data --out all.csv --backend cpu";
    let (table, said) = shop.printed(command);
    assert!(table.contains("| s2 | 1.000 | 1.000 |") && table.contains("| Pooled | 1.000 | 1.000 |"), "{table}");
    assert_eq!(said.matches("on 4 recordings").count(), 3, "{said}");
    let sorted = |name: &str| shop.read(name).lines().map(str::to_owned).collect::<std::collections::BTreeSet<_>>();
    assert_eq!(sorted("all.csv"), sorted("data/labels.csv"));

    assert!(shop.output(command).2.contains("all.csv exists"));
    assert_eq!(shop.printed(&format!("{command} --overwrite")), (table, String::new()));
    assert!(shop.output(&format!("{command} --overwrite --subjects s9")).2.contains("subject `s9`"));
}

#[test]
fn a_folds_basis_owes_nothing_to_the_person_who_is_left_out() {
    let shop = Workshop::new();
    shop.recipe("epochs = 1\nbatch = 64", MAP, MAPS);
    let bases = |folder: &str, subject: &str| {
        shop.printed(&format!(
            "crossval recipe.toml data --backend cpu --out {folder}.csv --work {folder} --subjects {subject}"
        ));
        shop.fold_bases(folder)
    };
    let before = [bases("a", "s3"), bases("b", "s1")];
    let other: Vec<f32> = (0..FRAMES * 51).map(|index| [300.0 + (index * 7 % 90) as f32, 0.9][index % 3 / 2]).collect();
    shop.write("data/poses/stand-3-cam2.npy", npy::write(&[FRAMES, 17, 3], &other));
    assert_eq!(bases("c", "s3"), before[0]);
    assert_ne!(bases("d", "s1"), before[1]);
}

#[test]
fn the_sweep_learns_reports_each_setting_and_trains_nothing_twice() {
    let shop = Workshop::new();
    shop.recipe("epochs = 3\nbatch = 16", MAP, MAPS);
    let command = "sweep recipe.toml data --backend cpu --work runs --subjects s3 --widths 2 --rates 0.02,1e-9";
    assert_eq!(shop.printed(&format!("{command} --repeats 1")).1.matches("Training").count(), 3);
    let (table, said) = shop.printed(&format!("{command} --repeats 2"));
    assert_eq!(said.matches("Training").count(), 3, "{said}");
    let rows: Vec<_> = table.lines().skip(2).collect();
    assert_eq!(rows[0], "| 2 | yes | 0.02 | 1.000 | 1.000 | 0.000 | 1.000 | 1.000 | 0.000 |");
    assert!(rows.len() == 3 && rows[1].starts_with("| 2 | no | 0.02 |") && rows[2].contains("| yes | 0.000000001 |"));
}

#[test]
fn a_chosen_basis_is_the_one_that_a_model_is_trained_with() {
    let shop = Workshop::new();
    let (printed, _) = shop.printed("basis data --dims 2 --clusters 60 --out basis.json");
    assert!(printed.contains("32 kept"), "{printed}");
    shop.recipe("epochs = 1\nbatch = 64\nvocabulary = 'activity-map'", MAP, "[sampling.maps]");
    let (model, _) = shop.trained("--basis basis.json");
    let stored: serde_json::Value = serde_json::from_str(&shop.read("basis.json")).unwrap();
    assert_eq!(
        (serde_json::json!(model.basis().unwrap().rows), model.card().classes.len()),
        (stored["rows"].clone(), 9)
    );

    shop.write("basis.json", shop.read("basis.json").replace("\"rows\":[", "\"rows\":[0,"));
    assert!(shop.refusal("--basis basis.json --overwrite").contains("its rows are not 32"));
    assert!(shop.output("basis data --out other.json").2.contains("these are 2D"));
}

#[test]
fn the_authors_candidates_keep_two_of_each_stated_posture() {
    let Some(corpus) = reference_data("corpus") else { return };
    let shop = Workshop::new();
    let mut command =
        shop.command("basis --out basis.json --postures standing=0-31,chair=32-59,floor=60-131,lying=132-135");
    command.arg(corpus.join("tst")).arg("--candidates").arg(corpus.join("activity-map-basis/162database.txt"));
    assert!(command.output().unwrap().status.success());
    let basis: fallscope_models::activity_map::Basis = serde_json::from_str(&shop.read("basis.json")).unwrap();
    for posture in Posture::ALL {
        assert!(basis.rows.iter().filter(|&&row| basis.postures[row] == posture).count() >= 2, "{posture}");
    }
    let [all, kept, ordered] = basis.stages();
    assert!(all.count == 162 && kept.mean_correlation() < all.mean_correlation() - 0.3);
    assert!(ordered.path_length() < kept.path_length());
}
