//! Progress on standard error: a line that moves on a terminal, and elsewhere one estimate for a long run.

use std::{
    io::{IsTerminal, stderr},
    time::{Duration, Instant},
};

use fallscope_pipeline::predict::time_left;

use crate::score::note;

/// How long a run goes on before its pace is told.
const QUIET: Duration = Duration::from_secs(1);
const REDRAW: Duration = Duration::from_millis(200);

pub struct Meter {
    began: Instant,
    shown: Option<Instant>,
    on_terminal: bool,
}

impl Meter {
    pub fn start() -> Self {
        Self { began: Instant::now(), shown: None, on_terminal: stderr().is_terminal() }
    }

    /// `share` of the whole run is done.
    pub fn show(&mut self, share: f64) {
        if self.began.elapsed() < QUIET || self.shown.is_some_and(|shown| !self.on_terminal || shown.elapsed() < REDRAW)
        {
            return;
        }
        match (self.on_terminal, time_left(self.began.elapsed().as_secs_f64(), share)) {
            (true, left) => eprint!("\rpredicting: {:.0}% {}\x1b[K", 100.0 * share, left.unwrap_or_default()),
            (false, Some(left)) => note(&format!("{left}; --hop trades density for time")),
            (false, None) => return,
        }
        self.shown = Some(Instant::now());
    }

    /// Takes the moving line away, so that other text can be written.
    pub fn clear(&mut self) {
        if self.on_terminal && self.shown.take().is_some() {
            eprint!("\r\x1b[K");
        }
    }
}
