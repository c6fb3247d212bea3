//! Reads inputs on the other cores, from the last towards the first, until it meets the reader that takes them in order.

use std::{
    iter, mem,
    ops::ControlFlow,
    sync::{Arc, Mutex, Weak},
    thread,
};

use fallscope_formats::{Input, Result, pickle};

use super::{
    at_once,
    recognise::{Outcome, read},
};

const MOST_THREADS: usize = 4;
/// Text takes a few times its size while it is parsed, so larger files are left to go one at a time. Pickles take none.
const LARGEST_TEXT: u64 = 128 << 20;

/// A thread holds the lock for as long as it reads.
type Slot = Mutex<State>;

enum State {
    Unread,
    Read(Box<Result<Outcome>>),
    Taken,
}

/// A claim to what another thread may have made of an input. The threads stop at one that was redeemed or dropped.
#[derive(Default)]
pub(super) struct Ticket(Option<Arc<Slot>>);

impl Ticket {
    /// Waits for a thread that has begun the input. `None` if none has, and then none will.
    pub fn redeem(self) -> Option<Result<Outcome>> {
        match mem::replace(&mut *self.0?.lock().ok()?, State::Taken) {
            State::Read(outcome) => Some(*outcome),
            State::Unread | State::Taken => None,
        }
    }
}

/// A ticket for each input. Threads start if they `may`, and there are several inputs and cores.
pub(super) fn tickets(inputs: &[Result<Input>], may: bool) -> Vec<Ticket> {
    let mut tickets: Vec<_> = iter::repeat_with(Ticket::default).take(inputs.len()).collect();
    if cfg!(target_family = "wasm") || !may || inputs.len() < 2 {
        return tickets;
    }
    let job = |(input, ticket): (&Result<Input>, &mut Ticket)| {
        Some((input.as_ref().ok()?.clone(), Arc::downgrade(ticket.0.insert(Arc::new(Mutex::new(State::Unread))))))
    };
    let jobs = Arc::new(Mutex::new(Vec::from_iter(inputs.iter().zip(&mut tickets).skip(1).filter_map(job))));
    for _ in 1..thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS).min(inputs.len()) {
        let jobs = jobs.clone();
        let next_job = move || jobs.lock().ok()?.pop();
        // A thread that the system refuses leaves its inputs to the others.
        _ = thread::Builder::new().spawn(|| iter::from_fn(next_job).try_for_each(|(input, slot)| fill(&slot, &input)));
    }
    tickets
}

/// `None` once there is no more to do.
fn fill(slot: &Weak<Slot>, input: &Input) -> Option<()> {
    let slot = slot.upgrade()?;
    let mut state = slot.lock().ok().filter(|state| matches!(**state, State::Unread))?;
    if input.len() <= LARGEST_TEXT || input.head(16).is_ok_and(|head| pickle::is_pickle(&head)) {
        *state = State::Read(Box::new(at_once(read(input, &mut async |_| ControlFlow::Continue(())))));
    }
    Some(())
}
