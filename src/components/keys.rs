//! The keyboard shortcuts.

use leptos::{ev, prelude::*};
use web_sys::{Element, KeyboardEvent};

use super::editor;
use crate::state::{App, LESSONS};

/// Keys, set apart by spaces, with what they do.
pub const SHORTCUTS: [(&str, &str); 13] = [
    ("Space", "Play or pause"),
    ("← →", "One frame back or on; with Shift, one second"),
    ("Home End", "First or last frame, while the timeline has the focus"),
    ("F", "Next fall; with Shift, the previous"),
    ("E", "Next error; with Shift, the previous"),
    ("N", "Next place behind the number that was clicked"),
    ("+ −", "Zoom; also Ctrl and the wheel, or a pinch on a touchpad"),
    ("P", "Presentation mode; Escape leaves it"),
    ("PgUp PgDn", "Previous or next step of the tour"),
    ("L", "Edit labels"),
    ("[ ] S", "Editing: start or end the selection here; split the run here"),
    ("1 … 9 Del", "Editing: give the selection a class, or none"),
    ("Ctrl Z", "Editing: undo; with Shift, redo"),
];

/// Listens on the window for as long as the page lives.
pub fn listen(app: App) {
    let _ = window_event_listener(ev::keydown, move |event| {
        let within = |selector| event_target::<Element>(&event).closest(selector).ok().flatten().is_some();
        let is_taken = match event.key().as_str() {
            // The tour goes on from its own sliders.
            "PageUp" | "PageDown" | "Escape" if within(".presenting") => false,
            " " => within("button, input, select"),
            _ => within("input:not([type=file]), select"),
        };
        if !is_taken && !event.default_prevented() && !event.alt_key() && act(app, &event, within(".tracks")) {
            event.prevent_default();
        }
    });
}

/// Says whether the key meant anything.
fn act(app: App, event: &KeyboardEvent, on_timeline: bool) -> bool {
    let (playback, key, shift) = (app.playback, event.key().to_lowercase(), event.shift_key());
    let (editing, lesson) = (app.editor.active.get_untracked(), app.lesson.get_untracked());
    let is_capturing = app.capture.source.get_untracked().is_some();
    let stride = if shift { playback.fps.get_value().get().round().max(1.0) } else { 1.0 };
    match (key.as_str(), event.ctrl_key() || event.meta_key()) {
        ("z", true) if editing && shift => app.redo(),
        ("z", true) if editing => app.undo(false),
        (_, true) => return false,
        ("escape", _) if is_capturing => app.stop_capture(),
        _ if is_capturing => return false,
        (" ", _) => playback.toggle(),
        ("arrowleft", _) => playback.step(-stride),
        ("arrowright", _) => playback.step(stride),
        ("home", _) if on_timeline => playback.seek(0.0),
        ("end", _) if on_timeline => playback.seek(f64::MAX),
        ("f" | "e", _) => app.jump(key == "f", !shift),
        ("n", _) => app.follow_trail(if shift { -1 } else { 1 }),
        ("+" | "=", _) => playback.zoom(2.0),
        ("-", _) => playback.zoom(0.5),
        ("l", _) => app.editor.active.set(!editing),
        ("p", _) => app.present(lesson.xor(Some(0))),
        ("escape", _) if lesson.is_some() => app.present(None),
        ("pageup", _) if lesson.is_some() => app.present(lesson.map(|step| step.saturating_sub(1))),
        ("pagedown", _) if lesson.is_some() => app.present(lesson.map(|step| (step + 1).min(LESSONS.len() - 1))),
        _ => return editing && editor::key(app, &key),
    }
    true
}
