//! What takes the workspace's place while poses are found in a video or through the camera.

use fallscope_report::Figure;
use leptos::{html::Canvas, prelude::*};
use wasm_bindgen::JsCast;
use web_sys::ImageBitmapRenderingContext;

use super::{now::Now, picture::picture, widgets::hint};
use crate::{
    draw::{
        skeleton,
        timeline::{self, Geometry},
    },
    logic::{
        summary,
        viewport::{Viewport, clock},
    },
    state::{Source, use_app},
};

/// The seconds that the timeline shows.
const SHOWN: f64 = 20.0;

/// The picture with its skeleton, the labels as they come, and the alert.
pub fn capture(source: Source) -> AnyView {
    let (app, node) = (use_app(), NodeRef::<Canvas>::new());
    let (capture, is_live) = (app.capture, source == Source::Camera);
    Effect::new(move |_| {
        let (picture, canvas) = (capture.glimpse.get()?.picture, node.get()?);
        let context: ImageBitmapRenderingContext = canvas.get_context("bitmaprenderer").ok()??.unchecked_into();
        // A picture that has been shown is empty.
        (picture.width() > 0).then(|| {
            canvas.set_width(picture.width());
            canvas.set_height(picture.height());
            context.transfer_from_image_bitmap(&picture);
        })
    });
    let bones = move |size: [f32; 2]| match capture.glimpse.read().as_ref() {
        Some(glimpse) => skeleton::overlay(&glimpse.landmarks, glimpse.size, size),
        None => Figure { width: size[0], height: size[1], ..Figure::default() },
    };
    let advice = Memo::new(move |_| match capture.glimpse.read().as_ref() {
        Some(glimpse) if glimpse.landmarks.is_empty() => Some("Nobody is in view"),
        Some(glimpse) if is_live && !skeleton::shows_legs(&glimpse.landmarks) => {
            Some("Step back until your knees show")
        }
        _ => None,
    });

    let size = RwSignal::new([0.0; 2]);
    let rows = move |[width, _]: [f32; 2]| {
        let scene = capture.scene.get()?;
        let length = scene.fps.frames(SHOWN) as f64;
        let total = length.max(scene.frames as f64);
        let curves = scene.chances.as_ref()?.curves(app.traced.read().as_deref());
        let view = Viewport { start: total - length, length, total };
        Some(timeline::rows(&scene, &curves, view, &Geometry::new(&scene, width).without_overview()))
    };
    let frame = Signal::derive(move || capture.scene.read().as_ref().map_or(0, |scene| scene.frames - 1));
    let about = match source {
        Source::Camera => "Labels follow about a second behind. Only poses are kept, and nothing leaves this device.",
        Source::Videos => "The video is read on this device, and not uploaded.",
    };
    let working = Memo::new(move |_| capture.progress.with(Option::is_some));
    let status = move || {
        match working.get() {
        true => view! {
            <progress aria-label="Progress" value=move || capture.progress.with(|progress| progress.as_ref()?.share)></progress>
            <span class="clip">{move || capture.progress.get().map(|progress| progress.doing)}</span>
        }
        .into_any(),
        false => view! { <p><strong>"The camera is on."</strong> " Try sitting, bending or lying down; act a fall only onto something soft."</p> }.into_any(),
    }
    };
    view! {
        <div class="capture" data-testid="capture">
            <div class="lede"><button class="button primary" on:click=move |_| app.stop_capture()>"Stop and analyse"</button> {status}</div>
            <div class="workspace">
                <section class="stage panel" class:mirror=is_live aria-label="Picture">
                    <canvas node_ref=node aria-hidden="true"></canvas>
                    {picture(RwSignal::default(), bones)}
                    {move || advice.get().map(|text| view! { <p class="advice">{text}</p> })}
                    <Alert />
                </section>
                <Now scene=capture.scene frame=frame id="live-label" />
            </div>
            <section class="timeline panel" aria-label="Labels so far">
                <div class="tracks">{picture(size, move |size| rows(size).unwrap_or_default())}</div>
                {hint(about)}
            </section>
        </div>
    }
    .into_any()
}

/// Tells of the latest fall. It is red until the person is seen to be up again.
#[component]
fn Alert() -> AnyView {
    let scene = use_app().capture.scene;
    // When it began, the whole seconds since, and whether the person is still down.
    let latest = Memo::new(move |_| {
        let scene = scene.get()?;
        let lane = scene.leading()?;
        let fall = summary::falls(&lane.labels, &lane.classes).pop()?;
        let ago = scene.fps.seconds(scene.frames - fall.span.start) as u64;
        Some((clock(scene.fps.seconds(fall.span.start), false), ago, !fall.recovered))
    });
    let is_down = Memo::new(move |_| latest.get().is_some_and(|(.., is_down)| is_down));
    let headline = Memo::new(move |_| {
        latest.get().map(|(at, _, is_down)| {
            if is_down { format!("Fall detected at {at}") } else { format!("Up again after the fall at {at}") }
        })
    });
    // The tab's title shows while another tab is in front.
    Effect::new(move || document().set_title(if is_down.get() { "Fall detected · Fallscope" } else { "Fallscope" }));
    on_cleanup(|| document().set_title("Fallscope"));
    view! {
        <div class="alarm" class:down=is_down class:unseen=move || headline.read().is_none() data-testid="alarm">
            <b role="alert">{headline}</b>
            <span>{move || latest.get().map(|(_, ago, _)| if ago < 60 { format!("{ago} s ago") } else { format!("{} min ago", ago / 60) })}</span>
        </div>
    }
    .into_any()
}
