//! Cells that hold users' text.

use std::borrow::Cow;

/// Whether a spreadsheet would run `text`, or would once its leading apostrophes were gone.
fn is_formula(text: &str) -> bool {
    let bare = text.trim_start_matches(|c: char| c == '\'' || c.is_whitespace());
    let is_negative_code = |digits: &str| !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
    bare.starts_with(['=', '+', '-', '@']) && !text.strip_prefix('-').is_some_and(is_negative_code)
}

/// A name as a CSV cell: after an apostrophe where a spreadsheet would take it for a formula, and in quotes where any
/// locale's delimiter would split it. [`Row::name`](super::Row::name) reads it back.
pub fn escape(name: &str) -> Cow<'_, str> {
    let text = if is_formula(name) { Cow::Owned(format!("'{name}")) } else { Cow::Borrowed(name) };
    if text.contains([',', ';', '\t', '"', '\r', '\n']) {
        return Cow::Owned(format!("\"{}\"", text.replace('"', "\"\"")));
    }
    text
}

#[inline]
pub(super) fn unguard(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|name| is_formula(name)).unwrap_or(cell)
}
