//! The label editor's bar and keys. It labels the selection, or else the truth's run at the playhead.

use fallscope_core::{LabelSet, Span, Vocabulary, vocabulary::is_fall};
use fallscope_score::words::counted;
use leptos::prelude::*;

use super::widgets::{button, class_name};
use crate::{
    logic::edit::run_at,
    messages::LaneKind,
    state::{App, use_app},
};

/// The classes with a button; any other can be typed.
const OFFERED: usize = 18;
/// Those that fit on one line in large type.
const PRESENTED: usize = 5;

/// The truth's classes and then the predictions', or SAFER's where there are none. A fall comes first.
fn classes(app: App) -> Vec<String> {
    let scene = app.scene.get();
    let names = scene.iter().flat_map(|scene| &scene.lanes).flat_map(|lane| lane.classes.names()).take(4 * OFFERED);
    let known = LabelSet::from_names(names).ok().filter(|classes| !classes.is_empty());
    let mut classes = known.unwrap_or_else(|| Vocabulary::Safer.label_set()).names().to_vec();
    classes.sort_by_key(|name| !is_fall(name));
    classes.truncate(if app.lesson.get().is_some() { PRESENTED } else { OFFERED });
    classes
}

fn selection(app: App) -> Span {
    let run = || {
        let scene = app.scene.get_untracked()?;
        let truth = scene.lanes(LaneKind::Truth).next();
        Some(
            truth.map_or(Span::new(0, scene.frames), |truth| run_at(&truth.labels, app.playback.frame.get_untracked())),
        )
    };
    app.playback.marked.get_untracked().or_else(run).unwrap_or_default()
}

/// Does what a key means while editing, and says whether it means anything.
pub fn key(app: App, key: &str) -> bool {
    let (marked, frame) = (app.playback.marked, app.playback.frame.get_untracked());
    if key == "s" {
        marked.set(None);
    }
    let span = selection(app);
    match key {
        "[" | "s" => marked.set(Some(Span::new(frame, span.end.max(frame + 1)))),
        "]" => marked.set(Some(Span::new(span.start.min(frame), frame + 1))),
        "delete" | "backspace" => app.label(span, None),
        _ => {
            let class = key
                .parse::<usize>()
                .ok()
                .and_then(|digit| untrack(|| classes(app)).into_iter().nth(digit.checked_sub(1)?));
            return class.map(|class| app.label(span, Some(class))).is_some();
        }
    }
    true
}

/// The bar that shows while editing.
#[component]
pub fn Editor() -> AnyView {
    let app = use_app();
    let classes = Memo::new(move |_| classes(app));
    let class_button = move |(index, name): (usize, String)| {
        let (shown, key) =
            (class_name(&name), (index < 9).then(|| view! { <kbd aria-hidden="true">{index + 1}</kbd> }));
        view! { <button class="button" on:click=move |_| app.label(selection(app), Some(name.clone()))><span>{shown}</span> {key}</button> }
    };
    let typed = move |event| {
        let input: web_sys::HtmlInputElement = event_target(&event);
        if !input.value().trim().is_empty() {
            app.label(selection(app), Some(input.value()));
        }
        input.set_value("");
    };
    view! {
        <div class="editor row" role="group" aria-label="Label editor" hidden=move || !app.editor.active.get()>
            {move || classes.get().into_iter().enumerate().map(class_button).collect_view()}
            <input type="text" size="9" placeholder="New class" aria-label="New class" on:change=typed />
            {button("No label", move || app.label(selection(app), None))}
            {button("Split here", move || _ = key(app, "s"))}
            {button("Undo", move || app.undo(false))}
            {button("Redo", move || app.redo())}
            <span class="muted">"Drag in the truth to select frames or move a boundary."</span>
        </div>
    }
    .into_any()
}

/// Says, beside the scores, that they are not of the truth or the poses as they were loaded.
#[component]
pub fn Altered() -> AnyView {
    let app = use_app();
    let state = Memo::new(move |_| app.choices.with(|choices| (choices.strokes.len(), choices.damage)));
    let notice = |text: String, undo: AnyView| view! { <p class="altered row" data-testid="altered">{text} {undo}</p> };
    let notices = move || {
        let (edits, damage) = state.get();
        let edited = (edits > 0).then(|| {
            notice(
                format!("The truth is edited: {}.", counted(edits, "change")),
                button("Discard", move || app.undo(true)),
            )
        });
        let restore = move || app.choose(|choices| choices.damage = Default::default());
        (
            edited,
            damage.is_some().then(|| notice(format!("The poses are damaged: {damage}."), button("Restore", restore))),
        )
    };
    notices.into_any()
}
