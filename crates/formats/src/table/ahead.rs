//! Splits a large table's blocks on every core, while their reader takes them in order.

use std::{
    io::{self, Read},
    iter,
    sync::{Arc, Mutex, mpsc},
    thread,
};

use super::{
    Dialect,
    block::{Block, Cutter},
};

/// Beyond this, the reader of the rows cannot keep up.
const MOST_THREADS: usize = 6;
/// The blocks that each thread may be ahead by.
const LEAD: usize = 3;

type Outcome = io::Result<Option<Block>>;

/// The reader's end. The threads stop when it is dropped.
pub(super) struct Ahead {
    /// A promise of each block, in the file's order.
    promised: mpsc::Receiver<mpsc::Receiver<Outcome>>,
    /// Blocks whose memory can be used again. Their number bounds the lead.
    spare: mpsc::Sender<Block>,
    /// Promises the next block, and then makes it in this one's memory.
    take_turn: Arc<dyn Fn(Block) -> Option<()> + Send + Sync>,
}

impl Ahead {
    /// Starts a thread for each core but the reader's.
    pub fn start<R: Read + Send + 'static>(file: Cutter<R>, dialect: Dialect) -> Self {
        let ((promises, promised), (spare, spares)) = (mpsc::channel(), mpsc::channel());
        let (file, spares) = (Mutex::new(file), Arc::new(Mutex::new(spares)));
        let take_turn = Arc::new(move |spare| {
            let ((keep, promise), mut file) = (mpsc::sync_channel(1), file.lock().ok()?);
            promises.send(promise).ok()?;
            let block = file.next(spare);
            drop(file);
            keep.send(block.map(|block| block.map(|block| block.split(dialect, true)))).ok()
        });
        for _ in 1..thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS) {
            (0..LEAD).for_each(|_| _ = spare.send(Block::default()));
            let (take_turn, spares) = (take_turn.clone(), spares.clone());
            let next_spare = move || spares.lock().ok()?.recv().ok();
            // A thread that the system refuses leaves its turns to the others.
            _ = thread::Builder::new().spawn(move || iter::from_fn(next_spare).try_for_each(&*take_turn));
        }
        Self { promised, spare, take_turn }
    }

    /// The next block, in exchange for one that has been read. If it is not ready, the reader takes a turn meanwhile.
    pub fn next(&mut self, used: Block) -> Outcome {
        let promise = self.promised.try_recv();
        if let Ok(Ok(ready)) = promise.as_ref().map(mpsc::Receiver::try_recv) {
            _ = self.spare.send(used);
            return ready;
        }
        (self.take_turn)(used);
        let promise = promise.or_else(|_| self.promised.try_recv()).map_err(io::Error::other)?;
        promise.recv().map_err(io::Error::other)?
    }
}
