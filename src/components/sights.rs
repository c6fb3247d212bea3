//! The picture of what a model is given at the playhead, and the choice of whose input it shows.

use fallscope_models::{networks::cnn1d::Channels, sights::Sight};
use fallscope_report::Figure;
use leptos::prelude::*;

use super::picture::picture;
use crate::{
    draw::sights,
    state::{Twist, use_app},
};

const ALL: [Sight; 5] = [Sight::Joints, Sight::Table(Channels::NeckMotion), Sight::Graph, Sight::Heatmaps, Sight::Map];

/// Its name, the networks that read it, and what the picture shows.
fn words(sight: Sight) -> [&'static str; 3] {
    match sight {
        Sight::Joints => {
            ["Joints", "TCN", "13 joints from the trunk's centre, in units of the body's size. Strokes are velocities."]
        }
        Sight::Table(_) => [
            "Table",
            "CNN1D",
            "Two seconds as numbers, a row for each joint. Yellow is right or down, blue left or up.",
        ],
        Sight::Graph => ["Graph", "ST-GCN++", "Joints are nodes, linked along the body and through 48 frames."],
        Sight::Map => {
            ["Map", "SE-ResNetV2", "32 × 32 distances to the basis poses: black is near. The nearest three are drawn."]
        }
        Sight::Heatmaps => {
            ["Heatmaps", "PoseC3D", "A blob for each joint on 64 × 64 cells. Blue is their path through 48 frames."]
        }
    }
}

/// Shows the running model's input until another is chosen.
#[component]
pub fn Sights() -> AnyView {
    let app = use_app();
    let shown = Memo::new(move |_| {
        let own = app.scene.with(|scene| scene.as_ref()?.chances.as_ref()?.sight);
        let has_map = app.is_busy() || app.scene.with(|scene| scene.as_ref().is_some_and(|scene| scene.map.is_some()));
        let chosen = app.sight.get().filter(|&chosen| chosen != Sight::Map || has_map);
        chosen.filter(|&chosen| Some(words(chosen)) != own.map(words)).or(own).unwrap_or(Sight::Joints)
    });
    let draw = move |size: [f32; 2]| match (&app.stage.read().clip, app.scene.get()) {
        (Some(clip), Some(scene)) => sights::draw(shown.get(), clip, &scene, app.playback.frame.get(), size),
        _ => Figure { width: size[0], height: size[1], ..Figure::default() },
    };
    let choice = move |sight: Sight| {
        let is_shown = move || (words(shown.get()) == words(sight)).to_string();
        let show = move |_| if sight == Sight::Map { app.show_map() } else { app.sight.set(Some(sight)) };
        view! { <button aria-pressed=is_shown on:click=show>{words(sight)[0]}</button> }
    };
    let is_hidden = move || {
        let is_wanted = match app.lesson.get() {
            Some(_) => matches!(app.twist(), Twist::Sight(_)),
            None => !app.choices.read().models.is_empty(),
        };
        !is_wanted || app.stage.read().clip.is_none()
    };
    view! {
        <section class="sights panel" aria-label="What a model sees" hidden=is_hidden>
            <h2 class="eyebrow">{move || format!("What {} sees", words(shown.get())[1])}</h2>
            <div class="segments" role="group" aria-label="Kind of input">{ALL.map(choice)}</div>
            <div class="figure" role="img" aria-labelledby="sight" data-testid="sight">{picture(RwSignal::default(), draw)}</div>
            <p class="muted small" id="sight">{move || words(shown.get())[2]}</p>
        </section>
    }
    .into_any()
}
