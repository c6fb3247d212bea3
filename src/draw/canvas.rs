//! Paints figures on a canvas.

use std::f64::consts::TAU;

use fallscope_report::{Anchor, Figure, Paint, Shape};
use gloo::utils::{document, window};
use js_sys::Promise;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, CanvasRenderingContext2d, HtmlCanvasElement};

/// Replaces what a canvas shows, in the colour of the text around it. A unit of the figure takes `scale` pixels.
pub fn paint(canvas: &HtmlCanvasElement, figure: &Figure, scale: f64) -> Result<(), JsValue> {
    let ink = window().get_computed_style(canvas)?.map(|style| style.get_property_value("color")).transpose()?;
    let context = cleared(canvas, figure, scale)?;
    draw(&context, figure, &ink.unwrap_or_default())
}

/// A figure as a PNG, on white and at twice its size.
pub async fn png(figure: &Figure) -> Result<Blob, JsValue> {
    png_at(figure, 2.0).await
}

/// The same with `scale` pixels to a unit.
pub async fn png_at(figure: &Figure, scale: f64) -> Result<Blob, JsValue> {
    let canvas: HtmlCanvasElement = document().create_element("canvas")?.unchecked_into();
    let context = cleared(&canvas, figure, scale)?;
    context.set_fill_style_str("white");
    context.fill_rect(0.0, 0.0, figure.width.into(), figure.height.into());
    draw(&context, figure, "black")?;
    let encoded = Promise::new(&mut |done, failed| {
        if let Err(thrown) = canvas.to_blob(&done) {
            failed.call1(&JsValue::NULL, &thrown).ok();
        }
    });
    JsFuture::from(encoded).await?.dyn_into().map_err(|_| "the picture is too large for a PNG".into())
}

fn cleared(canvas: &HtmlCanvasElement, figure: &Figure, scale: f64) -> Result<CanvasRenderingContext2d, JsValue> {
    let [width, height] = [figure.width, figure.height].map(|side| (f64::from(side) * scale).round() as u32);
    if (canvas.width(), canvas.height()) != (width, height) {
        canvas.set_width(width);
        canvas.set_height(height);
    }
    let context: CanvasRenderingContext2d = canvas.get_context("2d")?.ok_or("no 2D canvas")?.unchecked_into();
    context.reset_transform()?;
    context.clear_rect(0.0, 0.0, width.into(), height.into());
    context.scale(scale, scale)?;
    context.set_line_cap("round");
    context.set_line_join("round");
    context.set_text_baseline("middle");
    Ok(context)
}

fn draw(context: &CanvasRenderingContext2d, figure: &Figure, ink: &str) -> Result<(), JsValue> {
    let mut current = None;
    for shape in &figure.shapes {
        let (Shape::Rect { paint, .. }
        | Shape::Polyline { paint, .. }
        | Shape::Circle { paint, .. }
        | Shape::Text { paint, .. }) = shape;
        if current.replace(paint) != Some(paint) {
            let colour = if let Paint::Fixed(colour) = paint { &colour.to_string() } else { ink };
            context.set_global_alpha(if *paint == Paint::Faint { 0.1 } else { 1.0 });
            context.set_fill_style_str(colour);
            context.set_stroke_style_str(colour);
        }
        match shape {
            Shape::Rect { area, .. } => {
                context.fill_rect(area.x.into(), area.y.into(), area.width.into(), area.height.into());
            }
            Shape::Polyline { points, width, .. } => {
                context.begin_path();
                points.iter().for_each(|&[x, y]| context.line_to(x.into(), y.into()));
                context.set_line_width((*width).into());
                context.stroke();
            }
            Shape::Circle { centre: [x, y], radius, .. } => {
                context.begin_path();
                context.arc((*x).into(), (*y).into(), (*radius).into(), 0.0, TAU)?;
                context.fill();
            }
            Shape::Text { at: [x, y], text, size, anchor, .. } => {
                context.set_font(&format!("500 {size}px Inter, system-ui, sans-serif"));
                context.set_text_align(match anchor {
                    Anchor::Start => "left",
                    Anchor::Middle => "center",
                    Anchor::End => "right",
                });
                context.fill_text(text, (*x).into(), (*y).into())?;
            }
        }
    }
    Ok(())
}
