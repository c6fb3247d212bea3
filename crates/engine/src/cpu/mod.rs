//! Runs plans on the CPU. Each thread takes whole passes through memory of its own, so threads never wait for a step.

mod buffer;
pub mod helpers;
mod kernels;
mod vector;

use std::{num::NonZeroUsize, sync::Mutex, thread};

use fallscope_graph::Tensor;

pub use buffer::Buffer;

use crate::{
    Error,
    feed::Rows,
    lock,
    network::{Layer, Network},
    plan::{Plan, Target, Variant},
    program::Pass,
};
use kernels::{Instructions, Scratch};

/// The most values in a thread's slots, unless one window needs more.
const MOST_VALUES: usize = 4 << 20;
/// The multiply-adds that a pass should have for each weight that it reads from memory, and in any case.
const WORK_PER_WEIGHT: u64 = 96;
const LEAST_WORK: u64 = 16_000_000;
/// How many times the work that a pass repeats of the one before it should be outweighed.
const WORK_PER_OVERLAP: u64 = 32;

#[derive(Clone, Copy)]
pub struct Cpu {
    pub threads: usize,
    instructions: Instructions,
}

/// One thread's memory.
#[derive(Default)]
struct Arena {
    slots: Vec<Buffer>,
    scratch: Scratch,
}

/// The arenas that no thread is using.
#[derive(Default)]
pub struct Arenas(Mutex<Vec<Arena>>);

impl Cpu {
    pub fn new(threads: Option<NonZeroUsize>, vector_bits: Option<usize>) -> Self {
        let threads = threads.or_else(|| thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get);
        let instructions = Instructions::widest(vector_bits.unwrap_or(usize::MAX));
        Self { threads: if cfg!(target_arch = "wasm32") { 1 } else { threads }, instructions }
    }

    pub fn instructions(self) -> &'static str {
        self.instructions.name()
    }

    pub fn with_threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    pub fn peak(self) -> f64 {
        self.instructions.peak()
    }

    pub fn target(self) -> Target {
        Target { panel: self.instructions.tile().1, winograd: true, depth_first: true }
    }

    /// The windows in a pass: as few as will repay its fixed costs, so that its tensors stay in the caches.
    pub fn capacity(self, plan: &Plan) -> usize {
        let weights: u64 = plan.constants.iter().map(|constant| constant.len() as u64).sum();
        let overlap = plan.work(plan.granule).saturating_sub(plan.work_per_window() * plan.granule as u64);
        let enough = (weights * WORK_PER_WEIGHT).max(overlap * WORK_PER_OVERLAP).max(LEAST_WORK);
        let fits = |windows| plan.work(windows) <= enough && plan.slot_lengths(windows).sum::<usize>() <= MOST_VALUES;
        // A window is one row of a dense layer's product, as a granule is in the frequency domain, and rows should fill
        // whole tiles.
        let windows = plan.largest_pass(fits);
        let rows = 2 * self.instructions.tile().0;
        windows.next_multiple_of(if plan.granule > 1 || windows > 2 * rows { rows * plan.granule } else { 1 })
    }

    /// The result of a layer that reads only constants.
    pub fn constant(self, layer: Layer) -> Result<Tensor, Error> {
        let shape = layer.shape.clone();
        let plan = Plan::new(&Network::of(layer), &Variant::default(), self.target())?;
        Ok(Tensor::new(shape, self.execute(&plan, 1, &mut Arena::default(), |_| ()).to_vec()))
    }

    /// The outputs of these passes, in order.
    pub fn run(self, passes: &[Pass], feeds: &[Rows<'_>], arenas: &Arenas) -> Vec<f32> {
        let mut outputs = vec![0.0; passes.iter().map(Pass::outputs).sum()];
        let mut rest = &mut outputs[..];
        let jobs = Mutex::new(passes.iter().map_while(|pass| Some((pass, rest.split_off_mut(..pass.outputs())?))));
        let work = || {
            let mut arena = lock(&arenas.0).pop().unwrap_or_default();
            for (pass, outputs) in std::iter::from_fn(|| lock(&jobs).next()) {
                let stage = |slots: &mut [Buffer]| {
                    for (rows, slot, length) in pass.inputs(feeds) {
                        rows.stage(pass.windows.clone(), &mut slots[slot][..length]);
                    }
                };
                let computed = self.execute(&pass.prepared.plan, pass.computed(), &mut arena, stage);
                outputs.copy_from_slice(&computed[..outputs.len()]);
            }
            lock(&arenas.0).push(arena);
        };
        #[cfg(target_arch = "wasm32")]
        work();
        #[cfg(not(target_arch = "wasm32"))]
        thread::scope(|scope| {
            // A thread that the system refuses leaves its passes to the others.
            (1..self.threads.min(passes.len())).for_each(|_| _ = thread::Builder::new().spawn_scoped(scope, work));
            work();
        });
        outputs
    }

    fn execute<'a>(
        self,
        plan: &Plan,
        windows: usize,
        arena: &'a mut Arena,
        stage: impl FnOnce(&mut [Buffer]),
    ) -> &'a [f32] {
        for (slot, length) in plan.slot_lengths(windows).enumerate() {
            match arena.slots.get_mut(slot) {
                Some(buffer) if buffer.len() < length => *buffer = Buffer::zeros(length),
                Some(_) => {}
                None => arena.slots.push(Buffer::zeros(length)),
            }
        }
        stage(&mut arena.slots);
        // SAFETY: the slots have just been given the lengths that the plan asks for.
        unsafe { self.instructions.run(plan, windows, &mut arena.slots, &mut arena.scratch) };
        &arena.slots[plan.output][..windows * plan.output_length]
    }
}
