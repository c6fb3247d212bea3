//! The timeline's canvases, and what a pointer does on them.

use fallscope_core::Span;
use fallscope_report::Figure;
use leptos::prelude::*;
use web_sys::{PointerEvent, WheelEvent};

use super::{
    editor::Editor,
    picture::{capture, picture, pointer},
    transport::Transport,
};
use crate::{
    draw::{
        activity_map::row::row_at,
        timeline::{self, Geometry, Row},
    },
    logic::{
        edit::{boundary_near, run_at},
        viewport::clock,
    },
    messages::{LaneKind, Scene},
    state::{App, use_app},
};

/// What a pointer that is down is doing.
#[derive(Clone, Copy)]
enum Drag {
    Seek,
    Overview,
    /// Selects the truth's frames from this one.
    Select(usize),
    /// Moves the truth's boundary at this frame.
    Boundary(usize),
}

/// The timeline with its controls.
#[component]
pub fn Timeline() -> AnyView {
    let app = use_app();
    let (playback, size) = (app.playback, RwSignal::new([0.0; 2]));
    let geometry = Memo::new(move |_| Some(Geometry::new(app.scene.read().as_ref()?, size.get()[0])));
    let curves = Memo::new_with_compare(move |_| app.curves(), |_, _| true);
    let rows = move |_| {
        let (scene, geometry) = (app.scene.get()?, geometry.get()?);
        Some(timeline::rows(&scene, &curves.read(), playback.viewport.get(), &geometry))
    };
    let playhead = move |_| {
        let (scene, geometry) = (app.scene.get()?, geometry.get()?);
        let (frame, view) = (playback.frame.get(), playback.viewport.get());
        let window = scene.chances.as_ref().and_then(|chances| chances.window);
        let mut figure = timeline::playhead(frame, window, playback.marked.get(), view, &geometry);
        figure.shapes.extend(timeline::on_map(&scene, frame, view, &geometry).unwrap_or_default());
        Some(figure)
    };

    let (drag, tooltip) = (StoredValue::new(None), RwSignal::new(None));
    let moved = move |event: &PointerEvent, down: bool| {
        let (scene, geometry, [x, y]) = (app.scene.get_untracked()?, geometry.get_untracked()?, pointer(event));
        let (view, share, row) = (playback.viewport.get_untracked(), geometry.share(x), geometry.row_at(y));
        let at = view.frame(share).min(view.total - 0.5);
        if down {
            capture(event);
            drag.set_value(Some(start(app, &scene, row, at, view.length * f64::from(6.0 / geometry.width))));
        }
        let text = row
            .filter(|_| drag.get_value().is_none() && x >= geometry.left)
            .and_then(|row| describe(&scene, row, at as usize, y - geometry.map().map_or(0.0, |map| map.y)));
        tooltip.set(text.map(|text| (text, x.min(size.get_untracked()[0] - 110.0), y)));
        match drag.get_value()? {
            Drag::Seek => playback.seek(at),
            Drag::Overview if view.is_zoomed() => playback.viewport.set(view.centred(share * view.total)),
            Drag::Overview => playback.seek(at),
            Drag::Select(_) if down => playback.seek(at),
            Drag::Select(from) => {
                playback.marked.set(Some(Span::new(from.min(at as usize), from.max(at as usize) + 1)))
            }
            Drag::Boundary(from) => {
                playback.marked.set(Some(Span::new(from.min(at.round() as usize), from.max(at.round() as usize))))
            }
        }
        Some(())
    };
    let released = move |_| {
        if let Some(Drag::Boundary(from)) = drag.write_value().take() {
            move_boundary(app, from);
        }
    };
    let wheeled = move |event: WheelEvent| {
        let (geometry, view) = (geometry.get_untracked()?, playback.viewport.get_untracked());
        let [across, down] = [event.delta_x(), event.delta_y()];
        playback.viewport.set(match event.ctrl_key() || event.meta_key() {
            true => {
                view.zoomed((-down.clamp(-50.0, 50.0) / 100.0).exp(), view.frame(geometry.share(pointer(&event)[0])))
            }
            false if across.abs() > down.abs() => view.centred(view.frame(0.5 + across / f64::from(geometry.width))),
            // The page scrolls.
            false => return None,
        });
        event.prevent_default();
        Some(())
    };

    let rem = |units: f32| format!("{}rem", units / 16.0);
    let spoken = move || {
        let (scene, frame) = (app.scene.get()?, playback.frame.get());
        let labels = scene.lanes.iter().filter(|lane| lane.kind != LaneKind::Errors);
        let labels = labels.map(|lane| format!(", {}: {}", lane.name, lane.at(frame).unwrap_or("no label")));
        (!playback.playing.get()).then(|| format!("frame {frame}{}", labels.collect::<String>()))
    };
    let tip = move || {
        tooltip.get().map(|(text, x, y)| view! { <div class="tooltip" style:left=rem(x) style:top=rem(y)>{text}</div> })
    };
    let or_blank = |figure: Option<Figure>| figure.unwrap_or_default();
    view! {
        <section class="timeline panel" aria-label="Timeline">
            <Transport />
            <Editor />
            <div
                class="tracks"
                class:mapped=move || geometry.read().as_ref().is_some_and(|geometry| geometry.map().is_some())
                data-testid="timeline"
                role="slider"
                tabindex="0"
                aria-label="Playhead"
                aria-valuemin="0"
                aria-valuemax=move || playback.viewport.get().total - 1.0
                aria-valuenow=move || playback.frame.get()
                aria-valuetext=spoken
                style:height=move || rem(geometry.read().as_ref().map_or(138.0, |geometry| geometry.height))
                on:pointerdown=move |event| _ = moved(&event, true)
                on:pointermove=move |event| _ = moved(&event, false)
                on:pointerup=released
                on:pointercancel=move |_| drag.set_value(None)
                on:pointerleave=move |_| tooltip.set(None)
                on:wheel=move |event| _ = wheeled(event)
            >
                {picture(size, move |size| or_blank(rows(size)))}
                {picture(RwSignal::default(), move |size| or_blank(playhead(size)))}
                {tip}
            </div>
        </section>
    }
    .into_any()
}

/// What a pointer that goes down at the frame `at` begins. It takes hold of a boundary within `reach` frames.
fn start(app: App, scene: &Scene, row: Option<Row>, at: f64, reach: f64) -> Drag {
    match row {
        Some(Row::Overview) => Drag::Overview,
        Some(Row::Lane(index)) if app.editor.active.get_untracked() && scene.lanes[index].kind == LaneKind::Truth => {
            let truth = &scene.lanes[index].labels;
            app.playback.marked.set(Some(run_at(truth, at as usize)));
            boundary_near(truth, at, reach).map_or(Drag::Select(at as usize), Drag::Boundary)
        }
        _ => {
            app.playback.marked.set(None);
            Drag::Seek
        }
    }
}

/// Gives the frames that the boundary at `from` was dragged over to the run that grew.
fn move_boundary(app: App, from: usize) -> Option<()> {
    let (scene, span) = (app.scene.get_untracked()?, app.playback.marked.get_untracked()?);
    let grown = if span.start == from { from - 1 } else { from };
    app.label(span, scene.lanes(LaneKind::Truth).next()?.at(grown).map(str::to_owned));
    app.playback.marked.set(None);
    Some(())
}

/// `depth` is how far below the activity map's top the pointer is.
fn describe(scene: &Scene, row: Row, frame: usize, depth: f32) -> Option<String> {
    let time = |frame| clock(scene.fps.seconds(frame), true);
    match row {
        Row::Lane(index) => {
            let lane = scene.lanes.get(index)?;
            let (class, run) = (lane.at(frame), run_at(&lane.labels, frame));
            let what = match lane.kind {
                LaneKind::Errors => format!("{} taken for {}", class?, scene.leading()?.at(frame).unwrap_or("nothing")),
                _ => format!("{}: {}", lane.name, class.unwrap_or("no label")),
            };
            Some(format!(
                "{what}\n{} to {}, frames {} to {}",
                time(run.start),
                time(run.end),
                run.start,
                run.end.checked_sub(1)?
            ))
        }
        Row::Curve => {
            let chance = scene.chances.as_ref()?.fall.row(frame, 1)?[0];
            (!chance.is_nan()).then(|| format!("fall: {:.0} %\n{}, frame {frame}", chance * 100.0, time(frame)))
        }
        Row::Map => {
            let (map, row) = (scene.map.as_ref()?, row_at(depth));
            let (distance, posture) = (map.column(frame)?[row], map.postures[row]);
            Some(format!(
                "{distance:.2} body heights from pose {} ({posture})\n{}, frame {frame}",
                row + 1,
                time(frame)
            ))
        }
        Row::Overview => None,
    }
}
