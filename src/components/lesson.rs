//! The caption of presentation mode, with the controls of its step.

use leptos::prelude::*;

use super::{
    fields::Field,
    tabs::damage_sliders,
    widgets::{button, icon_button, icons},
};
use crate::{
    samples::Sample,
    state::{App, LESSONS, Twist, use_app},
};

/// The step of the tour, while presenting.
#[component]
pub fn Lesson() -> AnyView {
    let app = use_app();
    let step = move || app.lesson.get().unwrap_or(0);
    let go = move |by: isize| app.present(Some(untrack(step).saturating_add_signed(by).min(LESSONS.len() - 1)));
    view! {
        <section class="lesson panel" aria-label="Guided tour" hidden=move || app.lesson.get().is_none()>
            <div aria-live="polite">
                <h2>{move || LESSONS[step()].title}</h2>
                <p>{move || LESSONS[step()].text}</p>
            </div>
            {move || { let step = app.lesson.get()?; untrack(|| controls(app, step)) }}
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

fn controls(app: App, step: usize) -> Option<AnyView> {
    match LESSONS[step].twist {
        Twist::None | Twist::Sight(_) | Twist::Editing => None,
        Twist::Against(other) => {
            let choice = move |sample: &'static Sample| {
                let is_open = move || (app.sample.get() == Some(sample)).to_string();
                view! { <button aria-pressed=is_open on:click=move |_| app.open_sample(sample)>{sample.title}</button> }
            };
            let choices = [LESSONS[step].sample()?, Sample::find(other)?].map(choice);
            Some(view! { <div class="segments" role="group" aria-label="Clip">{choices}</div> }.into_any())
        }
        Twist::Slowed(_) => {
            let times = Field::new("Slower", |c| c.slowing().to_string(), |c, text| c.slow(text.parse().unwrap_or(1)));
            Some(super::fields::fields(vec![times.slider(1..=6, |times| format!("{times} ×"))]))
        }
        Twist::Damaged(_) => Some(damage_sliders()),
    }
}
