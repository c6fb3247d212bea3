//! The page's pictures. Each is a [`Figure`], so that it can be painted on a canvas or saved as SVG.

pub mod activity_map;
pub mod canvas;
pub mod exports;
pub mod sights;
pub mod skeleton;
pub mod timeline;

use fallscope_report::{Anchor, Area, Colour, Figure, Paint, Shape, class_colour};

fn figure(title: &str, [width, height]: [f32; 2], shapes: Vec<Shape>) -> Figure {
    Figure { title: title.into(), width, height, shapes }
}

fn rect(x: f32, y: f32, width: f32, height: f32, paint: Paint) -> Shape {
    Shape::Rect { area: Area { x, y, width, height }, paint }
}

fn line(points: impl Into<Vec<[f32; 2]>>, width: f32, paint: Paint) -> Shape {
    Shape::Polyline { points: points.into(), width, paint }
}

fn text(at: [f32; 2], text: impl Into<String>, anchor: Anchor, paint: Paint) -> Shape {
    Shape::Text { at, text: text.into(), size: 11.5, anchor, paint }
}

/// About how wide [`text`] draws a letter.
const LETTER: f32 = 6.4;

/// As much of `name` as fits in `width`.
fn shortened(name: &str, width: f32) -> String {
    let letters = (width / LETTER) as usize;
    if name.chars().count() <= letters {
        return name.into();
    }
    name.chars().take(letters.saturating_sub(1)).chain(['…']).collect()
}

fn class_paint(class: &str) -> Paint {
    Paint::Fixed(class_colour(class))
}

/// For text on a colour.
fn readable_on(colour: Colour) -> Paint {
    Paint::Fixed(Colour(if colour.is_dark() { [255; 3] } else { [0x10, 0x16, 0x20] }))
}
