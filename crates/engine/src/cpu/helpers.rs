//! Hands passes to processors that share no memory with this one, such as a browser's workers.
//!
//! A helper knows no model. It is sent a plan once and then only staged inputs, and gives the bits that a thread would.

use futures_channel::oneshot;
use serde::{Deserialize, Serialize};

use super::{Arena, Arenas, Buffer, Cpu, kernels::Instructions};
use crate::{feed::Rows, plan::Plan, program::Pass};

/// The way to some [`Helper`]s.
pub trait Helpers: Send + Sync {
    /// Asks for help with a chunk, and answers with the number of helpers once they are ready for errands.
    fn gather(&self, outlook: Outlook, answer: Reply<usize>);

    /// Has one of them do an errand.
    fn send(&self, helper: usize, errand: Errand<'_>, outputs: Reply<Vec<f32>>);

    /// How many there are now.
    fn count(&self) -> usize;
}

/// How much a run has left to do.
#[derive(Clone, Copy, Debug)]
pub struct Outlook {
    /// The number of windows.
    pub windows: usize,
    /// The multiply-adds of each.
    pub work: u64,
}

/// Where an answer goes. If it is dropped, the engine does the work itself.
pub type Reply<T> = oneshot::Sender<T>;

/// Some passes of one plan.
pub struct Errand<'a> {
    instructions: Instructions,
    passes: &'a [Pass],
    feeds: &'a [Rows<'a>],
}

/// Which plan a helper holds.
#[derive(Default)]
pub struct Held(Option<u64>);

/// An errand on its way.
pub struct Packed {
    /// What to do.
    pub header: Vec<u8>,
    /// The constants of a new plan, then each pass's inputs.
    pub values: Vec<f32>,
}

#[derive(Serialize, Deserialize)]
struct Header<P> {
    instructions: Instructions,
    /// A plan with the lengths of its constants, unless the helper has it.
    plan: Option<(P, Vec<usize>)>,
    /// Each pass's windows and output values.
    passes: Vec<(usize, usize)>,
}

impl Errand<'_> {
    /// The errand for a helper, which will then hold its plan.
    pub fn pack(self, held: &mut Held) -> Packed {
        let (prepared, mut values) = (&self.passes[0].prepared, Vec::new());
        let plan = (held.0.replace(prepared.id) != Some(prepared.id)).then(|| {
            prepared.plan.constants.iter().for_each(|constant| values.extend_from_slice(constant));
            (&prepared.plan, prepared.plan.constants.iter().map(|constant| constant.len()).collect())
        });
        for pass in self.passes {
            for (rows, _, length) in pass.inputs(self.feeds) {
                let start = values.len();
                values.resize(start + length, 0.0);
                rows.stage(pass.windows.clone(), &mut values[start..]);
            }
        }
        let passes = self.passes.iter().map(|pass| (pass.computed(), pass.outputs())).collect();
        let header = postcard::to_vec(&Header { instructions: self.instructions, plan, passes });
        Packed { header: header.expect("plain data"), values }
    }
}

/// The far end, which does errands.
#[derive(Default)]
pub struct Helper {
    plan: Option<Plan>,
    arena: Arena,
}

impl Helper {
    /// The outputs of an errand.
    ///
    /// # Safety
    /// This helper must be given, unchanged and in order, what the same build on the same machine packed with one [`Held`].
    /// The kernels trust a plan to stay within its memory.
    pub unsafe fn run(&mut self, packed: &Packed) -> Vec<f32> {
        let header: Header<Plan> = postcard::from_bytes(&packed.header).expect("a header");
        let mut values = &packed.values[..];
        let mut take = |length: usize| values.split_off(..length).expect("the values that the header names");
        if let Some((plan, lengths)) = header.plan {
            *self = Self::default();
            let constants = lengths.into_iter().map(|length| Buffer::from(take(length))).collect();
            self.plan.insert(plan).constants = constants;
        }
        let (cpu, plan) = (Cpu { threads: 1, instructions: header.instructions }, self.plan.as_ref().expect("a plan"));
        let mut outputs = Vec::new();
        for (windows, wanted) in header.passes {
            let stage = |slots: &mut [Buffer]| {
                for (slot, length) in &plan.inputs {
                    slots[*slot][..length.at(windows)].copy_from_slice(take(length.at(windows)));
                }
            };
            outputs.extend_from_slice(&cpu.execute(plan, windows, &mut self.arena, stage)[..wanted]);
        }
        outputs
    }
}

impl Cpu {
    /// As [`Self::run`], with equal shares of the passes going to `count` helpers.
    pub async fn run_helped(
        self,
        (helpers, count): (&dyn Helpers, usize),
        passes: &[Pass],
        feeds: &[Rows<'_>],
        arenas: &Arenas,
    ) -> Vec<f32> {
        let mut shares = passes.chunks(passes.len().div_ceil(count + 1));
        let own = shares.next().unwrap_or_default();
        let send = |(helper, passes): (usize, _)| {
            let (errand, (reply, answer)) =
                (Errand { instructions: self.instructions, passes, feeds }, oneshot::channel());
            if errand.passes.iter().all(|pass| pass.prepared.id == errand.passes[0].prepared.id) {
                helpers.send(helper, errand, reply);
            }
            (passes, answer)
        };
        let answers: Vec<_> = shares.enumerate().map(send).collect();
        let mut outputs = self.run(own, feeds, arenas);
        for (passes, answer) in answers {
            outputs.extend(answer.await.unwrap_or_else(|_| self.run(passes, feeds, arenas)));
        }
        outputs
    }
}
