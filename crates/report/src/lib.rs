//! Tables and figures, each described once and drawn to canvas, SVG, HTML or text.
//!
//! `topics` says what is shown, as [`Table`]s and [`Figure`]s whose numbers lead to their frames. `draw` has one file
//! for each [`Format`]; the page draws the same values itself.

mod colour;
mod draw;
mod figure;
mod table;
mod topics;

pub use colour::{Colour, class_colour};
pub use draw::{
    Format,
    json::statistics_json,
    pose_quality::{pose_notes, pose_sections, pose_text},
    printable,
    text::to_text,
};
pub use figure::{Anchor, Area, Figure, Paint, Shape, strip};
pub use table::{Cell, Column, Table};
pub use topics::{Block, Section, Topic, chosen_sections, error_table, sections};
