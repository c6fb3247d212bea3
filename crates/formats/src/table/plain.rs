//! Reads numbers of the form `[-]digits[.digits]`, as nearly every coordinate is, sixteen bytes at a time.

use bytemuck::cast;
use wide::{i8x16, i16x8, i32x8, u16x8};

use super::number::Decimal;

/// By the number of digits before the mark, what one in the last of fifteen digits is worth.
const SCALES: [f64; 16] =
    [1e-15, 1e-14, 1e-13, 1e-12, 1e-11, 1e-10, 1e-9, 1e-8, 1e-7, 1e-6, 1e-5, 1e-4, 1e-3, 1e-2, 1e-1, 1.0];

/// By count, a mask of that many first lanes.
static FIRST_LANES: [[i8; 16]; 32] = {
    let (mut masks, mut lane) = ([[0; 16]; 32], 0);
    while lane < 32 * 16 {
        masks[lane / 16][lane % 16] = -((lane % 16 < lane / 16) as i8);
        lane += 1;
    }
    masks
};

/// Appends each cell's number where it is a plain one, and otherwise NaN.
pub(super) fn parse_all(text: &[u8], starts: &[u32], decimal: Decimal, numbers: &mut Vec<f32>) {
    let mark = if decimal == Decimal::Comma { b',' } else { b'.' };
    numbers.extend(starts.array_windows().map(|&[start, next]| {
        let is_negative = text[start as usize] == b'-';
        let first = start as usize + usize::from(is_negative);
        let around = text.get(first.wrapping_sub(1)..).and_then(<[u8]>::first_chunk);
        let size = around.and_then(|around| parse(around, next as usize - 1 - first, mark)).unwrap_or(f32::NAN);
        f32::from_bits(size.to_bits() | u32::from(is_negative) << 31)
    }));
}

/// The number in the `length` bytes that follow the first. It goes by the first 15 digits, and declines a longer
/// number that has fewer than 13 significant ones among them; an `f32` holds about 7.
#[inline(always)]
fn parse(text: &[u8; 33], length: usize, mark: u8) -> Option<f32> {
    if length > 31 {
        return None;
    }
    let digits_at = |at: usize| cast::<[u8; 16], i8x16>(*text[at..].first_chunk().expect("within the array")) - 0x30;
    let not_digits = |digits: i8x16| (digits + i8::MIN).simd_gt(i8x16::splat(i8::MIN + 9)).to_bitmask();
    let digits = digits_at(1);
    // The byte after the cell is no digit, so it stands for the mark of a whole number.
    let others = (not_digits(digits) | not_digits(digits_at(17)) << 16) & ((1 << length) - 1);
    let point = (others | 1 << length).trailing_zeros() as usize;
    if !(1..16).contains(&point) || others != u32::from(point < length && text[1 + point] == mark) << point {
        return None;
    }
    // The digits before the mark move up into its place, and a zero takes the first.
    let first = |count: usize| i8x16::from_array(FIRST_LANES[count]);
    let before = first(point + 1);
    let digits = digits_at(0) & before & !first(1) | digits & first(length) & !before;

    let pairs: i16x8 = cast((cast::<_, u16x8>(digits) * (1 + (10 << 8))) >> 8);
    let fours = pairs.dot(i16x8::from_array([100, 1, 100, 1, 100, 1, 100, 1]));
    let fours = i16x8::from_i32x8_saturate(cast::<_, i32x8>([fours; 2]));
    let [high, low, ..] = fours.dot(i16x8::from_array([10_000, 1, 10_000, 1, 10_000, 1, 10_000, 1])).to_array();
    let number = i64::from(high) * 100_000_000 + i64::from(low);
    (high >= 10_000 || length <= 16).then(|| (number as f64 * SCALES[point]) as f32)
}
