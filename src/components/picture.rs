//! A canvas that fills its parent and is painted again whenever its size, the theme or its figure's signals change.

use fallscope_report::Figure;
use gloo::events::EventListener;
use leptos::{html::Canvas, prelude::*};
use wasm_bindgen::{JsCast, prelude::Closure};
use web_sys::{Element, MouseEvent, ResizeObserver};

use super::passing::passing;
use crate::{draw::canvas, state::use_app};

/// Changes with the colour scheme.
#[derive(Clone, Copy)]
pub struct Theme(Trigger);

impl Theme {
    /// Follows the system's scheme.
    pub fn watch() -> Self {
        let changed = Trigger::new();
        if let Ok(Some(query)) = window().match_media("(prefers-color-scheme: dark)") {
            EventListener::new(&query, "change", move |_| changed.notify()).forget();
        }
        Self(changed)
    }
}

/// The CSS pixels in one unit of a figure, which grows with the page's type.
fn magnification() -> f64 {
    let style = window().get_computed_style(&gloo::utils::document_element()).ok().flatten();
    let size =
        style.and_then(|style| style.get_property_value("font-size").ok()?.trim_end_matches("px").parse::<f64>().ok());
    size.unwrap_or(16.0) / 16.0
}

/// Where a pointer is in the figure of the element that listens to it.
pub fn pointer(event: &MouseEvent) -> [f32; 2] {
    let Some(element) = event.current_target().and_then(|target| target.dyn_into::<Element>().ok()) else {
        return [0.0; 2];
    };
    let area = element.get_bounding_client_rect();
    [f64::from(event.client_x()) - area.left(), f64::from(event.client_y()) - area.top()]
        .map(|at| (at / magnification()) as f32)
}

/// Sends a pointer's further events to the element that it went down on.
pub fn capture(event: &web_sys::PointerEvent) {
    event_target::<Element>(event).set_pointer_capture(event.pointer_id()).ok();
}

/// A canvas that shows `draw` at its size, which it writes to `size`. Its parent describes it to screen readers.
pub fn picture(size: RwSignal<[f32; 2]>, draw: impl Fn([f32; 2]) -> Figure + 'static) -> AnyView {
    painted(size, Box::new(draw))
}

fn painted(size: RwSignal<[f32; 2]>, draw: Box<dyn Fn([f32; 2]) -> Figure>) -> AnyView {
    let (app, Theme(theme), node) = (use_app(), expect_context(), NodeRef::<Canvas>::new());
    let scale = StoredValue::new(1.0);
    Effect::new(move |_| {
        let canvas = node.get()?;
        let observed = canvas.clone();
        let resized = Closure::<dyn Fn()>::new(move || {
            let (area, unit) = (observed.get_bounding_client_rect(), magnification());
            scale.try_set_value(unit * window().device_pixel_ratio());
            size.try_set([area.width(), area.height()].map(|side| (side / unit) as f32));
        });
        let observer = ResizeObserver::new(resized.into_js_value().unchecked_ref()).ok()?;
        observer.observe(&canvas);
        on_cleanup(move || observer.disconnect());
        Some(())
    });
    Effect::new(move || {
        passing(theme).track();
        if let Some(canvas) = node.get().filter(|_| size.get().iter().all(|&side| side >= 1.0)) {
            let figure = draw(size.get());
            let fit = f64::from(size.get()[0] / figure.width.max(1.0));
            app.attempt(canvas::paint(&canvas, &figure, scale.get_value() * fit));
        }
    });
    view! { <canvas node_ref=node aria-hidden="true"></canvas> }.into_any()
}
