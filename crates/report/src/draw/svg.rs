//! Figures as SVG, in the colour of the text around them.

use std::collections::BTreeMap;

use super::html::escape;
use crate::{Anchor, Area, Figure, Paint, Shape};

/// To a hundredth of a pixel, without trailing zeros.
fn short(value: f32) -> f32 {
    (value * 100.0).round() / 100.0
}

fn painted(property: &str, paint: Paint) -> String {
    match paint {
        Paint::Ink => format!(r#"{property}="currentColor""#),
        Paint::Faint => format!(r#"{property}="currentColor" {property}-opacity="0.1""#),
        Paint::Fixed(colour) => format!(r#"{property}="{colour}""#),
    }
}

/// One path for each paint, which is a fraction of the size of one element for each rectangle.
fn bars<'a>(rects: impl Iterator<Item = &'a Shape>) -> String {
    let mut paths: BTreeMap<Paint, String> = BTreeMap::new();
    for shape in rects {
        let Shape::Rect { area: Area { x, y, width, height }, paint } = *shape else { continue };
        let [x, y, width, height] = [x, y, width, height].map(short);
        *paths.entry(paint).or_default() += &format!("M{x} {y}h{width}v{height}h-{width}z");
    }
    paths.into_iter().map(|(paint, path)| format!(r#"<path d="{path}" {}/>"#, painted("fill", paint))).collect()
}

fn element(shape: &Shape) -> String {
    match shape {
        Shape::Rect { .. } => bars(std::iter::once(shape)),
        Shape::Polyline { points, width, paint } => {
            let points: Vec<_> = points.iter().map(|[x, y]| format!("{},{}", short(*x), short(*y))).collect();
            let stroke = painted("stroke", *paint);
            format!(
                r#"<polyline points="{}" fill="none" stroke-width="{width}" stroke-linejoin="round" {stroke}/>"#,
                points.join(" ")
            )
        }
        Shape::Circle { centre: [x, y], radius, paint } => {
            format!(r#"<circle cx="{}" cy="{}" r="{radius}" {}/>"#, short(*x), short(*y), painted("fill", *paint))
        }
        Shape::Text { at: [x, y], text, size, anchor, paint } => {
            let anchor = match anchor {
                Anchor::Start => "start",
                Anchor::Middle => "middle",
                Anchor::End => "end",
            };
            let place = format!(r#"x="{}" y="{}" dy="0.35em" text-anchor="{anchor}""#, short(*x), short(*y));
            format!(r#"<text {place} font-size="{size}" {}>{}</text>"#, painted("fill", *paint), escape(text))
        }
    }
}

impl Figure {
    /// The figure as an SVG document, which can also stand inside HTML.
    pub fn to_svg(&self) -> String {
        // Rectangles that follow one another along a track do not cover each other, so their order is free.
        let side_by_side = |a: &Shape, b: &Shape| match (a, b) {
            (Shape::Rect { area: a, .. }, Shape::Rect { area: b, .. }) => a.y == b.y && a.x + a.width <= b.x + 0.01,
            _ => false,
        };
        let groups = self.shapes.chunk_by(side_by_side);
        let body: String =
            groups.map(|group| if let [shape] = group { element(shape) } else { bars(group.iter()) }).collect();
        let Self { width, height, .. } = self;
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" role="img" font-family="system-ui, sans-serif" width="{width}" height="{height}" viewBox="0 0 {width} {height}"><title>{}</title>{body}</svg>"#,
            escape(&self.title)
        )
    }
}
