//! Further workers that take a share of the CPU's passes. They share no memory, so the page needs no special headers.
//!
//! They start once there is enough work to repay that, and end a few seconds after the last of it. If one cannot start or
//! stops, this worker does all the work from then on.

use std::{cell::RefCell, mem};

use fallscope_pipeline::predict::helpers::{Errand, Held, Helper, Helpers, Outlook, Packed, Reply};
use gloo::timers::callback::Timeout;
use wasm_bindgen_futures::spawn_local;

use super::{now, post, scope};
use crate::{
    browser::connection::Connection,
    messages::{Command, Event, Floats},
};

/// The multiply-adds that start helpers, which take about as long as starting them does: in one run, or in runs that
/// follow one another within `GAP` milliseconds and are each large enough to be shared.
const LEAST_WORK: u64 = 1_000_000_000;
const LEAST_SHARED: u64 = 32_000_000;
const GAP: f64 = 200.0;
/// Each helper takes memory. A light network spends about as long on its input and output, which no helper takes over, so
/// that more would gain little.
const MOST: usize = 7;
const MOST_FOR_LIGHT: usize = 1;
const LIGHT_WINDOW: u64 = 2_000_000;
/// In milliseconds: how long helpers may take to start, and how long they stay without work.
const PATIENCE: u32 = 5000;
const LINGER: u32 = 3000;

/// The engine's way to the helpers.
pub struct Pool;

struct Member {
    connection: Connection,
    held: Held,
    has_started: bool,
    owed: Option<Reply<Vec<f32>>>,
}

#[derive(Default)]
struct State {
    members: Vec<Member>,
    /// The run that waits for members to start.
    waiting: Option<Reply<usize>>,
    /// The members that the latest run was given.
    in_use: usize,
    /// The number of threads that a measurement asks for.
    fixed: Option<usize>,
    has_failed: bool,
    /// When a run last asked for help, and the work of the runs that led up to that.
    streak: (f64, u64),
    timer: Option<Timeout>,
}

thread_local! {
    static STATE: RefCell<State> = RefCell::default();
    /// In a worker that is itself a helper.
    static HELPER: RefCell<Helper> = RefCell::default();
}

/// The machine's cores, as far as the browser tells.
fn cores() -> usize {
    scope().navigator().hardware_concurrency() as usize
}

/// Makes every run use this many threads, or no more than there are cores. `None` leaves it to the size of the work.
pub fn fix_threads(threads: Option<usize>) {
    STATE.with_borrow_mut(|state| state.fixed = threads);
}

/// Does an errand of the worker that started this one. One without a header only asks whether it is there.
pub fn help(header: Vec<u8>, values: Floats) {
    let packed = Packed { header, values: values.into_vec() };
    // SAFETY: only `Pool::send`, in the same module, sends errands, each packed with this helper's own `Held`.
    let run = |helper: &mut Helper| unsafe { helper.run(&packed) };
    let outputs = if packed.header.is_empty() { Vec::new() } else { HELPER.with_borrow_mut(run) };
    post(Event::Helped(Floats::new(&outputs)));
}

fn ask(connection: &Connection, Packed { header, values }: Packed) -> bool {
    connection.send(&Command::Help(header[..].into(), Floats::new(&values))).is_ok()
}

/// Ends the helpers, though not from inside one's listener. The engine does what they still owed.
fn dismiss(has_failed: bool) {
    spawn_local(async move {
        STATE.with_borrow_mut(|state| {
            (state.members, state.waiting, state.timer, state.in_use) = Default::default();
            state.has_failed |= has_failed;
        });
    });
}

fn receive(helper: usize, event: Event) {
    let Event::Helped(outputs) = event else { return };
    STATE.with_borrow_mut(|state| {
        let Some(member) = state.members.get_mut(helper) else { return };
        if mem::replace(&mut member.has_started, true) {
            member.owed.take().map(|reply| reply.send(outputs.into_vec()));
        }
        state.answer();
    });
}

impl State {
    /// Lets a waiting run go on once all members have started, and ends them when they have been idle for long.
    fn answer(&mut self) {
        if self.members.iter().all(|member| member.has_started) {
            self.waiting.take().map(|reply| reply.send(self.in_use));
            self.timer = (!self.members.is_empty()).then(|| Timeout::new(LINGER, expire));
        }
    }

    fn grow(&mut self) -> Option<()> {
        let helper = self.members.len();
        let connection = Connection::nested(move |event| receive(helper, event), |_| dismiss(true)).ok()?;
        ask(&connection, Packed { header: Vec::new(), values: Vec::new() }).then_some(())?;
        self.members.push(Member { connection, held: Held::default(), has_started: false, owed: None });
        self.timer = Some(Timeout::new(PATIENCE, || dismiss(true)));
        Some(())
    }
}

/// One pass can take longer than helpers linger.
fn expire() {
    if STATE.with_borrow(|state| state.members.iter().all(|member| member.owed.is_none())) {
        dismiss(false);
    }
}

impl Helpers for Pool {
    fn gather(&self, outlook: Outlook, answer: Reply<usize>) {
        STATE.with_borrow_mut(|state| {
            let most = if outlook.work < LIGHT_WINDOW { MOST_FOR_LIGHT } else { MOST };
            let left = outlook.windows as u64 * outlook.work;
            let before = if now() - state.streak.0 < GAP { state.streak.1 } else { 0 };
            state.streak = (now(), before + if left >= LEAST_SHARED { left } else { 0 });
            let wanted = match state.fixed {
                _ if state.has_failed => 0,
                Some(threads) => threads.saturating_sub(1),
                None if state.streak.1 >= LEAST_WORK => most.min(state.members.len().max(outlook.windows - 1)),
                None => most.min(state.members.len()),
            };
            state.in_use = wanted.min(cores().saturating_sub(1));
            while state.members.len() < state.in_use {
                if state.grow().is_none() {
                    (state.has_failed, state.in_use) = (true, 0);
                }
            }
            state.waiting = Some(answer);
            state.answer();
        });
    }

    fn send(&self, helper: usize, errand: Errand<'_>, outputs: Reply<Vec<f32>>) {
        STATE.with_borrow_mut(|state| {
            let Some(member) = state.members.get_mut(helper) else { return };
            if ask(&member.connection, errand.pack(&mut member.held)) {
                member.owed = Some(outputs);
            } else {
                dismiss(true);
            }
        });
    }

    fn count(&self) -> usize {
        STATE.with_borrow(|state| state.in_use)
    }
}
