//! Finishes a plan: drops unused steps and constants, and lets tensors take turns in a few slots.

use std::collections::HashMap;

use super::{Count, OUT, Place, Plan, Step, planner::Planner, view::View};
use crate::cpu::Buffer;

/// The size of pass for which slots are matched to tensors, in granules.
const TYPICAL_PASS: usize = 16;

struct Slots<'a> {
    lengths: &'a [Count],
    windows: usize,
    /// The slot of each tensor that has been written.
    of: HashMap<usize, usize>,
    held: Vec<Vec<Count>>,
    /// The one freed last, and so most likely still in a cache, comes last.
    free: Vec<usize>,
}

pub fn assign(mut planner: Planner, inputs: &[View], output: &View) -> Plan {
    let tensor = |view: &View| if let Place::Slot(id) = view.place { id } else { unreachable!("it varies") };
    let mut last_use = vec![None; planner.tensors.len()];
    last_use[tensor(output)] = Some(usize::MAX);
    let mut steps = Vec::new();
    for (number, step) in std::mem::take(&mut planner.steps).into_iter().enumerate().rev() {
        if matches!(step.operands[OUT], Some((Place::Slot(id), _)) if last_use[id].is_some()) {
            check_bounds(&planner, &step);
            tensors(&step).for_each(|id| _ = last_use[id].get_or_insert(number));
            steps.push((number, step));
        }
    }

    let (granule, windows) = (planner.granule, planner.granule * TYPICAL_PASS);
    let mut slots =
        Slots { lengths: &planner.tensors, windows, of: HashMap::new(), held: Vec::new(), free: Vec::new() };
    let inputs = inputs.iter().map(tensor).map(|id| (slots.slot(id), planner.tensors[id])).collect();
    let (mut constants, mut kept) = (Vec::new(), HashMap::new());
    let place = |(number, mut step): (usize, Step)| {
        let ending: Vec<usize> = tensors(&step).filter(|&id| last_use[id] == Some(number)).collect();
        for (place, _) in step.operands.iter_mut().flatten() {
            match place {
                Place::Slot(id) => *id = slots.slot(*id),
                Place::Constant(id) => {
                    *id = *kept.entry(*id).or_insert_with(|| {
                        constants.push(Buffer::from(&planner.constants[*id].data[..]));
                        constants.len() - 1
                    });
                }
            }
        }
        slots.free.extend(ending.iter().filter_map(|id| slots.of.remove(id)));
        step
    };
    let steps: Vec<Step> = steps.into_iter().rev().map(place).collect();
    let [one, two] = [granule, 2 * granule].map(|windows| steps.iter().map(|step| step.work(windows)).sum::<u64>());
    let (output_length, output) = (output.pitch, slots.slot(tensor(output)));
    Plan { steps, constants, slots: slots.held, inputs, output, output_length, granule, work: (one, two - one) }
}

fn tensors(step: &Step) -> impl Iterator<Item = usize> {
    step.operands.iter().flatten().filter_map(|(place, _)| if let Place::Slot(id) = place { Some(*id) } else { None })
}

/// The CPU's kernels rely on this. Both sides grow linearly, so two sizes of pass prove it for all.
fn check_bounds(planner: &Planner, step: &Step) {
    for (role, operand) in step.operands.iter().enumerate() {
        let Some((place, offset)) = *operand else { continue };
        let room = |windows: usize| {
            let length = match place {
                Place::Slot(id) => planner.tensors[id].at(windows),
                Place::Constant(id) => planner.constants[id].data.len(),
            };
            length.checked_sub(offset + step.extent(role, windows, planner.target.panel) + 1)
        };
        let (one, two) = (room(planner.granule), room(2 * planner.granule));
        assert!(one.is_some() && two >= one, "operand {role} stays within its tensor in {step:?}");
    }
}

impl Slots<'_> {
    /// The tensor's slot: at first the tightest free one that holds it, else the largest free one, else a new one.
    fn slot(&mut self, tensor: usize) -> usize {
        if let Some(&slot) = self.of.get(&tensor) {
            return slot;
        }
        let needed = self.lengths[tensor].at(self.windows);
        let misfit = |&position: &usize| {
            let size = self.held[self.free[position]].iter().map(|length| length.at(self.windows)).fold(0, usize::max);
            (size < needed, size.abs_diff(needed))
        };
        let slot = match (0..self.free.len()).rev().min_by_key(misfit) {
            Some(position) => self.free.remove(position),
            None => {
                self.held.push(Vec::new());
                self.held.len() - 1
            }
        };
        if !self.held[slot].contains(&self.lengths[tensor]) {
            self.held[slot].push(self.lengths[tensor]);
        }
        self.of.insert(tensor, slot);
        slot
    }
}
