//! A compiled graph, and the plans that have been made for it.

use std::{
    ops::Range,
    sync::{
        Arc, Mutex,
        atomic::{AtomicU64, AtomicUsize, Ordering},
    },
};

use crate::{
    Engine, Error, Feed, Run,
    cpu::Arenas,
    feed::Rows,
    gpu::{self, Gpu},
    lock,
    network::Network,
    plan::{Plan, Variant},
};

/// How many plans a program keeps. Each holds a copy of the weights.
const KEPT_PLANS: usize = 4;

/// A graph with its weights, ready to run any number of times. Natively, several threads may run it at once.
pub struct Program {
    pub(crate) engine: Engine,
    pub(crate) network: Network,
    pub(crate) arenas: Arenas,
    /// What all its runs have cost.
    pub(crate) spent: AtomicU64,
    /// The one used last comes last.
    plans: Mutex<Vec<Arc<Prepared>>>,
}

/// A plan for one processor.
pub(crate) struct Prepared {
    /// No other plan of this process has it.
    pub id: u64,
    variant: Variant,
    on_gpu: bool,
    pub plan: Plan,
    /// The windows in a full pass.
    pub capacity: usize,
    /// How many full passes may be joined into one.
    pub most_joined: usize,
    /// How many full passes the GPU gets through in a chunk, as far as is known.
    pub gpu_rounds: AtomicUsize,
    /// The plan's shaders and buffers, from its first pass on the GPU.
    pub resident: Mutex<Option<gpu::Resident>>,
}

/// Consecutive windows that go through a plan together.
pub(crate) struct Pass {
    pub prepared: Arc<Prepared>,
    pub windows: Range<usize>,
}

impl Pass {
    /// The windows that the plan computes, of which the last few may be surplus.
    pub fn computed(&self) -> usize {
        self.windows.len().next_multiple_of(self.prepared.plan.granule)
    }

    /// How many output values are wanted.
    pub fn outputs(&self) -> usize {
        self.windows.len() * self.prepared.plan.output_length
    }

    /// For each input: its rows, its slot, and how many values go there.
    pub fn inputs<'r>(&self, feeds: &'r [Rows<'r>]) -> impl Iterator<Item = (&'r Rows<'r>, usize, usize)> {
        let inputs = feeds.iter().zip(&self.prepared.plan.inputs);
        inputs.map(|(rows, (slot, length))| (rows, *slot, length.at(self.computed())))
    }
}

impl Program {
    pub(crate) fn new(engine: Engine, network: Network) -> Self {
        Self { engine, network, arenas: Arenas::default(), spent: AtomicU64::new(0), plans: Mutex::default() }
    }

    /// Begins a run over `windows` windows, with one feed for each of the graph's inputs.
    pub fn start<'a>(&'a self, feeds: &[Feed<'a>], windows: usize) -> Run<'a> {
        Run::new(self, feeds, windows)
    }

    /// How many values each window gives.
    pub fn output_length(&self) -> usize {
        self.network.output_shape.iter().product()
    }

    /// The multiply-adds of all its runs so far, counted as [`Run::multiply_adds`] does.
    pub fn multiply_adds(&self) -> u64 {
        self.spent.load(Ordering::Relaxed)
    }

    pub(crate) fn prepared(&self, variant: Variant, gpu: Option<&Gpu>) -> Result<Arc<Prepared>, Error> {
        let mut plans = lock(&self.plans);
        let prepared = match plans.iter().position(|own| own.variant == variant && own.on_gpu == gpu.is_some()) {
            Some(position) => plans.remove(position),
            None => {
                let cpu = self.engine.cpu;
                let plan = Plan::new(&self.network, &variant, if gpu.is_some() { gpu::TARGET } else { cpu.target() })?;
                let capacity = gpu.map_or_else(|| cpu.capacity(&plan), |gpu| gpu.capacity(&plan));
                static MADE: AtomicU64 = AtomicU64::new(0);
                let id = MADE.fetch_add(1, Ordering::Relaxed);
                Arc::new(Prepared {
                    id,
                    variant,
                    on_gpu: gpu.is_some(),
                    most_joined: gpu.map_or(1, |gpu| gpu.most_joined(&plan, capacity)),
                    gpu_rounds: AtomicUsize::new(1),
                    plan,
                    capacity,
                    resident: Mutex::default(),
                })
            }
        };
        if plans.len() == KEPT_PLANS {
            plans.remove(0);
        }
        plans.push(prepared.clone());
        Ok(prepared)
    }
}
