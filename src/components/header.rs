//! The bar at the top: files, samples, the model, what runs it, and the menus.

use fallscope_pipeline::predict::bundled;
use fallscope_score::words::number;
use leptos::prelude::*;

use super::{
    menus,
    widgets::{FilePicker, button, icon, icons, select},
};
use crate::{
    browser::assets,
    messages::Opening,
    state::{App, Source, use_app},
};

/// Every model that can be chosen, as (id, name).
pub fn models(app: App) -> Vec<(String, String)> {
    let own = bundled::ALL.iter().map(|model| (model.name.to_owned(), model.name.to_owned()));
    let name = |path: &String| (path.clone(), path.rsplit('/').next().unwrap_or(path).to_owned());
    app.catalogue.with(|catalogue| own.chain(catalogue.checkpoints.iter().map(name)).collect())
}

/// The bar at the top.
#[component]
pub fn Header() -> AnyView {
    let app = use_app();
    let options = Signal::derive(move || [models(app), vec![(String::new(), "None".into())]].concat());
    let chosen =
        Signal::derive(move || app.choices.with(|choices| choices.models.first().cloned().unwrap_or_default()));
    let choose =
        move |id: String| app.choose(|choices| choices.models = Vec::from_iter((!id.is_empty()).then_some(id)));
    let is_live = move || app.capture.source.get() == Some(Source::Camera);
    view! {
        <header class="top">
            <h1><img src=assets::icon() alt="" /> "Fallscope"</h1>
            <FilePicker text="Open files" class="button primary" id="open-files" opening=Opening::Open />
            <FilePicker text="Open a folder" class="button wide-only" id="open-folder" opening=Opening::Open folder=true />
            <button class="button" popovertarget="samples">"Samples"</button>
            <menus::Samples />
            <button class="button" aria-pressed=move || is_live().to_string() on:click=move |_| if untrack(is_live) { app.stop_capture() } else { app.start_camera() }>
                "Camera"
            </button>
            <div class="model">
                <span class="muted" aria-hidden="true">"Model"</span>
                {select("Model".into(), options, chosen, Box::new(choose))}
            </div>
            <span class="spacer"></span>
            <Backend />
            {button("Present", move || app.present(app.lesson.get_untracked().xor(Some(0))))}
            <button class="button" popovertarget="export">"Export"</button>
            <menus::Exports />
            <button class="button square wide-only" popovertarget="keys" aria-label="Keyboard shortcuts">{icon(icons::KEYS)}</button>
            <menus::Keys />
        </header>
    }
    .into_any()
}

/// Names what ran the model, how fast, and why it was not the GPU.
#[component]
fn Backend() -> AnyView {
    let processor = use_app().processor;
    let text = move || {
        let Some(processor) = processor.get() else { return String::new() };
        let speed = processor.frames_a_second.map(|speed| format!(" · {} frames/s", number(speed as u64)));
        let fallback = processor.fallback.map(|reason| format!(", because {reason}"));
        format!("{}{}{}", processor.name, fallback.unwrap_or_default(), speed.unwrap_or_default())
    };
    let details = move || processor.get().map(|processor| processor.details);
    view! { <span class="backend clip" data-testid="backend" title=details>{text}</span> }.into_any()
}
