//! Splits a large table's blocks on every core, while their reader takes them in order.

use std::{
    io::{self, Read},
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
const LEAD: usize = 4;

type Outcome = io::Result<Option<Block>>;

/// The reader's end. The threads stop when it is dropped.
pub(super) struct Ahead {
    /// A promise of each block, in the file's order.
    promised: mpsc::Receiver<mpsc::Receiver<Outcome>>,
    /// Blocks whose memory can be used again. Their number bounds the lead.
    spare: mpsc::Sender<Block>,
}

impl Ahead {
    /// Gives `file` back where there is one core, as in a browser.
    pub fn start<R: Read + Send + 'static>(file: Cutter<R>, dialect: Dialect) -> Result<Self, Cutter<R>> {
        let threads = thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS);
        if threads == 1 {
            return Err(file);
        }
        let ((promises, promised), (spare, spares)) = (mpsc::channel(), mpsc::channel());
        (0..threads * LEAD).for_each(|_| _ = spare.send(Block::default()));
        let shared = Arc::new(Mutex::new((file, spares, promises)));
        for shared in std::iter::repeat_n(shared, threads) {
            let take_turn = move || {
                let (keep, promise) = mpsc::sync_channel(1);
                let (file, spares, promises) = &mut *shared.lock().ok()?;
                let block = file.next(spares.recv().ok()?);
                promises.send(promise).ok().map(|()| (block, keep))
            };
            thread::spawn(move || {
                while let Some((block, keep)) = take_turn() {
                    _ = keep.send(block.map(|block| block.map(|block| block.split(dialect, true))));
                }
            });
        }
        Ok(Self { promised, spare })
    }

    /// The next block, in exchange for one that has been read.
    pub fn next(&mut self, used: Block) -> Outcome {
        _ = self.spare.send(used);
        self.promised.recv().and_then(|promise| promise.recv()).map_err(io::Error::other)?
    }
}
