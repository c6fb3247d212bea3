use fallscope_graph::evaluate;
use fallscope_models::Form;
use fallscope_testkit::assert_close;

use crate::golden::{array, model};

#[test]
fn the_exported_form_gives_the_reference_output_for_the_reference_input() {
    for folder in ["cnn1d", "cnn1d_segment", "stgcnpp_mini", "rgb_meanpool", "fusion_qmf", "motionagformer_mini"] {
        let model = model(folder);
        let inputs: Vec<_> =
            ["window0", "window0_features"].into_iter().filter_map(|name| array(folder, name)).collect();
        let output = evaluate::graph(&model.card().graph(Form::Reference), model.weights(), &inputs).remove(0).data;
        let expected = array(folder, "logits").or_else(|| array(folder, "output0")).unwrap().data;
        assert_close(&output, &expected[..output.len()], 1e-4, folder);
    }
}

#[test]
fn networks_have_the_published_sizes() {
    let cases = [
        ("cnn1d", 408_239),
        ("stgcnpp_2d", 1_381_451),
        ("msg3d_2d", 2_958_438),
        ("dgstgcn_3d", 1_662_679),
        ("posec3d", 2_001_775),
    ];
    for (folder, parameters) in cases {
        assert_eq!(model(folder).card().graph(Form::Sliding).parameter_count(), parameters, "{folder}");
    }
    assert_eq!(model("cnn1d").card().graph(Form::Sliding).multiply_adds(), 1_003_392);
}
