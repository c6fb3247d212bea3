//! Cuts a run into chunks that take about a tenth of a second, and those into passes.

use std::{
    ops::Range,
    sync::{Arc, atomic::Ordering},
};

use futures_channel::oneshot;
use web_time::Instant;

use crate::{
    Error, Feed, Program,
    cpu::Cpu,
    feed::Rows,
    gpu::Gpu,
    helpers::Outlook,
    plan::{Variant, spectral},
    program::{Pass, Prepared},
};

const CHUNK_SECONDS: f64 = 0.1;
/// The most output values in a chunk of several passes.
const CHUNK_VALUES: usize = 1 << 22;
/// The fewest multiply-adds that repay starting a thread.
const THREAD_WORK: u64 = 8_000_000;

/// A program on its way through some windows. Dropping it cancels the rest.
pub struct Run<'a> {
    program: &'a Program,
    feeds: Result<Vec<Rows<'a>>, Error>,
    left: Range<usize>,
    /// The passes that each thread makes in the next chunk.
    rounds: usize,
    /// What the chunks so far have cost.
    multiply_adds: u64,
}

impl<'a> Run<'a> {
    pub(crate) fn new(program: &'a Program, feeds: &[Feed<'a>], windows: usize) -> Self {
        let shapes = &program.network.input_shapes;
        let feeds = if feeds.len() == shapes.len() {
            feeds.iter().zip(shapes).map(|(&feed, shape)| Rows::new(feed, shape, windows)).collect()
        } else {
            Err(Error::Feed(format!("it takes {} inputs, not {}", shapes.len(), feeds.len())))
        };
        Self { program, feeds, left: 0..windows, rounds: 1, multiply_adds: 0 }
    }

    /// The outputs of the next windows, in order, or `None` after the last.
    pub async fn next(&mut self) -> Result<Option<Vec<f32>>, Error> {
        let feeds = self.feeds.as_deref().map_err(Error::clone)?;
        let engine = &self.program.engine;
        while !self.left.is_empty() {
            let gpu = engine.gpu();
            let long = self.prepared(feeds, gpu, self.left.end >= spectral::FEWEST_WINDOWS)?;
            let helpers = if gpu.is_some() { 0 } else { self.gather(&long).await };
            // Runs that go on at the same time share the threads.
            let free = engine.cpu.threads.saturating_sub(engine.busy.load(Ordering::Relaxed)).max(1);
            let threads = if gpu.is_some() { 1 } else { free };
            if gpu.is_some() {
                self.rounds = long.gpu_rounds.load(Ordering::Relaxed);
            }
            let passes = self.passes(feeds, gpu, &long, threads + helpers)?;
            let start = Instant::now();
            let outputs = match gpu {
                Some(gpu) => gpu.run(&passes, feeds).await,
                None => Ok(self.on_cpu(engine.cpu.with_threads(threads), helpers, &passes, feeds).await),
            };
            match outputs {
                Ok(outputs) => {
                    // Browsers blur their clocks, so a short chunk may seem to take no time.
                    let growth = (CHUNK_SECONDS / start.elapsed().as_secs_f64()).min(8.0);
                    let most = self.rounds * CHUNK_VALUES / outputs.len();
                    self.rounds = ((self.rounds as f64 * growth) as usize).min(most).max(1);
                    self.left.start += outputs.len() / self.program.output_length();
                    // A run's last chunk may be short, and so says nothing of the pace.
                    if !self.left.is_empty() || growth < 1.0 {
                        long.gpu_rounds.store(self.rounds, Ordering::Relaxed);
                    }
                    let work = passes.iter().map(|pass| pass.prepared.plan.work(pass.computed())).sum::<u64>();
                    self.multiply_adds += work;
                    self.program.spent.fetch_add(work, Ordering::Relaxed);
                    return Ok(Some(outputs));
                }
                Err(reason) => {
                    engine.fall_back(reason)?;
                    self.rounds = 1;
                }
            }
        }
        Ok(None)
    }

    /// The outputs of all remaining windows.
    pub async fn finish(&mut self) -> Result<Vec<f32>, Error> {
        let mut outputs = Vec::new();
        while let Some(chunk) = self.next().await? {
            outputs.extend(chunk);
        }
        Ok(outputs)
    }

    /// The multiply-adds done so far, after all rewrites. An element-wise result counts as one.
    pub fn multiply_adds(&self) -> u64 {
        self.multiply_adds
    }

    /// The plan for these feeds, in the frequency domain if that `may` and can be.
    fn prepared(&self, feeds: &[Rows<'_>], gpu: Option<&Gpu>, may: bool) -> Result<Arc<Prepared>, Error> {
        let spectral = may && spectral::may_apply(&self.program.network);
        self.program.prepared(Variant { spacings: feeds.iter().map(Rows::spacing).collect(), spectral }, gpu)
    }

    /// The number of helpers that are ready for the next chunk.
    async fn gather(&self, prepared: &Prepared) -> usize {
        let Some(helpers) = self.program.engine.helpers else { return 0 };
        let (reply, answer) = oneshot::channel();
        helpers.gather(Outlook { windows: self.left.len(), work: prepared.plan.work_per_window() }, reply);
        answer.await.unwrap_or(0)
    }

    async fn on_cpu(&self, cpu: Cpu, count: usize, passes: &[Pass], feeds: &[Rows<'_>]) -> Vec<f32> {
        let Program { engine, arenas, .. } = self.program;
        if let Some(helpers) = engine.helpers.filter(|_| count > 0) {
            return cpu.run_helped((helpers, count), passes, feeds, arenas).await;
        }
        let threads = cpu.threads.min(passes.len());
        engine.busy.fetch_add(threads, Ordering::Relaxed);
        let outputs = cpu.run(passes, feeds, arenas);
        engine.busy.fetch_sub(threads, Ordering::Relaxed);
        outputs
    }

    /// The next chunk. How it is cut depends on threads and timing, but no window's arithmetic does.
    fn passes(
        &self,
        feeds: &[Rows<'_>],
        gpu: Option<&Gpu>,
        long: &Arc<Prepared>,
        threads: usize,
    ) -> Result<Vec<Pass>, Error> {
        let count = threads.saturating_mul(self.rounds);
        if long.plan.granule == 1 {
            let joined = self.rounds.min(long.most_joined);
            let most = joined * long.capacity;
            let passes = self.left.len().div_ceil(most).next_multiple_of(threads);
            let fewest = THREAD_WORK.div_ceil(long.plan.work_per_window()) as usize;
            let size = self.left.len().div_ceil(passes).max(fewest).min(most);
            return Ok(cut(long, self.left.clone(), size).take(count / joined).collect());
        }
        let mut passes = Vec::new();
        for pass in cut(long, self.left.clone(), long.capacity).take(count) {
            if feeds.iter().all(|rows| rows.is_even(pass.windows.clone(), spectral::LARGEST_OUTLIER)) {
                passes.push(pass);
            } else {
                let direct = self.prepared(feeds, gpu, false)?;
                passes.extend(cut(&direct, pass.windows, direct.capacity));
            }
        }
        Ok(passes)
    }
}

fn cut(prepared: &Arc<Prepared>, windows: Range<usize>, size: usize) -> impl Iterator<Item = Pass> {
    let end = windows.end;
    windows.step_by(size).map(move |start| Pass { prepared: prepared.clone(), windows: start..end.min(start + size) })
}

#[cfg(test)]
mod tests {
    use pollster::block_on;

    use super::*;
    use crate::{Choice, Engine, Options, known_answer};

    #[test]
    fn a_gpu_that_has_proved_quick_joins_passes_and_gives_the_same_outputs() {
        let engine =
            block_on(Engine::with(Options { choice: Choice::Gpu, accept_software: true, ..Options::default() }));
        let (graph, weights) = known_answer::network();
        let program = block_on(engine.unwrap().compile(&graph, &weights)).unwrap();
        let rows = known_answer::wave(1 << 21);
        let feeds = [Feed { rows: &rows, hop: 1, step: 1 }];
        let mut run = program.start(&feeds, 1);
        let (staged, gpu) = (run.feeds.as_ref().unwrap(), program.engine.gpu());
        let plan = run.prepared(staged, gpu, false).unwrap();
        let windows = 2 * plan.capacity;
        (run.left, run.rounds) = (0..windows, 2);
        assert_eq!(run.passes(staged, gpu, &plan, 1).unwrap().len(), 1);

        let apart = block_on(program.start(&feeds, windows).finish()).unwrap();
        plan.gpu_rounds.store(2, Ordering::Relaxed);
        assert!(block_on(program.start(&feeds, windows).next()).unwrap() == Some(apart));
    }
}
