//! Choosing a processor, and losing it.

use fallscope_engine::{Backend, Choice, Error, Feed, Options};
use fallscope_graph::Taps;
use pollster::block_on;

use crate::{
    harness::{Case, ENGINES, assert_close, engine},
    rewrites::windowed,
};

#[test]
fn auto_takes_no_software_adapter_and_says_why() {
    let auto = engine(Options::default()).backend();
    match ENGINES[3].backend() {
        Backend::Gpu { software: true, .. } => {
            assert!(auto.to_string().starts_with("CPU ("));
            assert!(auto.to_string().ends_with("), because the only GPU adapter is a software one"));
        }
        forced => assert_eq!(auto, forced),
    }
    assert_eq!(ENGINES[0].backend().fallback(), None);
}

#[test]
fn auto_finishes_on_the_cpu_when_the_device_is_lost_in_mid_run() {
    let (case, windows) = (Case::new(&[48, 12], windowed), 150_000);
    let rows = case.rows(1, 1, windows);
    let feeds = [Feed { rows: &rows, hop: 1, step: 1 }];
    let engine = engine(Options { accept_software: true, ..Options::default() });
    let program = block_on(engine.compile(&case.graph, &case.weights)).unwrap();
    let mut run = program.start(&feeds, windows);
    let mut found = block_on(run.next()).unwrap().unwrap();
    let first_on_cpu = found.len() / 5;
    assert_eq!(engine.backend().name(), "WebGPU");

    engine.lose_device();
    found.extend(block_on(run.finish()).unwrap());
    assert_eq!(engine.backend().fallback(), Some("the GPU device was lost"));
    assert_eq!(found.len(), 5 * windows);
    for window in [first_on_cpu - 1, first_on_cpu, windows - 1] {
        assert_close(&found[5 * window..][..5], &case.expected(&feeds, window), "around the loss");
    }
}

#[test]
fn a_forced_gpu_that_is_lost_is_an_error() {
    let case = Case::new(&[4, 3], |x| x.linear("a", 2));
    let engine = engine(Options { choice: Choice::Gpu, ..Options::default() });
    let program = block_on(engine.compile(&case.graph, &case.weights)).unwrap();
    engine.lose_device();
    let result = block_on(program.start(&[Feed { rows: &[0.0; 12], hop: 1, step: 1 }], 1).next());
    assert_eq!(result, Err(Error::Gpu("the GPU device was lost".into())));
}

#[test]
fn the_shaders_for_hardware_agree_with_the_evaluator() {
    let hardware = engine(Options { choice: Choice::Gpu, accept_software: true, ..Options::default() });
    let image = [Taps::centred(3).strided(2), Taps::centred(3).dilated(2)];
    // Each shape of block, full or not along rows, columns and terms; then taps, finishes and weights that vary.
    let cases = [
        Case::new(&[9, 7], |x| x.linear("a", 13).tanh()),
        Case::new(&[9, 6, 16], |x| x.conv("a", 16, &image).relu()),
        Case::new(&[11, 32], |x| (x.conv("a", 32, &[Taps::centred(5)]) + x).relu()),
        Case::new(&[5, 33], |x| x.linear("a", 90)),
        Case::new(&[3, 17, 72], |x| x.einsum("hic,hjc->hij", x).softmax(2).einsum("hij,hjc->hic", x)),
        Case::new(&[2, 36, 5], |x| x.einsum("hic,hjc->hij", x)),
        Case::new(&[16, 32], |x| x.linear("a", 64)),
        Case::new(&[7, 20], |x| x.linear("a", 102).gelu()),
        Case::new(&[9, 5, 24], |x| x.conv("a", 52, &image).batch_norm("b").relu()),
        Case::new(&[11, 48], |x| (x.conv("a", 48, &[Taps::centred(3)]) + x).relu()),
        Case::new(&[2, 52, 16], |x| x.einsum("hic,hjc->hij", x)),
        Case::new(&[48, 12], windowed),
    ];
    for case in cases {
        let length = case.graph.nodes[case.graph.inputs[0].1].shape[0];
        for (hop, windows) in [(length, 13), (1, 70)] {
            let feeds = [Feed { rows: &case.rows(hop, 1, windows), hop, step: 1 }];
            case.compare_on([&hardware], &feeds, windows, (0..windows).step_by(3));
        }
    }
}

#[test]
fn a_choice_is_read_from_its_name() {
    assert_eq!(["auto", "GPU", "cpu"].map(str::parse), [Choice::Auto, Choice::Gpu, Choice::Cpu].map(Ok));
    assert_eq!("cuda".parse::<Choice>(), Err("`cuda` is no backend; choose auto, gpu or cpu".into()));
}
