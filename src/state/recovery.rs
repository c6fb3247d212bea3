//! Starts the worker, and starts another with the same files and choices if it stops.

use leptos::{prelude::*, task::spawn_local};
use wasm_bindgen::JsValue;

use super::App;
use crate::{
    browser::connection::Connection,
    messages::{Command, Kept, Work},
};

/// What outlives a worker.
#[derive(Default)]
pub struct Recovery {
    /// The files that the worker last said were open.
    pub kept: Option<Kept>,
    /// The workers that have stopped since one last finished its work.
    pub crashes: u32,
}

impl App {
    /// Starts a worker, and tells it what has been chosen before anything else.
    pub(super) fn connect(self) {
        let choices = Work::Choose(Box::new(self.choices.get_untracked()));
        self.waiting.set_value(vec![Command::Work(0, choices), Command::Show(self.view.get_untracked())]);
        spawn_local(async move {
            let connection = Connection::open(move |event| self.receive(event), move |why| self.crashed(why)).await;
            let waiting = std::mem::take(&mut *self.waiting.write_value());
            match connection {
                Ok(connection) => {
                    self.connection.set_value(Some(connection));
                    waiting.into_iter().for_each(|command| self.send(command));
                }
                Err(why) => self.abandon(format!("The worker that reads files could not start: {why}")),
            }
        });
    }

    /// Gives up a worker that has stopped. The next one gets its files and all choices, edits included. Should that stop
    /// too, the third runs no model, so that edits can still be exported.
    fn crashed(self, why: String) {
        // Not from inside the listener that is being dropped.
        spawn_local(async move {
            if self.connection.write_value().take().is_none() {
                return;
            }
            for (_, failed) in self.measuring.write_value().drain(..) {
                failed.call1(&JsValue::NULL, &why.as_str().into()).ok();
            }
            // Or the camera would seem to be watching, with nothing to label its poses.
            self.capture.discard();
            self.recovery.write_value().crashes += 1;
            let (kept, crashes) = self.recovery.with_value(|own| (own.kept.clone(), own.crashes));
            let stopped = "The analysis stopped, perhaps for want of memory.";
            let Some(kept) = kept.filter(|_| crashes <= 2) else {
                self.recovery.set_value(Recovery::default());
                return self.abandon(format!("{stopped} Open the files again to go on.\n{why}"));
            };
            let mut now = "It has started again, with the files that were open and your edits.";
            if crashes == 2 {
                self.choices.write().models.clear();
                now = "It did so again, so your files and edits are now open with no model.";
            }
            self.failure.set(Some(format!("{stopped} {now}\n{why}")));
            self.send(Command::Work(self.begin(), Work::Restore(kept)));
        });
    }
}
