//! Numbers as spreadsheets in any locale write them.

/// The decimal mark that a file's other numbers show it to use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Decimal {
    #[default]
    Unknown,
    Point,
    Comma,
}

/// Why a cell is not a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fault {
    NotANumber,
    /// `1,234` or `1.234`, where the mark may be decimal or may group thousands.
    Ambiguous,
}

const MISSING: [&str; 8] = ["", "nan", "na", "n/a", "#n/a", "<na>", "null", "none"];

impl Decimal {
    /// What these cells show, leaving out those that can be read both ways.
    pub(super) fn shown_by<'a>(cells: impl Iterator<Item = &'a str>) -> Self {
        let (mut points, mut commas) = (0, 0);
        for cell in cells.filter(|cell| !could_group(cell) && parse(cell, Self::Unknown).is_ok()) {
            match cell.bytes().rfind(|byte| matches!(byte, b'.' | b',')) {
                Some(b'.') => points += 1,
                Some(_) => commas += 1,
                None => {}
            }
        }
        match (points, commas) {
            (0, 0) => Self::Unknown,
            _ if commas > points => Self::Comma,
            _ => Self::Point,
        }
    }
}

/// Whether the one mark in `cell` stands where a thousands separator would.
pub(super) fn could_group(cell: &str) -> bool {
    match cell.trim_prefix('-').as_bytes() {
        [b'1'..=b'9', more @ .., b'.' | b',', a, b, c] if more.len() <= 2 => {
            more.iter().chain([a, b, c]).all(u8::is_ascii_digit)
        }
        _ => false,
    }
}

/// A finite number, or `None` for a cell that says there is none.
#[inline]
pub(super) fn parse(cell: &str, decimal: Decimal) -> Result<Option<f64>, Fault> {
    let plain = if decimal == Decimal::Comma { with_comma(cell) } else { fast_float2::parse(cell).ok() };
    match plain {
        Some(number) if f64::is_finite(number) => Ok(Some(number)),
        _ => respelled(cell, decimal),
    }
}

#[inline]
fn with_comma(cell: &str) -> Option<f64> {
    let mut buffer = [0; 32];
    let copy = buffer.get_mut(..cell.len())?;
    for (to, byte) in copy.iter_mut().zip(cell.bytes()) {
        // The marks trade places, so that a point fails here and is looked at more closely.
        *to = if matches!(byte, b'.' | b',') { byte ^ b'.' ^ b',' } else { byte };
    }
    fast_float2::parse(copy).ok()
}

#[cold]
fn respelled(cell: &str, decimal: Decimal) -> Result<Option<f64>, Fault> {
    let cell = cell.trim();
    if MISSING.iter().any(|word| cell.eq_ignore_ascii_case(word)) {
        return Ok(None);
    }
    if could_group(cell) && cell.contains(',') != (decimal == Decimal::Comma) {
        return Err(Fault::Ambiguous);
    }
    let cell = cell.replace('\u{2212}', "-");
    let (whole, fraction) = cell.rsplit_once(['.', ',']).unwrap_or((&cell, ""));
    let mark = cell[whole.len()..].chars().next();
    let mut groups = whole.split(|c| Some(c) != mark && matches!(c, '.' | ',' | '\'' | '\u{a0}' | '\u{202f}'));
    let mut plain = groups.next().unwrap_or_default().to_owned();
    for group in groups {
        if group.len() != 3 {
            return Err(Fault::NotANumber);
        }
        plain += group;
    }
    if mark.is_some() {
        plain = format!("{plain}.{fraction}");
    }
    fast_float2::parse(plain).ok().filter(|number: &f64| number.is_finite()).map(Some).ok_or(Fault::NotANumber)
}
