//! What the model's file says of it.

use leptos::prelude::*;

use crate::{
    components::widgets::{hint, part},
    state::use_app,
};

/// The first model's card: what it is, its measured scores, its failures, its data and its terms.
pub fn card() -> AnyView {
    let app = use_app();
    let entry = |(topic, text): (String, String)| view! { <dt>{topic}</dt><dd>{text}</dd> };
    let entries = move || app.processor.get().map(|processor| processor.card.into_iter().map(entry).collect_view());
    let wheelchairs = "No model for wheelchair users is bundled, for want of data. To label their recordings, open one \
                       of SAFER's wheelchair checkpoints, with its config.json, beside the poses.";
    part("Model card", vec![view! { <dl class="card">{entries}</dl> }.into_any(), hint(wheelchairs)])
}
