//! The markup. Components read the state and call its methods; they score and draw nothing themselves.

mod blocks;
mod capture;
mod editor;
mod fields;
mod header;
mod keys;
mod lesson;
mod menus;
mod notices;
mod now;
mod passing;
mod picture;
mod recordings;
mod results;
mod sights;
mod stage;
mod tabs;
mod timeline;
mod transport;
mod widgets;

use gloo::events::{EventListener, EventListenerOptions};
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::DragEvent;

use crate::{
    browser::{describe, files, measure},
    messages::Opening,
    state::App,
};

/// The whole page.
#[component]
pub fn Page() -> impl IntoView {
    let app = App::start();
    provide_context(app);
    provide_context(picture::Theme::watch());
    app.attempt(measure::expose(app));
    keys::listen(app);
    let dropping = accept_drops(app);
    let labels_only = move || app.catalogue.with(|catalogue| !catalogue.has_poses && !catalogue.files.is_empty());
    view! {
        <div class="app" class:dropping=dropping class:presenting=move || app.lesson.get().is_some()>
            <header::Header />
            <main class:capturing=move || app.capture.source.get().is_some()>
                {move || app.capture.source.get().map(|source| untrack(|| capture::capture(source)))}
                <notices::Status />
                <notices::Problems />
                <lesson::Lesson />
                <div class="workspace" class:no-poses=labels_only>
                    <recordings::Recordings />
                    <stage::Stage />
                    <sights::Sights />
                    <now::Now scene=app.scene frame=app.playback.frame.into() id="label" />
                </div>
                <timeline::Timeline />
                <results::Results />
            </main>
            <footer>
                "Samples: GMDCSA24 by Ekram Alam et al., 2024 (MIT licence), with poses from MediaPipe and "
                "model-labelled truth. Fallscope is a research tool and no safety device."
            </footer>
        </div>
    }
}

/// Makes the whole window the drop zone. The signal tells whether files are held over it.
fn accept_drops(app: App) -> RwSignal<bool> {
    let dropping = RwSignal::new(false);
    for kind in ["dragover", "dragleave", "drop"] {
        let options = EventListenerOptions::enable_prevent_default();
        let listener = EventListener::new_with_options(&window(), kind, options, move |event| {
            let transfer = event.unchecked_ref::<DragEvent>().data_transfer();
            let Some(transfer) = transfer.filter(|transfer| transfer.types().includes(&"Files".into(), 0)) else {
                return;
            };
            event.prevent_default();
            dropping.set(kind == "dragover");
            if kind == "drop" {
                let files = files::dropped(&transfer);
                app.open(async { files.await.map_err(describe) }, Opening::Open);
            }
        });
        listener.forget();
    }
    dropping
}
