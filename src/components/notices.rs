//! The line under the header, and what has gone wrong.

use fallscope_score::Remedy;
use leptos::prelude::*;

use super::{
    passing::passing,
    widgets::{button, icon_button, icons},
};
use crate::{
    messages::{Command, Export, Outcome, PoseFormat},
    state::use_app,
};

/// What the page is, or how far the work has come.
#[component]
pub fn Status() -> AnyView {
    let app = use_app();
    let working = Memo::new(move |_| app.progress.with(Option::is_some));
    let share = move || passing(app.progress.with(|progress| progress.as_ref()?.share));
    let doing = move || passing(app.progress.get().map(|progress| progress.doing));
    let content = move || match working.get() {
        true => view! {
            <progress aria-label="Progress" value=share></progress>
            {button("Cancel", move || app.send(Command::Cancel))}
            <span class="clip">{doing}</span>
        }
        .into_any(),
        false if app.capture.is_unsaved.get() => view! {
            {button("Save the poses", move || app.send(Command::Export(Export::Poses(PoseFormat::Npz))))}
            <p>"These poses were found on this device by MediaPipe, and are kept only until other files are opened."</p>
        }
        .into_any(),
        false => view! {
            <p>
                <strong>"See what a person does, frame by frame, and how right that is."</strong>
                " Drop a video, poses or labels anywhere; nothing is uploaded."
            </p>
        }
        .into_any(),
    };
    view! { <div class="lede">{content}</div> }.into_any()
}

/// Everything that went wrong, with the decisions that would let scoring go on.
#[component]
pub fn Problems() -> AnyView {
    let app = use_app();
    let remedy = move |remedy: Remedy| {
        let (flag, meaning) = (remedy.to_string(), remedy.explain());
        let take = button(flag, move || app.choose(|choices| choices.scoring.apply(&remedy)));
        view! { <li class="row">{take} {meaning}</li> }
    };
    let content = move || {
        let mut lines: Vec<_> = app.failure.get().into_iter().chain(app.problems.get()).collect();
        let dismiss = (!lines.is_empty()).then(|| {
            icon_button(icons::CLOSE, "Dismiss", move || {
                app.failure.set(None);
                app.problems.set(Vec::new());
            })
        });
        let mut offers = Vec::new();
        if let Outcome::Stopped { problem, remedies, .. } = app.outcome.get() {
            lines.push(format!("Not scored: {problem}"));
            offers.extend(remedies.into_iter().map(remedy));
        }
        (!lines.is_empty()).then(|| {
            view! {
                <div class="notice" data-testid="error">
                    <div tabindex="0">{lines.join("\n")} <ul>{offers}</ul></div>
                    {dismiss}
                </div>
            }
            .into_any()
        })
    };
    view! { <div class="alerts" role="alert">{content}</div> }.into_any()
}
