//! Archives that `torch.save` wrote.

use fallscope_formats::{Input, torch};
use fallscope_testkit::fixture;

fn read(name: &str) -> torch::Checkpoint {
    torch::read(&Input::open(&fixture(&format!("golden/checkpoints/{name}"))).unwrap()).unwrap()
}

#[test]
fn a_bare_state_dict_holds_the_formula_weights() {
    let weight = &read("cnn1d.pt").tensors["conv1.weight"];
    assert_eq!(weight.values[..3], [0.015_415_629, 0.083_845_3, -0.163_160_79]);
    assert_eq!(weight.values.len(), weight.shape.iter().product::<usize>());
}

#[test]
fn the_state_dict_is_found_under_any_root_and_loses_its_module_prefix() {
    for (file, key) in [
        ("cnn1d_tiny_module_prefix.pt", "conv1.weight"),
        ("motionagformer_mini.pth.tr", "joints_embed.weight"),
        ("stgcnpp_mini.pth", "backbone.gcn.0.gcn.conv.weight"),
        ("rgb_run/best.pth", "kp_proj.weight"),
    ] {
        assert!(read(file).tensors.contains_key(key), "{file}");
    }
}

#[test]
fn mmcv_metadata_gives_its_strings() {
    assert!(read("stgcnpp_mini.pth").meta["config_name"].ends_with(".py"));
}

#[test]
fn another_archive_is_not_a_checkpoint() {
    let error = torch::read(&Input::open(&fixture("arrays/dtypes.npz")).unwrap()).unwrap_err();
    assert_eq!(error.cause, "the archive holds no PyTorch checkpoint");
}
