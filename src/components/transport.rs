//! The controls above the timeline.

use fallscope_score::words::number;
use leptos::prelude::*;

use super::widgets::{icon, icon_button, icons, select};
use crate::{
    logic::viewport::clock,
    state::{App, use_app},
};

/// Play, time, speed, jumps, zoom, and the switch of the label editor.
#[component]
pub fn Transport() -> AnyView {
    let app = use_app();
    let playback = app.playback;
    let time = move || {
        app.scene.track();
        clock(playback.fps.get_value().seconds(playback.frame.get()), true)
    };
    let position = move || format!(" · frame {}", number(playback.frame.get() as u64));
    let speeds = Vec::from([0.1, 0.25, 0.5, 1.0, 2.0, 8.0].map(|speed: f64| (speed.to_string(), format!("{speed}×"))));
    let speed = Signal::derive(move || playback.speed.get().to_string());
    let set_speed = move |text: String| playback.speed.set(text.parse().unwrap_or(1.0));
    let editing = app.editor.active;
    view! {
        <div class="transport row">
            <button
                class="button square primary"
                aria-label=move || if playback.playing.get() { "Pause" } else { "Play" }
                on:click=move |_| playback.toggle()
            >
                {move || icon(if playback.playing.get() { icons::PAUSE } else { icons::PLAY })}
            </button>
            <span class="clock"><b>{time}</b> <span class="muted">{position}</span></span>
            {select("Speed".into(), speeds.into(), speed, Box::new(set_speed))}
            {jumps(app, "fall")}
            {jumps(app, "error")}
            <Trail />
            <span class="spacer"></span>
            <span class="group">
                {icon_button(icons::MINUS, "Zoom out", move || playback.zoom(0.5))}
                {icon_button(icons::PLUS, "Zoom in", move || playback.zoom(2.0))}
                {icon_button(icons::FIT, "Show the whole recording", move || playback.zoom(f64::MIN_POSITIVE))}
            </span>
            <button class="button" aria-pressed=move || editing.get().to_string() on:click=move |_| editing.set(!editing.get_untracked())>
                "Edit labels"
            </button>
        </div>
    }
    .into_any()
}

fn stepper(noun: &str, between: AnyView, step: impl Fn(bool) + Copy + 'static) -> AnyView {
    let back = icon_button(icons::BACK, format!("Previous {noun}"), move || step(false));
    let forward = icon_button(icons::FORWARD, format!("Next {noun}"), move || step(true));
    view! { <span class="stepper">{vec![back, between, forward]}</span> }.into_any()
}

fn jumps(app: App, noun: &'static str) -> AnyView {
    stepper(noun, noun.into_any(), move |forwards| app.jump(noun == "fall", forwards))
}

/// Steps through the places behind the number that was clicked.
#[component]
fn Trail() -> AnyView {
    let app = use_app();
    let count = move || {
        app.trail.read().as_ref().map(|trail| match trail.places.len() {
            0 => "no frames".to_owned(),
            places => format!("{} of {}", trail.index + 1, number(places as u64)),
        })
    };
    let count = view! { <span data-testid="trail" aria-live="polite">{count}</span> }.into_any();
    view! {
        <span class="trail" hidden=move || app.trail.read().is_none()>
            {stepper("place", count, move |forwards| app.follow_trail(if forwards { 1 } else { -1 }))}
        </span>
    }
    .into_any()
}
