//! Tables and figures, each described once and drawn to canvas, SVG, HTML or text.
