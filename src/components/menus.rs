//! The pop-over menus of the header.

use fallscope_report::{Figure, Format};
use leptos::prelude::*;

use super::{
    keys::SHORTCUTS,
    widgets::{button, hint},
};
use crate::{
    draw::{exports, timeline},
    messages::{Command, Export, PoseFormat},
    samples::{Sample, Shelf},
    state::{App, use_app},
};

/// The gallery.
#[component]
pub fn Samples() -> AnyView {
    let app = use_app();
    let entry = move |sample: &'static Sample| {
        view! {
            <button popovertarget="samples" on:click=move |_| app.open_sample(sample)>
                <b>{sample.title}</b>
                <span class="muted small">{sample.about}</span>
            </button>
        }
    };
    let shelves = Shelf::ALL.map(|(shelf, title)| {
        let entries = shelf.samples().map(entry).collect_view();
        view! { <h2 class="eyebrow">{title}</h2> <div class="menu">{entries}</div> }
    });
    let credit =
        hint("Acted clips of GMDCSA24. Their truth is model-labelled: a vision-language model chose the spans.");
    view! { <div id="samples" popover="auto">{shelves} {credit}</div> }.into_any()
}

fn timeline_figure(app: App) -> Option<Figure> {
    let scene = app.scene.get_untracked()?;
    let (view, geometry) = (app.playback.viewport.get_untracked(), timeline::Geometry::new(&scene, 1400.0));
    Some(timeline::rows(&scene, &untrack(|| app.curves()), view, &geometry))
}

fn poses_figure(app: App) -> Option<Figure> {
    let (stage, scene, playback) = (app.stage.get_untracked(), app.scene.get_untracked()?, app.playback);
    Some(exports::skeleton_strip(
        stage.clip.as_ref()?,
        &scene,
        playback.viewport.get_untracked(),
        playback.orbit.get_untracked(),
    ))
}

/// Everything that can be saved.
#[component]
pub fn Exports() -> AnyView {
    let app = use_app();
    let save = move |text: &str, export: Export| button(text, move || app.send(Command::Export(export)));
    let kinds = [("SVG", true), ("PNG", false)];
    let drawn = move |name: &'static str, draw: fn(App) -> Option<Figure>| {
        let save = move |svg| match draw(app) {
            Some(figure) => app.save_figure(name, figure, svg),
            None => app.failure.set(Some(format!("There is nothing to draw the {name} from."))),
        };
        Vec::from(kinds.map(|(text, svg)| button(text, move || save(svg))))
    };
    let groups = [
        ("Report", Format::ALL.map(|format| save(format.names().0, Export::Report(format))).into()),
        (
            "Labels",
            vec![
                save("Predictions", Export::Predictions),
                save("Truth", Export::Truth),
                save("Truth for SAFER", Export::SaferTruth),
            ],
        ),
        (
            "Poses of this recording",
            [("NumPy", PoseFormat::Npz), ("Pickle", PoseFormat::Pickle), ("CSV", PoseFormat::Csv)]
                .map(|(text, format)| save(text, Export::Poses(format)))
                .into(),
        ),
        ("Timeline", drawn("timeline", timeline_figure)),
        ("Activity map", super::tabs::map_exports(app)),
        ("Skeleton strip", drawn("poses", poses_figure)),
        ("Confusion matrix", kinds.map(|(text, svg)| save(text, Export::Confusion { svg })).into()),
    ];
    let groups = groups.map(|(title, buttons): (_, Vec<AnyView>)| {
        view! { <h2 class="eyebrow">{title}</h2> <div class="row" role="group" aria-label=title>{buttons}</div> }
    });
    view! { <div id="export" popover="auto">{groups}</div> }.into_any()
}

/// The list of shortcuts.
#[component]
pub fn Keys() -> AnyView {
    let rows = SHORTCUTS.map(|(keys, effect)| {
        let keys = keys.split(' ').map(|key| view! { <kbd>{key}</kbd> " " }).collect_view();
        view! { <dt>{keys}</dt> <dd>{effect}</dd> }
    });
    view! { <div id="keys" popover="auto"><h2 class="eyebrow">"Keys"</h2> <dl>{rows}</dl></div> }.into_any()
}
