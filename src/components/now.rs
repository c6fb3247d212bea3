//! The frame at the playhead: its labels and the probability of each class.

use std::sync::Arc;

use fallscope_core::vocabulary::is_fall;
use fallscope_report::class_colour;
use leptos::prelude::*;

use super::{
    passing::passing,
    widgets::{bar, class_name, hint},
};
use crate::{
    messages::{Chances, LaneKind, Scene},
    state::use_app,
};

/// Up to this many classes keep their places, which is easier to follow than a changing order.
const LISTED: usize = 16;

/// Those that fit in large type.
const PRESENTED: usize = 6;

fn with_chances<T>(scene: RwSignal<Option<Arc<Scene>>>, read: impl FnOnce(&Chances) -> Option<T>) -> Option<T> {
    read(scene.read().as_ref()?.chances.as_ref()?)
}

/// The panel beside the stage.
#[component]
pub fn Now(
    /// The labels.
    scene: RwSignal<Option<Arc<Scene>>>,
    /// The frame to tell of.
    frame: Signal<usize>,
    /// The test id of its label.
    id: &'static str,
) -> AnyView {
    let app = use_app();
    // Each lane's name and class, the leading one first.
    let labels = Memo::new(move |_| {
        let Some(scene) = scene.get() else { return Vec::new() };
        let lanes =
            [LaneKind::Leading, LaneKind::Truth, LaneKind::Other].into_iter().flat_map(|kind| scene.lanes(kind));
        lanes.map(|lane| (lane.name.clone(), lane.at(frame.get()).map(str::to_owned))).collect()
    });
    let said = move || {
        let class = |class: Option<String>| class.as_deref().map_or_else(|| "no label".into_any(), class_name);
        let line = |(index, (name, label))| {
            match index {
            0 => view! { <div><p class="eyebrow clip">{name}</p> <p class="verdict" data-testid=id>{class(label)}</p></div> }.into_any(),
            _ => view! { <p class="said"><span class="clip">{name}</span> <span>{class(label)}</span></p> }.into_any(),
        }
        };
        labels.get().into_iter().enumerate().map(line).collect_view()
    };
    let inferred = Memo::new(move |_| {
        with_chances(scene, |chances| chances.inferred.iter().any(|span| span.contains(frame.get())).then_some(()))
            .is_some()
    });

    let row = Memo::new(move |_| with_chances(scene, |chances| chances.at(frame.get())).unwrap_or_default());
    let listed = Memo::new(move |_| {
        let mut classes: Vec<_> =
            with_chances(scene, |chances| Some(chances.classes.names().iter().cloned().enumerate().collect()))?;
        if app.lesson.get().is_some() {
            let scene = scene.get()?;
            let said = scene.leading()?;
            let occurs = |name: &str| said.labels.segments().iter().any(|run| said.classes.name(run.class) == name);
            classes.sort_by_cached_key(|(_, name)| !is_fall(name) && !occurs(name));
            classes.truncate(PRESENTED);
        } else if classes.len() > LISTED {
            let row = row.read();
            let chance = |class: &(usize, String)| row.get(class.0).copied().unwrap_or(0.0);
            classes.sort_by(|a, b| chance(b).total_cmp(&chance(a)));
            classes.truncate(LISTED);
        }
        classes.sort_by_key(|(_, name)| !is_fall(name));
        Some(classes)
    });
    let class_bar = move |(class, name): (usize, String)| {
        let chance = Signal::derive(move || passing(row.read().get(class).copied().unwrap_or(0.0)));
        let figure = Signal::derive(move || format!("{:.0} %", chance.get() * 100.0));
        let colour = class_colour(&name).to_string();
        if is_fall(&name) {
            return bar(name.into_any(), colour, chance, figure);
        }
        let own = StoredValue::new(name.clone());
        let is_traced = move || passing(app.traced.read().as_ref() == Some(&*own.read_value()));
        let toggle = move |_| app.traced.set((!untrack(is_traced)).then(|| own.get_value()));
        let name = view! {
            <button title="Draw its curve on the timeline" aria-pressed=move || is_traced().to_string() on:click=toggle>{name}</button>
        };
        bar(name.into_any(), colour, chance, figure)
    };
    let bars = move || {
        let bars = listed.get()?.into_iter().map(class_bar).collect_view();
        Some(view! { <ul class="bars" aria-label="Probabilities">{bars}</ul> })
    };
    view! {
        <section class="now panel" aria-label="This frame" tabindex="0">
            {said}
            {bars}
            {move || inferred.get().then(|| hint("No pose here: labelled from the frames around it."))}
        </section>
    }
    .into_any()
}
