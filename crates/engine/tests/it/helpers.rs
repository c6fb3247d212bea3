//! Passes that go to processors without shared memory.

use std::{
    num::NonZeroUsize,
    sync::{
        Mutex,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
};

use fallscope_engine::{
    Choice, Feed, Options,
    helpers::{Errand, Held, Helper, Helpers, Outlook, Reply},
};
use pollster::block_on;

use crate::{
    harness::{Case, engine},
    rewrites::windowed,
};

/// Two helpers that work on the spot, and that lose every errand after the first few.
#[derive(Default)]
struct Pair {
    members: Mutex<[(Held, Helper); 2]>,
    lifetime: usize,
    errands: AtomicUsize,
}

impl Helpers for Pair {
    fn gather(&self, _: Outlook, answer: Reply<usize>) {
        answer.send(2).unwrap();
    }

    fn send(&self, helper: usize, errand: Errand<'_>, outputs: Reply<Vec<f32>>) {
        if self.errands.fetch_add(1, Relaxed) < self.lifetime {
            let (held, helper) = &mut self.members.lock().unwrap()[helper];
            // SAFETY: it was packed just now, for this helper.
            outputs.send(unsafe { helper.run(&errand.pack(held)) }).unwrap();
        }
    }

    fn count(&self) -> usize {
        2
    }
}

#[test]
fn helpers_change_no_bit_even_when_they_stop() {
    let alone = engine(Options { choice: Choice::Cpu, threads: NonZeroUsize::new(1), ..Options::default() });
    let case = Case::new(&[48, 12], windowed);
    for lifetime in [usize::MAX, 1] {
        let pair: &Pair = Box::leak(Box::new(Pair { lifetime, ..Pair::default() }));
        let helped = alone.clone().helped_by(pair);
        assert!(helped.backend().to_string().ends_with("3 threads)"));
        let programs = [&alone, &helped].map(|engine| block_on(engine.compile(&case.graph, &case.weights)).unwrap());
        // Each takes another plan, and the last goes back to the first.
        for (hop, windows) in [(1, 20_000), (2, 4000), (48, 2000), (1, 20_000)] {
            let rows = case.rows(hop, 1, windows);
            let feeds = [Feed { rows: &rows, hop, step: 1 }];
            let [own, shared] = programs.each_ref().map(|program| block_on(program.start(&feeds, windows).finish()));
            assert!(own.unwrap() == shared.unwrap(), "hop {hop}");
        }
        assert!(pair.errands.load(Relaxed) >= 4);
    }
}
