//! The worker: it holds the files, runs the pipeline, and tells the page what is on view.
//!
//! Jobs, which can take long, run one after another and pause now and then. The other commands are answered in those
//! pauses, so no borrow of the [`Session`] may be held across an `await`.

mod activity_map;
mod capture;
mod catalogue;
mod exports;
mod measure;
mod models;
mod opening;
mod pool;
mod probe;
mod running;
mod runs;
mod scene;
mod scoring;
mod session;
mod source;
mod stage;

use std::{
    cell::{Cell, RefCell},
    collections::VecDeque,
};

use gloo::{events::EventListener, timers::future::TimeoutFuture};
use session::Session;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::{DedicatedWorkerGlobalScope, MessageChannel, MessageEvent};

use crate::messages::{Command, Event, Measure, Step, Work, pack};

/// The longest that a job runs, in milliseconds, before it lets commands in.
const TURN: f64 = 50.0;

/// A command that waits for its turn.
enum Job {
    Work(u32, Work),
    /// Goes on with work that waited for a model's file.
    Resume,
    Explain(usize),
    Capture(Step),
    Measure(Box<Measure>),
}

thread_local! {
    static SESSION: RefCell<Session> = RefCell::default();
    static JOBS: RefCell<VecDeque<Job>> = RefCell::default();
    static WORKING: Cell<bool> = const { Cell::new(false) };
    static CANCELLED: Cell<bool> = const { Cell::new(false) };
    static LAST_PAUSE: Cell<f64> = const { Cell::new(0.0) };
}

#[wasm_bindgen]
extern "C" {
    /// Milliseconds since the worker started.
    #[wasm_bindgen(js_namespace = performance)]
    fn now() -> f64;
}

fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}

fn post(event: Event) {
    let sent = pack(&event).and_then(|(message, buffers)| scope().post_message_with_transfer(&message, &buffers));
    sent.unwrap_or_else(|thrown| wasm_bindgen::throw_val(thrown));
}

fn session<T>(change: impl FnOnce(&mut Session) -> T) -> T {
    SESSION.with_borrow_mut(change)
}

/// Lets commands in if it is time to, and says whether it was.
async fn pause() -> bool {
    let is_time = now() - LAST_PAUSE.get() > TURN;
    if is_time {
        next_task().await;
        LAST_PAUSE.set(now());
    }
    is_time
}

/// Waits behind the messages that have arrived. Timers in a row would each be held back for 4 ms.
async fn next_task() {
    let channel = MessageChannel::new().unwrap_throw();
    let arrival = js_sys::Promise::new(&mut |arrived, _| channel.port1().set_onmessage(Some(&arrived)));
    channel.port2().post_message(&JsValue::NULL).unwrap_throw();
    JsFuture::from(arrival).await.unwrap_throw();
    channel.port1().close();
}

/// Whether the user has cancelled, or has asked for work that makes the present work pointless.
fn is_overtaken(pointless: impl Fn(&Work) -> bool) -> bool {
    CANCELLED.get()
        || JOBS.with_borrow(|jobs| jobs.iter().any(|job| matches!(job, Job::Work(_, work) if pointless(work))))
}

/// Serves the page for as long as the worker lives.
pub fn listen() {
    let listener = EventListener::new(&scope(), "message", |message| {
        match serde_wasm_bindgen::from_value(message.unchecked_ref::<MessageEvent>().data()) {
            Ok(command) => handle(command),
            Err(error) => wasm_bindgen::throw_val(error.into()),
        }
    });
    listener.forget();
}

fn handle(command: Command) {
    match command {
        Command::Work(number, work) => queue(Job::Work(number, work)),
        Command::Explain(frame) => queue(Job::Explain(frame)),
        Command::Capture(step) => queue(Job::Capture(step)),
        Command::Measure(request) => queue(Job::Measure(request)),
        Command::Help(header, values) => pool::help(header.to_vec(), values),
        Command::Weights(file) => {
            session(|session| session.weights.push(file));
            queue(Job::Resume);
        }
        Command::Cancel => {
            CANCELLED.set(true);
            queue(Job::Resume);
        }
        Command::Show(view) => {
            session(|session| session.show(view));
            // Another recording has another activity map.
            if session(|session| session.runs.mapper().is_some()) {
                queue(Job::Resume);
            }
        }
        Command::Find(submission, selection) => {
            session(|session| post(Event::Found(session.find(submission, &selection))))
        }
        Command::Export(export) => session(|session| post(session.export(export).unwrap_or_else(Event::Failed))),
    }
}

fn queue(job: Job) {
    JOBS.with_borrow_mut(|jobs| jobs.push_back(job));
    if !WORKING.replace(true) {
        spawn_local(async {
            work().await;
            WORKING.set(false);
        });
    }
}

/// Takes the jobs in turn. Results are worked out only once no other change is waiting.
async fn work() {
    loop {
        // Commands that were sent together, such as those of a slider, all arrive first.
        TimeoutFuture::new(0).await;
        LAST_PAUSE.set(now());
        while let Some(job) = JOBS.with_borrow_mut(VecDeque::pop_front) {
            match job {
                Job::Work(number, work) => {
                    CANCELLED.set(false);
                    match work {
                        Work::Open(files, how) => opening::open(files, how).await,
                        Work::Close(path) => opening::close(&path).await,
                        Work::Restore(kept) => opening::restore(kept).await,
                        Work::Choose(choices) => session(|session| session.choose(*choices)),
                    }
                    session(|session| session.owed = Some(number));
                }
                Job::Resume => {}
                Job::Explain(frame) => post(probe::explain(frame).await.map_or_else(Event::Failed, Event::Explained)),
                Job::Capture(step) => capture::take(step).await.unwrap_or_else(|why| post(Event::Failed(why))),
                Job::Measure(request) => post(Event::Measured(measure::measure(*request).await)),
            }
        }
        if session(|session| session.owed.is_some()) && running::bring_up_to_date().await {
            activity_map::refresh().await;
            session(Session::finish);
        }
        activity_map::refresh().await;
        if JOBS.with_borrow(VecDeque::is_empty) {
            return;
        }
    }
}
