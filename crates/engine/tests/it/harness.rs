//! Builds small networks with random weights, and compares each backend with the evaluator.

use std::sync::{Arc, LazyLock};

use fallscope_engine::{Choice, Engine, Feed, Options};
use fallscope_graph::{Builder, Graph, Tensor, Value, Weights, evaluate};
use pollster::block_on;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// Absolute for values up to 1, and relative beyond.
const TOLERANCE: f32 = 2e-5;

/// The CPU's kernels from the widest to the narrowest, and the GPU's.
pub static ENGINES: LazyLock<[Engine; 4]> = LazyLock::new(|| {
    let cpu = Options { choice: Choice::Cpu, ..Options::default() };
    let narrowed = |bits| Options { vector_bits: Some(bits), ..cpu };
    [cpu, narrowed(256), narrowed(128), Options { choice: Choice::Gpu, ..cpu }].map(engine)
});

pub fn engine(options: Options) -> Engine {
    block_on(Engine::with(options)).expect("an adapter, which may be Mesa's software one")
}

/// Uniform between −1 and 1.
pub fn noise(seed: u64, length: usize) -> Vec<f32> {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    (0..length).map(|_| random.random_range(-1.0..1.0)).collect()
}

pub struct Case {
    pub graph: Graph,
    pub weights: Weights,
    pub tolerance: f32,
}

impl Case {
    pub fn new(shape: &[usize], network: impl FnOnce(Value<'_>) -> Value<'_>) -> Self {
        let graph = Builder::default();
        graph.output("y", network(graph.input("x", shape)));
        Self::of(graph.finish())
    }

    /// Weights that keep activations near 1.
    pub fn of(graph: Graph) -> Self {
        let weights = graph.params.iter().zip(100..).map(|(param, seed)| {
            let fan_in = param.shape[1..].iter().product::<usize>() as f32;
            let shift = if param.key.ends_with("running_var") { 1.5 } else { 0.0 };
            let values = noise(seed, param.shape.iter().product())
                .into_iter()
                .map(|v| v * (2.0 / fan_in).sqrt().min(1.0) + shift);
            (param.key.clone(), Arc::new(Tensor::new(&param.shape[..], values.collect())))
        });
        Self { weights: weights.collect(), graph, tolerance: TOLERANCE }
    }

    fn shape(&self, input: usize) -> &[usize] {
        &self.graph.nodes[self.graph.inputs[input].1].shape
    }

    /// Just enough random rows for the first input.
    pub fn rows(&self, hop: usize, step: usize, windows: usize) -> Vec<f32> {
        let shape = self.shape(0);
        noise(1, ((windows - 1) * hop + (shape[0] - 1) * step + 1) * shape[1..].iter().product::<usize>())
    }

    pub fn expected(&self, feeds: &[Feed<'_>], window: usize) -> Vec<f32> {
        let cut = |(input, feed): (usize, &Feed<'_>)| {
            let shape = self.shape(input);
            let row = |i| feed.rows.chunks(shape[1..].iter().product()).nth(window * feed.hop + i * feed.step).unwrap();
            Tensor::new(shape, (0..shape[0]).flat_map(row).copied().collect())
        };
        evaluate::graph(&self.graph, &self.weights, &feeds.iter().enumerate().map(cut).collect::<Vec<_>>())
            .remove(0)
            .data
    }

    /// Compares the chosen windows on every backend, and gives the multiply-adds for each window on the first.
    #[track_caller]
    pub fn compare(&self, feeds: &[Feed<'_>], windows: usize, chosen: impl Iterator<Item = usize>) -> u64 {
        self.compare_on(ENGINES.each_ref(), feeds, windows, chosen)
    }

    /// The same on these engines.
    #[track_caller]
    pub fn compare_on<const N: usize>(
        &self,
        engines: [&Engine; N],
        feeds: &[Feed<'_>],
        windows: usize,
        chosen: impl Iterator<Item = usize>,
    ) -> u64 {
        let expected: Vec<_> = chosen.map(|window| (window, self.expected(feeds, window))).collect();
        let work = engines.map(|engine| {
            let program = block_on(engine.compile(&self.graph, &self.weights)).unwrap();
            let mut run = program.start(feeds, windows);
            let found = block_on(run.finish()).unwrap();
            assert_eq!(found.len(), windows * program.output_length());
            for (window, expected) in &expected {
                let context =
                    format!("{}, hop {}, step {}, window {window}", engine.backend(), feeds[0].hop, feeds[0].step);
                assert_within(self.tolerance, &found[window * expected.len()..][..expected.len()], expected, &context);
            }
            run.multiply_adds() / windows as u64
        });
        work[0]
    }

    /// Compares the first and last windows and some between, on random rows.
    #[track_caller]
    pub fn check(&self, hop: usize, step: usize, windows: usize) -> u64 {
        let chosen = (0..windows).step_by(windows / 12 + 1).chain([windows - 1]);
        self.compare(&[Feed { rows: &self.rows(hop, step, windows), hop, step }], windows, chosen)
    }

    /// Checks a few independent samples and a few sliding windows.
    #[track_caller]
    pub fn check_both(&self) {
        self.check(self.shape(0)[0], 1, 3);
        self.check(1, 1, 5);
    }
}

#[track_caller]
pub fn assert_close(found: &[f32], expected: &[f32], context: &str) {
    assert_within(TOLERANCE, found, expected, context);
}

#[track_caller]
fn assert_within(tolerance: f32, found: &[f32], expected: &[f32], context: &str) {
    assert_eq!(found.len(), expected.len(), "{context}");
    for (i, (a, b)) in found.iter().zip(expected).enumerate() {
        assert!((a - b).abs() <= tolerance * b.abs().max(1.0), "{context}: value {i} is {a}, not {b}");
    }
}
