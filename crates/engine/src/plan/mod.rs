//! A network as steps of a few kernels over strided memory, for any number of windows.

mod depth_first;
mod lower;
mod planner;
mod product;
mod share;
mod slots;
pub mod spectral;
mod step;
mod view;
pub mod winograd;

use serde::{Deserialize, Serialize};
pub use step::{ADDEND, Axis, Kernel, Line, MOST_AXES, OUT, Product, ROLES, Reach, SCALE, SHIFT, Step, WEIGHT, X};
pub use view::{Count, Place};

use crate::{Error, cpu::Buffer, network::Network};
use planner::Planner;

/// How an input's windows lie in its slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spacing {
    /// One whole window after the other.
    Apart,
    /// Position `i` of window `w` is row `w·hop + i·step`.
    Overlapping { hop: usize, step: usize },
}

/// What a plan depends on, besides the network and the processor.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Variant {
    pub spacings: Vec<Spacing>,
    /// Whether a long convolution along the recording may go through the frequency domain.
    pub spectral: bool,
}

/// What a plan must know of the processor.
#[derive(Clone, Copy)]
pub struct Target {
    /// How many columns of packed weights lie side by side.
    pub panel: usize,
    /// Whether it has a kernel for Winograd's convolution.
    pub winograd: bool,
    /// Whether it gains more from tensors that stay in a cache than it loses from many small steps.
    pub depth_first: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Plan {
    pub steps: Vec<Step>,
    /// A helper gets these apart, as plain values.
    #[serde(skip)]
    pub constants: Vec<Buffer>,
    /// For each reusable piece of memory, the lengths of the tensors that it holds in turn.
    slots: Vec<Vec<Count>>,
    /// Each input's slot and length.
    pub inputs: Vec<(usize, Count)>,
    /// The slot that starts with the windows' outputs.
    pub output: usize,
    pub output_length: usize,
    /// The number of windows in a pass is a multiple of this.
    pub granule: usize,
    /// The multiply-adds of the first granule, and of each further one.
    work: (u64, u64),
}

impl Plan {
    pub fn new(network: &Network, variant: &Variant, target: Target) -> Result<Self, Error> {
        let mut planner = Planner::new(target);
        let (inputs, output) = share::lower(&mut planner, network, variant);
        let output = planner.own_tensor(&output);
        let plan = slots::assign(planner, &inputs, &output);
        if plan.steps.iter().any(|step| step.batch.len().max(step.rows.len()) > MOST_AXES) {
            return Err(Error::Unsupported("a tensor of so many axes"));
        }
        Ok(plan)
    }

    /// How many values each slot must hold.
    pub fn slot_lengths(&self, windows: usize) -> impl Iterator<Item = usize> {
        self.slots.iter().map(move |tensors| tensors.iter().map(|length| length.at(windows)).fold(0, usize::max))
    }

    /// The multiply-adds of a pass.
    pub fn work(&self, windows: usize) -> u64 {
        self.work.0 + self.work.1 * (windows / self.granule - 1) as u64
    }

    /// The multiply-adds of one more window.
    pub fn work_per_window(&self) -> u64 {
        (self.work.1 / self.granule as u64).max(1)
    }

    /// The largest pass for which `fits` holds, give or take an eighth, and at least one granule.
    pub fn largest_pass(&self, fits: impl Fn(usize) -> bool) -> usize {
        let sizes = std::iter::successors(Some(1), |granules| Some(granules + granules / 8 + 1));
        let sizes = sizes.map(|granules| granules * self.granule);
        sizes.take_while(|&windows| windows <= 1 << 18 && fits(windows)).last().unwrap_or(self.granule)
    }
}
