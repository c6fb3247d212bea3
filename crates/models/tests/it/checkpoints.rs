use std::sync::Arc;

use fallscope_core::Vocabulary;
use fallscope_formats::Input;
use fallscope_graph::{Tensor, Weights};
use fallscope_models::checkpoint::{self, Opened, Stated};

use crate::golden::{file, model, weights};

fn settings(opened: &Opened) -> Vec<String> {
    opened.settings.iter().map(ToString::to_string).collect()
}

fn refusal(weights: Weights) -> String {
    checkpoint::import("run", weights, Stated::default()).unwrap_err().to_string()
}

#[test]
fn torch_archives_of_every_layout_give_their_networks() {
    let cases = [
        ("cnn1d.pt", "cnn1d"),
        ("cnn1d_tiny_module_prefix.pt", "cnn1d_tiny"),
        ("stgcnpp_mini.pth", "stgcnpp_mini"),
        ("rgb_run/best.pth", "fusion_concat_tiny"),
        ("motionagformer_mini.pth.tr", "motionagformer_mini"),
    ];
    for (path, folder) in cases {
        let opened = checkpoint::open(&file(&format!("checkpoints/{path}")).unwrap(), None, Stated::default()).unwrap();
        let expected = model(folder);
        assert_eq!(opened.model.card().architecture, expected.card().architecture, "{path}");
        assert!(opened.model.weights() == expected.weights(), "{path}");
    }
}

#[test]
fn a_config_gives_the_label_set_unless_the_user_states_another() {
    let [best, config] = ["best.pth", "config.json"].map(|name| file(&format!("checkpoints/rgb_run/{name}")).unwrap());
    let opened = checkpoint::open(&best, Some(&config), Stated::default()).unwrap();
    assert_eq!(settings(&opened), ["--feature-rows 16 (from config.json)", "--labels wheelchair (from config.json)"]);
    assert_eq!(opened.model.card().classes.names()[10], "fall");

    let stated = Stated { labels: Some(Vocabulary::Safer), ..Stated::default() };
    assert_eq!(checkpoint::open(&best, Some(&config), stated).unwrap().model.card().classes.names()[9], "fall");
}

#[test]
fn file_names_hint_at_the_subset_and_the_stride() {
    let cases = [
        ("CNN1D_kp", "stand", 1),
        ("CNN1DSkip_wc_kp", "sit", 3),
        ("non-wheelchair-skip-epoch_16", "stand", 3),
        ("wheelchair-epoch_32", "sit", 1),
        ("skipping_showcase", "stand", 1),
    ];
    let weights = weights("cnn1d_tiny");
    for (name, first_class, stride) in cases {
        let model = checkpoint::import(name, weights.clone(), Stated::default()).unwrap().model;
        assert_eq!((model.card().classes.names()[0].as_str(), model.card().stride), (first_class, stride), "{name}");
    }
}

#[test]
fn weights_that_do_not_fit_name_the_first_key_that_differs() {
    let changed = |key: &str, tensor: Option<Tensor>| {
        let mut weights = weights("cnn1d_tiny");
        weights.remove(key);
        weights.extend(tensor.map(|tensor| (key.to_owned(), Arc::new(tensor))));
        refusal(weights)
    };
    let cases = [
        (changed("bn2.running_var", None), "`bn2.running_var` is missing"),
        (
            changed("bn1.bias", Some(Tensor::filled(&[31], 0.0))),
            "`bn1.bias` has shape [31], but the network needs [32]",
        ),
        (
            changed("fc2.bias", Some(Tensor::filled(&[15], f32::NAN))),
            "`fc2.bias` holds a value that is not a finite number",
        ),
        (changed("fc3.bias", Some(Tensor::filled(&[15], 0.0))), "`fc3.bias` is no part of that network"),
        (changed("conv2.weight", Some(Tensor::filled(&[], 0.0))), "`conv2.weight` has shape []"),
    ];
    for (message, problem) in cases {
        assert_eq!(message, format!("these weights do not fit CNN1D: {problem}"));
    }
}

#[test]
fn weights_of_another_network_and_other_files_are_refused() {
    let other = Weights::from([("encoder.weight".to_owned(), Arc::new(Tensor::filled(&[2], 0.0)))]);
    assert_eq!(refusal(other), "these weights are of no network that Fallscope knows (first key: `encoder.weight`)");
    for bytes in [&b""[..], b"PK", b"plain text, not a model"] {
        assert!(checkpoint::open(&Input::from_bytes("model.pt", bytes), None, Stated::default()).is_err());
    }
}
