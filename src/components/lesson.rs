//! The caption of presentation mode.

use leptos::prelude::*;

use super::widgets::{button, icon_button, icons};
use crate::state::{LESSONS, use_app};

/// The step of the tour, while presenting.
#[component]
pub fn Lesson() -> AnyView {
    let app = use_app();
    let step = move || app.lesson.get().unwrap_or(0);
    let go = move |by: isize| app.present(Some(untrack(step).saturating_add_signed(by).min(LESSONS.len() - 1)));
    view! {
        <section class="lesson panel" aria-label="Guided tour" aria-live="polite" hidden=move || app.lesson.get().is_none()>
            <h2>{move || LESSONS[step()].title}</h2>
            <p>{move || LESSONS[step()].text}</p>
            <div class="row">
                {icon_button(icons::BACK, "Previous step", move || go(-1))}
                <span class="muted">{move || format!("{} of {}", step() + 1, LESSONS.len())}</span>
                {icon_button(icons::FORWARD, "Next step", move || go(1))}
                {button("Leave", move || app.present(None))}
            </div>
        </section>
    }
    .into_any()
}
