//! Every golden folder on both backends. `cargo xtask test --slow` runs what a software GPU needs minutes for.

use fallscope_engine::Feed;
use fallscope_models::{Form, Lifting, Rules};
use fallscope_pipeline::predict::{Engine, Options};
use fallscope_score::ProtocolName;
use fallscope_testkit::assert_close;
use pollster::block_on;

use crate::{CPU, GPU, golden, predict, predictor};

const TOLERANCE: f32 = 1e-4;
const ALL: usize = 17;

/// Compares the logits, and the probabilities where the reference has them, of the first `windows` windows.
fn classifier(engine: &Engine, folder: &str, windows: usize) {
    let (predictor, mut recording) = (predictor(engine, folder), golden::recording(folder));
    recording.frames = predictor.card().span() + windows - 1;
    let features = golden::file(&format!("{folder}/features.npy"));
    let program = block_on(predictor.logits_program()).unwrap();
    let (_, mut logits) = block_on(predictor.raw(&program, &recording, features.as_ref())).unwrap();
    let mut expected = golden::array(folder, "logits").unwrap();
    if folder == "cnn1d_segment" {
        expected = expected.permuted(&[0, 2, 1]);
    }
    // The reference kept four of PoseC3D's windows.
    let starts = if folder == "posec3d" { vec![0, 1, 8, 16] } else { (0..ALL).collect() };
    let kept = |values: Vec<f32>| -> Vec<f32> {
        let rows: Vec<&[f32]> = values.chunks(values.len() / windows).collect();
        starts.iter().filter_map(|&start| rows.get(start)).flat_map(|row| row.to_vec()).collect()
    };
    logits = kept(logits);
    assert_close(&logits, &expected.data[..logits.len()], TOLERANCE, folder);

    if let Some(expected) = golden::array(folder, "probs") {
        let options = Options { protocol: ProtocolName::Safer, ..Options::default() };
        let probabilities = kept(predict(&predictor, &recording, options).unwrap().probabilities.values);
        assert_close(&probabilities, &expected.data[..probabilities.len()], TOLERANCE, folder);
    }
}

/// Lifts the whole input. Near-ties in the neighbour search move a few values of the deep lifters by up to `worst`.
fn lifter(engine: &Engine, folder: &str, result: &str, worst: f32) {
    let model = golden::model(folder);
    let frames = model.card().architecture.frames();
    let program = block_on(engine.compile(&model.card().graph(Form::Sliding), model.weights())).unwrap();
    let mut lifting = Lifting::new(&golden::recording(folder).poses.tracks[0], frames, Rules::Benchmark);
    for clip in 0..lifting.clips() {
        let feed = Feed { rows: &lifting.input(clip).unwrap(), hop: frames, step: 1 };
        lifting.store(clip, &block_on(program.start(&[feed], 2).finish()).unwrap());
    }
    let (lifted, expected) = (lifting.finish().coords, golden::array(folder, result).unwrap().data);
    assert_close(&lifted, &expected, worst, folder);
    let close = lifted.iter().zip(&expected).filter(|&(a, b)| (a - b).abs() <= TOLERANCE).count();
    assert!(2 * close > lifted.len(), "{folder}: the median error is above {TOLERANCE}");
}

macro_rules! cases {
    ($engine:ident, $check:ident; $($(#[$slow:meta])? $folder:ident($($argument:expr),*)),* $(,)?) => {$(
        #[test]
        $(#[$slow])?
        fn $folder() {
            $check(&$engine, stringify!($folder), $($argument),*);
        }
    )*};
}

macro_rules! light_cases {
    ($engine:ident) => {
        cases! { $engine, classifier;
            cnn1d(ALL), cnn1d_tiny(ALL), cnn1d_stride3(ALL), cnn1d_neck_only(ALL), cnn1d_segment(ALL), cnn1d_enhanced(ALL),
            stgcnpp_mini(ALL), rgb_meanpool(ALL), rgb_linear(ALL), fusion_concat(ALL), fusion_concat_tiny(ALL),
            fusion_moddrop(ALL), fusion_qmf(ALL), fusion_ogm(ALL), fusion_mmcl(ALL),
        }
        cases! { $engine, lifter; motionagformer_mini("lifted0", TOLERANCE) }
    };
}

macro_rules! heavy_cases {
    ($engine:ident, $windows:expr $(, #[$slow:meta])?) => {
        cases! { $engine, classifier;
            $(#[$slow])? stgcnpp_2d($windows), $(#[$slow])? stgcnpp_3d($windows), $(#[$slow])? stgcnpp_2d_stride3($windows),
            $(#[$slow])? msg3d_2d($windows), $(#[$slow])? msg3d_3d($windows), $(#[$slow])? dgstgcn_3d($windows),
            $(#[$slow])? rgb_transformer($windows),
        }
    };
}

mod cpu {
    use super::*;

    light_cases!(CPU);
    heavy_cases!(CPU, ALL);
    cases! { CPU, classifier; posec3d(1) }
    cases! { CPU, lifter; motionagformer_xs("lifted0", 0.05), #[ignore = "slow"] motionagformer_b("keypoint_3d", 0.05) }

    mod every_window {
        use super::*;

        cases! { CPU, classifier; #[ignore = "slow"] posec3d(ALL) }
    }
}

mod gpu {
    use super::*;

    light_cases!(GPU);
    heavy_cases!(GPU, 1);
    cases! { GPU, classifier; #[ignore = "slow"] posec3d(2) }
    cases! { GPU, lifter; motionagformer_xs("lifted0", 0.05), #[ignore = "slow"] motionagformer_b("keypoint_3d", 0.05) }

    mod every_window {
        use super::*;

        heavy_cases!(GPU, ALL, #[ignore = "slow"]);
    }
}
