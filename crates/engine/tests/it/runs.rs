//! Chunks, threads, reuse and bad calls.

use std::num::NonZeroUsize;

use fallscope_engine::{Choice, Error, Feed, Options};
use fallscope_graph::Weights;
use pollster::block_on;

use crate::{
    harness::{Case, ENGINES, assert_close, engine},
    rewrites::windowed,
};

#[test]
fn a_long_run_comes_in_chunks_and_threads_change_no_bit() {
    let case = Case::new(&[48, 12], windowed);
    for (hop, windows) in [(1, 20_000), (2, 4000)] {
        let rows = case.rows(hop, 1, windows);
        let [one, three] = [1, 3].map(|threads| {
            let engine =
                engine(Options { choice: Choice::Cpu, threads: NonZeroUsize::new(threads), ..Options::default() });
            let program = block_on(engine.compile(&case.graph, &case.weights)).unwrap();
            let mut run = program.start(&[Feed { rows: &rows, hop, step: 1 }], windows);
            std::iter::from_fn(|| block_on(run.next()).unwrap()).collect::<Vec<_>>()
        });
        assert!(one.len() > 1 && three.len() > 1);
        assert!(one.concat() == three.concat());
    }
    case.check(1, 1, 20_000);
}

#[test]
fn a_program_is_reused_for_runs_of_any_length_and_after_a_cancel() {
    let case = Case::new(&[24, 12], windowed);
    let rows = case.rows(1, 1, 9000);
    let feeds = [Feed { rows: &rows, hop: 1, step: 1 }];
    for engine in &*ENGINES {
        let program = block_on(engine.compile(&case.graph, &case.weights)).unwrap();
        for windows in [3, 100, 1, 37] {
            let found = block_on(program.start(&feeds, windows).finish()).unwrap();
            assert_close(&found[5 * (windows - 1)..], &case.expected(&feeds, windows - 1), "the last window");
            block_on(program.start(&feeds, 9000).next()).unwrap();
        }
        assert_eq!(block_on(program.start(&feeds, 0).next()), Ok(None));
    }
}

#[test]
fn feeds_and_weights_that_do_not_fit_are_errors() {
    let case = Case::new(&[4, 3], |x| x.linear("a", 2));
    let missing = block_on(ENGINES[0].compile(&case.graph, &Weights::new())).err().unwrap();
    assert_eq!(missing.to_string(), "the weights do not fit the network: `a.weight` is missing");
    let program = block_on(ENGINES[0].compile(&case.graph, &case.weights)).unwrap();
    let short = block_on(program.start(&[Feed { rows: &[0.0; 15], hop: 1, step: 1 }], 3).next());
    assert_eq!(short, Err(Error::Feed("3 windows need 6 rows of 3, and there are 5".into())));
    assert_eq!(block_on(program.start(&[], 1).next()), Err(Error::Feed("it takes 1 inputs, not 0".into())));
    case.check(usize::MAX, 1, 1);
}
