//! Labels several recordings at once, so that short ones fill the cores too, and so that one's input is prepared while
//! another's network runs.

use std::{
    collections::VecDeque,
    ops::ControlFlow,
    sync::{
        atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
        mpsc::{self, Receiver, RecvTimeoutError},
    },
    thread,
    time::Duration,
};

use fallscope_engine::Backend;

use super::{Batch, Error, Options, Prediction, Predictor, Progress};
use crate::open::{Library, RecordingSummary};

/// The most frames in memory at once, unless one recording has more.
const MOST_FRAMES: usize = 1 << 20;

/// What a batch tells of its way.
pub enum Report<'a> {
    /// The share of all frames that is done.
    Progress(f64),
    /// The next recording's result.
    Done(&'a RecordingSummary, Box<Result<Prediction, Error>>),
}

impl Batch {
    /// Labels the recordings, and reports them in order. An error from `report` cancels the rest.
    pub fn predict<E>(
        &self,
        library: &Library,
        predictor: &Predictor,
        options: Options,
        mut report: impl FnMut(Report<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        let threads = if let Backend::Cpu { threads, .. } = predictor.backend() { threads } else { 1 };
        let (summaries, total) = (library.recordings(), self.frames(library).max(1) as f64);
        let (cancelled, done) = (AtomicBool::new(false), AtomicUsize::new(0));
        let label = |index: usize, recording: Result<_, _>| {
            let (summary, mut counted) = (&summaries[index], 0);
            let mut count = |share: f64| {
                let frames = counted.max((share * summary.frames as f64) as usize);
                done.fetch_add(frames - std::mem::replace(&mut counted, frames), Relaxed);
                if cancelled.load(Relaxed) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            };
            let progress = async |Progress { share, .. }: Progress<'_>| count(share);
            let result = recording.map_err(Error::Read).and_then(|recording| {
                pollster::block_on(predictor.predict(&recording, self.features(&summary.name), options, progress))
            });
            _ = count(1.0);
            result
        };
        thread::scope(|scope| {
            let (mut waiting, mut running) = (self.recordings.iter().copied().peekable(), VecDeque::new());
            let mut in_turn = || loop {
                // Recordings are read here, in order, which a compressed archive needs.
                while let Some(index) = waiting.next_if(|&next| has_room(&running, next, summaries, threads)) {
                    let (recording, (sender, receiver), label) = (library.load(index), mpsc::channel(), &label);
                    scope.spawn(move || _ = sender.send(label(index, recording)));
                    running.push_back((index, receiver));
                }
                let Some((index, receiver)) = running.front() else { return Ok(()) };
                match receiver.recv_timeout(Duration::from_millis(100)) {
                    Ok(result) => {
                        report(Report::Done(&summaries[*index], Box::new(result)))?;
                        running.pop_front();
                    }
                    Err(RecvTimeoutError::Timeout) => {}
                    // The scope passes that thread's panic on.
                    Err(RecvTimeoutError::Disconnected) => return Ok(()),
                }
                report(Report::Progress(done.load(Relaxed) as f64 / total))?;
            };
            let result = in_turn();
            cancelled.store(true, Relaxed);
            result
        })
    }
}

fn has_room<T>(
    running: &VecDeque<(usize, Receiver<T>)>,
    next: usize,
    all: &[RecordingSummary],
    threads: usize,
) -> bool {
    let frames: usize = running.iter().map(|(index, _)| all[*index].frames).sum();
    running.is_empty() || running.len() < threads && frames + all[next].frames <= MOST_FRAMES
}
