//! Chooses a processor, and falls back when a GPU fails.

use std::{
    num::NonZeroUsize,
    sync::{Arc, OnceLock, atomic::AtomicUsize},
};

use fallscope_graph::{Graph, Weights};

use crate::{Backend, Choice, Error, Program, cpu::Cpu, gpu::Gpu, helpers::Helpers, known_answer, network::Network};

/// How to set an engine up.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// The processor.
    pub choice: Choice,
    /// The CPU's threads; by default one a core. In a browser there is always one, besides any helpers.
    pub threads: Option<NonZeroUsize>,
    /// Treats a software adapter as hardware, so that `auto`'s fallback and hardware's shaders can be tested without a GPU.
    pub accept_software: bool,
    /// The most bits in the CPU's vectors, so that one machine can test the kernels of others. Browsers and ARM have 128.
    pub vector_bits: Option<usize>,
}

/// A processor to run graphs on. Clones share the GPU device, so make one engine and keep it.
#[derive(Clone)]
pub struct Engine {
    pub(crate) cpu: Cpu,
    /// The CPU's threads that are in use, by all runs together.
    pub(crate) busy: Arc<AtomicUsize>,
    pub(crate) helpers: Option<&'static dyn Helpers>,
    gpu: Option<Arc<Gpu>>,
    choice: Choice,
    /// Why `auto` gave the GPU up.
    fallback: Arc<OnceLock<String>>,
}

impl Engine {
    /// Opens the processor of this choice.
    pub async fn new(choice: Choice) -> Result<Self, Error> {
        Self::with(Options { choice, ..Options::default() }).await
    }

    /// Opens a processor. A GPU must first give the CPU's answer on a small network.
    pub async fn with(options: Options) -> Result<Self, Error> {
        let cpu = Cpu::new(options.threads, options.vector_bits);
        let plain = Self {
            cpu,
            busy: Arc::default(),
            helpers: None,
            gpu: None,
            choice: options.choice,
            fallback: Arc::default(),
        };
        if options.choice == Choice::Cpu {
            return Ok(plain);
        }
        match plain.checked_gpu(options).await {
            Ok(gpu) => Ok(Self { gpu, ..plain }),
            Err(reason) => plain.fall_back(reason).map(|()| plain),
        }
    }

    /// Lets these helpers take a share of what runs on the CPU.
    pub fn helped_by(self, helpers: &'static dyn Helpers) -> Self {
        Self { helpers: Some(helpers), ..self }
    }

    async fn checked_gpu(&self, options: Options) -> Result<Option<Arc<Gpu>>, String> {
        let gpu = Some(Arc::new(Gpu::open(options).await?));
        let forced = Self { gpu, choice: Choice::Gpu, ..self.clone() };
        known_answer::check(&forced, self).await?;
        Ok(forced.gpu)
    }

    /// What runs now. It changes when `auto` loses its GPU.
    pub fn backend(&self) -> Backend {
        match self.gpu() {
            Some(gpu) => Backend::Gpu { adapter: gpu.name.clone(), software: gpu.software },
            None => Backend::Cpu {
                instructions: self.cpu.instructions().into(),
                threads: self.cpu.threads + self.helpers.map_or(0, Helpers::count),
                fallback: self.fallback.get().cloned(),
            },
        }
    }

    /// Prepares a graph that has one output. Whatever depends on no input is computed now.
    pub async fn compile(&self, graph: &Graph, weights: &Weights) -> Result<Program, Error> {
        Ok(Program::new(self.clone(), Network::new(graph, weights, self.cpu)?))
    }

    /// Measures the multiply-adds a second that one thread of the CPU can do at most, with the kernels' instructions.
    pub fn peak(&self) -> f64 {
        self.cpu.peak()
    }

    /// Destroys the GPU device as a driver's reset would, for tests of the recovery.
    pub fn lose_device(&self) {
        if let Some(gpu) = &self.gpu {
            gpu.destroy();
        }
    }

    pub(crate) fn gpu(&self) -> Option<&Gpu> {
        self.gpu.as_deref().filter(|_| self.fallback.get().is_none())
    }

    /// Moves all further work to the CPU, unless the GPU was forced.
    pub(crate) fn fall_back(&self, reason: String) -> Result<(), Error> {
        if self.choice == Choice::Gpu {
            return Err(Error::Gpu(reason));
        }
        self.fallback.get_or_init(|| reason);
        Ok(())
    }
}
