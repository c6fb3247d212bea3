//! What happened in the recording on view.

use fallscope_report::{Cell, Table, class_colour};
use fallscope_score::{Place, Selection};
use leptos::prelude::*;

use crate::{
    components::{
        blocks::table,
        widgets::{bar, hint, part},
    },
    logic::{summary, viewport::clock},
    messages::{Lane, Scene},
    state::use_app,
};

/// The falls that get a row.
const LISTED: usize = 200;

/// Time for each activity, and each fall with the time on the floor after it.
pub fn activity() -> AnyView {
    let app = use_app();
    let parts = move || {
        let scene = app.scene.get()?;
        scene.leading().map(|lane| vec![time_spent(&scene, lane), falls(&scene, lane)])
    };
    parts.into_any()
}

fn time_spent(scene: &Scene, lane: &Lane) -> AnyView {
    let bars = summary::time_spent(&lane.labels, &lane.classes).into_iter().map(|(class, frames)| {
        let (name, share) = (lane.classes.name(class), frames as f32 / scene.frames as f32);
        bar(
            name.to_owned().into_any(),
            class_colour(name).to_string(),
            share.into(),
            clock(scene.fps.seconds(frames), true).into(),
        )
    });
    let bars = view! { <ul class="bars wide" data-testid="activities">{bars.collect_view()}</ul> }.into_any();
    part("Time for each activity", vec![bars, hint(format!("In {}, according to {}.", scene.recording, lane.name))])
}

fn falls(scene: &Scene, lane: &Lane) -> AnyView {
    let falls = summary::falls(&lane.labels, &lane.classes);
    if falls.is_empty() {
        return part("Falls", vec![hint("None.")]);
    }
    let seconds = |frames| Cell::decimal(Some(scene.fps.seconds(frames)), 1);
    let mut rows = Table::new("falls-seen", "Falls", &["At", "Then"], ["Falling, s", "On the floor, s"]);
    for fall in falls.iter().take(LISTED) {
        let place = Selection::Place(Place { recording: scene.recording.clone(), span: fall.span });
        rows.push([
            Cell::text(clock(scene.fps.seconds(fall.span.start), true)).leading_to(place),
            Cell::text(if fall.recovered { "up again" } else { "not seen to get up" }),
            seconds(fall.span.len()),
            seconds(fall.down),
        ]);
    }
    rows.caption = (falls.len() > LISTED).then(|| format!("The first {LISTED} of {}.", falls.len()));
    table(rows)
}
