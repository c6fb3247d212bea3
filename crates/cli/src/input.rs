//! From paths and flags to a [`Library`].

use std::{
    io::{IsTerminal, stderr},
    ops::ControlFlow,
    path::PathBuf,
    time::{Duration, Instant},
};

use fallscope_pipeline::open::{HintFlags, Library, Progress, gather};

/// How files are opened.
#[derive(clap::Args, Clone, Debug, Default)]
#[command(next_help_heading = "What the files do not state")]
pub struct InputArgs {
    #[command(flatten)]
    flags: HintFlags,
}

impl InputArgs {
    /// Opens files, folders and archives, with progress on a terminal. What fails is among the library's errors.
    pub fn open(&self, paths: &[PathBuf]) -> Library {
        let (inputs, failures) = gather(paths);
        let (mut shown, mut has_drawn) = (Instant::now(), false);
        let report = async |Progress { done, total, .. }| {
            if shown.elapsed() > Duration::from_millis(200) && stderr().is_terminal() {
                eprint!("\ropening: {:.0}%", 100.0 * done as f64 / total.max(1) as f64);
                (shown, has_drawn) = (Instant::now(), true);
            }
            ControlFlow::Continue(())
        };
        let mut library =
            pollster::block_on(Library::open_with(inputs, self.flags.hints(), report)).unwrap_or_default();
        if has_drawn {
            eprint!("\r\x1b[K");
        }
        library.add_failures(failures);
        library
    }
}
