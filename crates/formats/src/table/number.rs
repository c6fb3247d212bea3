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
    match cell.strip_prefix('-').unwrap_or(cell).as_bytes() {
        [b'1'..=b'9', more @ .., b'.' | b',', a, b, c] if more.len() <= 2 => {
            more.iter().chain([a, b, c]).all(u8::is_ascii_digit)
        }
        _ => false,
    }
}

/// Appends each cell's number where it is `[-]digits[.digits]`, as nearly every coordinate is, and otherwise NaN.
pub(super) fn parse_all(text: &[u8], starts: &[u32], decimal: Decimal, numbers: &mut Vec<f32>) {
    let mark = if decimal == Decimal::Comma { b',' } else { b'.' };
    numbers.extend(starts.array_windows().map(|&[start, next]| {
        let ahead = text[start as usize..].first_chunk();
        ahead.and_then(|ahead| parse_plain(ahead, (next - start - 1) as usize, mark)).unwrap_or(f32::NAN)
    }));
}

/// The number in the first `length` bytes, read eight at a time. It goes by the first 15 digits, and declines a longer
/// number that has fewer than 13 significant ones among them; an `f32` holds about 7.
#[inline(always)]
fn parse_plain(text: &[u8; 25], length: usize, mark: u8) -> Option<f32> {
    const BYTES: u64 = 0x0101_0101_0101_0101;
    const SCALES: [f64; 8] = [1e-7, 1e-6, 1e-5, 1e-4, 1e-3, 1e-2, 1e-1, 1.0];
    let sign = usize::from(text[0] == b'-');
    let length = length.wrapping_sub(sign);
    if !(1..=24).contains(&length) {
        return None;
    }
    // Each byte becomes its digit, and those past the end become 0.
    let word = |at: usize| {
        let bytes = u64::from_le_bytes(*text[sign + at..].first_chunk().expect("within the array"));
        (bytes ^ (BYTES * 0x30)) & (u64::MAX >> (8 * (at + 8).saturating_sub(length)))
    };
    let not_digits = |digits: u64| (digits.wrapping_add(BYTES * 0x76) | digits) & (BYTES * 0x80);
    let value = |digits: u64| {
        let pairs = (digits.wrapping_mul(1 + (10 << 8)) >> 8) & 0x00ff_00ff_00ff_00ff;
        let fours = (pairs.wrapping_mul(1 + (100 << 16)) >> 16) & 0x0000_ffff_0000_ffff;
        (fours.wrapping_mul(1 + (10_000 << 32)) >> 32) as i64
    };
    let first = word(0);
    let point = (not_digits(first).trailing_zeros() as usize / 8).min(length);
    if !(1..8).contains(&point) || (point < length && text[sign + point] != mark) {
        return None;
    }
    // The digits before the mark move up into its place.
    let before = (1 << (8 * point)) - 1;
    let first = (first & before) << 8 | first & !(before << 8 | 0xff);
    let (mut strays, mut number) = (not_digits(first), value(first) * 100_000_000);
    if length > 8 {
        let second = word(8);
        strays |= not_digits(second);
        if length > 16 {
            strays |= not_digits(word(16)) | u64::from(number < 1_000_000_000_000);
        }
        number += value(second);
    }
    let number = (number as f64 * (SCALES[point] * 1e-8)) as f32;
    (strays == 0).then(|| f32::from_bits(number.to_bits() | (sign as u32) << 31))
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
