use fallscope_models::{Model, Precision, bundled};
use fallscope_testkit::assert_close;

use crate::golden::model;

/// The file with one piece of its header replaced by another of the same length.
fn edited(from: &str, to: &str) -> String {
    let mut bytes = model("cnn1d_segment").to_bytes(Precision::F32).unwrap();
    let at = bytes.windows(from.len()).position(|piece| piece == from.as_bytes()).unwrap();
    bytes[at..at + from.len()].copy_from_slice(to.as_bytes());
    Model::from_bytes(&bytes).unwrap_err().to_string()
}

#[test]
fn a_saved_model_opens_unchanged() {
    for folder in ["cnn1d_segment", "stgcnpp_mini", "rgb_linear", "motionagformer_mini"] {
        let model = model(folder);
        assert!(Model::from_bytes(&model.to_bytes(Precision::F32).unwrap()).unwrap() == model, "{folder}");
    }
}

#[test]
fn half_precision_keeps_three_digits() {
    let model = model("cnn1d_segment");
    let halved = Model::from_bytes(&model.to_bytes(Precision::F16).unwrap()).unwrap();
    for (key, tensor) in model.weights() {
        assert_close(&halved.weights()[key].data, &tensor.data, 1e-3, key);
    }
}

#[test]
fn a_later_format_version_is_named() {
    let message = edited(r#""format_version":"1""#, r#""format_version":"2""#);
    assert_eq!(message, "the model file has format version 2, which needs a newer Fallscope");
}

#[test]
fn impossible_sizes_are_refused() {
    assert_eq!(
        edited(r#"\"frames\":48"#, r#"\"frames\": 0"#),
        "these weights do not fit CNN1D: its window is 0, outside 2 to 1024"
    );
    assert!(edited(r#""stride":"1""#, r#""stride":"0""#).contains("stride is 0"));
}

#[test]
fn bundled_weights_fit_their_networks_and_know_a_fall() {
    for entry in bundled::ALL {
        let model = Model::from_bytes(entry.bytes).unwrap();
        assert_eq!(model.card().name, entry.name);
        let knows_a_fall = model.card().classes.names().iter().any(|name| fallscope_core::vocabulary::is_fall(name));
        assert!(knows_a_fall, "{}", entry.name);
    }
}
