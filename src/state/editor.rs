//! Edits of the truth: their history, and their copy in the browser's storage.

use fallscope_core::Span;
use gloo::utils::window;
use leptos::prelude::*;
use wasm_bindgen::JsValue;

use super::App;
use crate::logic::edit::Stroke;

/// The state of the label editor. The edits themselves are among the choices.
#[derive(Clone, Copy)]
pub struct Editor {
    pub active: RwSignal<bool>,
    /// What was undone, the latest last.
    pub undone: RwSignal<Vec<Stroke>>,
    /// Where the edits of the open files are stored.
    key: StoredValue<String>,
}

impl Editor {
    pub(super) fn new() -> Self {
        Self { active: RwSignal::new(false), undone: RwSignal::default(), key: StoredValue::default() }
    }

    fn store(self, strokes: &[Stroke]) -> Result<(), JsValue> {
        let storage = window().local_storage()?.ok_or("this browser keeps no edits")?;
        let json = serde_json::to_string(strokes).map_err(|error| error.to_string())?;
        if strokes.is_empty() {
            storage.remove_item(&self.key.get_value())
        } else {
            storage.set_item(&self.key.get_value(), &json)
        }
    }

    fn stored(self) -> Option<Vec<Stroke>> {
        serde_json::from_str(&window().local_storage().ok()??.get_item(&self.key.get_value()).ok()??).ok()
    }
}

impl App {
    /// Brings back the edits that were made when these files were last open.
    pub(super) fn restore_edits(self, identity: String) {
        self.editor.key.set_value(format!("fallscope edits 1 {identity}"));
        self.editor.undone.set(Vec::new());
        if self.choices.read_untracked().strokes.is_empty()
            && !self.is_exercise()
            && let Some(strokes) = self.editor.stored()
        {
            self.choose(|choices| choices.strokes = strokes);
        }
    }

    fn edit(self, change: impl FnOnce(&mut Vec<Stroke>)) {
        self.choose(|choices| change(&mut choices.strokes));
        if !self.is_exercise() {
            self.attempt(self.editor.store(&self.choices.read_untracked().strokes));
        }
    }

    /// Whether the truth is being played with in the tour, which starts afresh and leaves nothing behind.
    fn is_exercise(self) -> bool {
        untrack(|| self.lesson.get() > Some(0) && self.sample.get().is_some())
    }

    /// Gives some frames of the recording on view a class, or none.
    pub fn label(self, span: Span, class: Option<String>) {
        let Some(recording) = untrack(|| self.recording()).filter(|_| !span.is_empty()) else { return };
        self.editor.undone.set(Vec::new());
        self.edit(|strokes| strokes.push(Stroke { recording, span, class }));
    }

    /// Takes back the last edit, or all.
    pub fn undo(self, all: bool) {
        self.edit(|strokes| {
            let kept = if all { 0 } else { strokes.len().saturating_sub(1) };
            self.editor.undone.write().extend(strokes.drain(kept..).rev());
        });
    }

    /// Makes the edit that was last taken back.
    pub fn redo(self) {
        let stroke = self.editor.undone.write().pop();
        self.edit(|strokes| strokes.extend(stroke));
    }
}
