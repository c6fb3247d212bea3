//! The headline scores and the tabs under them.

use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{HtmlElement, KeyboardEvent};

use super::{
    blocks::{blocks, content},
    editor::Altered,
    tabs,
    widgets::select,
};
use crate::{
    messages::{Outcome, Scoreboard},
    state::{Tab, use_app},
};

/// Everything below the timeline.
#[component]
pub fn Results() -> AnyView {
    let app = use_app();
    let summary = move || match app.outcome.get() {
        Outcome::Scored(scores) => headline(scores),
        Outcome::Unscored(reason) => view! { <p class="unscored muted">{reason}</p> }.into_any(),
        Outcome::Pending => view! { <p class="unscored muted">"Scores follow when the work is done."</p> }.into_any(),
        Outcome::Stopped { .. } => {
            view! { <p class="unscored muted">"Scoring needs a decision: see the notice at the top."</p> }.into_any()
        }
    };
    let keyed = move |event: KeyboardEvent| {
        let step = match event.key().as_str() {
            "ArrowRight" => 1,
            "ArrowLeft" => Tab::ALL.len() - 1,
            _ => return,
        };
        event.prevent_default();
        let (tab, _) = Tab::ALL[(app.tab.get_untracked() as usize + step) % Tab::ALL.len()];
        app.show_tab(tab);
        document().get_element_by_id(&id(tab)).map(|button| button.unchecked_into::<HtmlElement>().focus());
    };
    let tab = move |(tab, title): (Tab, &'static str)| {
        view! {
            <button
                role="tab"
                id=id(tab)
                aria-selected=move || (app.tab.get() == tab).to_string()
                tabindex=move || if app.tab.get() == tab { 0 } else { -1 }
                on:click=move |_| app.show_tab(tab)
            >
                {title}
            </button>
        }
    };
    view! {
        <section class="results panel" id="results" aria-label="Results">
            {summary}
            <Altered />
            <div class="tabs" role="tablist" on:keydown=keyed>{Tab::ALL.map(tab)}</div>
            <div class="sheet" role="tabpanel" aria-labelledby=move || id(app.tab.get())>
                {move || { let tab = app.tab.get(); untrack(|| tabs::own_parts(tab)) }}
                {move || blocks(app.sheet.get())}
            </div>
        </section>
    }
    .into_any()
}

fn id(tab: Tab) -> String {
    format!("tab-{}", tab as usize)
}

fn headline(Scoreboard { submissions, headline, conditions, .. }: Scoreboard) -> AnyView {
    let app = use_app();
    let figure = |(title, cell): (String, _)| {
        let id = title.to_lowercase().replace([' ', '@'], "-");
        view! { <div><dt>{title}</dt> <dd data-testid=id>{content(cell)}</dd></div> }
    };
    let picker = (submissions.len() > 1).then(|| {
        let options: Vec<_> =
            submissions.into_iter().enumerate().map(|(index, name)| (index.to_string(), name)).collect();
        let chosen = Signal::derive(move || app.view.read().submission.to_string());
        let choose = move |text: String| app.show(|view| view.submission = text.parse().unwrap_or(0));
        select("Submission".into(), options.into(), chosen, Box::new(choose))
    });
    view! {
        <div class="headline">
            <dl>{headline.into_iter().map(figure).collect_view()}</dl>
            <p class="about muted">{conditions.replace('`', "")}</p>
            {picker}
        </div>
    }
    .into_any()
}
