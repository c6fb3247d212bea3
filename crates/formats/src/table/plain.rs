//! Reads numbers of the form `[-]digits[.digits]`, as nearly every coordinate is, sixteen bytes at a time.

use bytemuck::cast;
use wide::{i8x16, i16x8, i32x4, i32x8, u16x8};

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

/// The cells that are lined up before they are converted. Apart, each half is short enough for a processor to overlap
/// many cells.
const BATCH: usize = 64;

/// Gives each cell's number where it is a plain one, and otherwise NaN.
#[inline(always)]
pub(super) fn parse_all(text: &[u8], starts: &[u32], decimal: Decimal, numbers: &mut [f32]) {
    let mark = if decimal == Decimal::Comma { b',' } else { b'.' };
    let (mut digits, mut scales, mut halves) = ([i8x16::ZERO; BATCH], [0.0; BATCH], [i32x4::ZERO; BATCH / 2]);
    for (numbers, first) in numbers.chunks_mut(BATCH).zip((0..).step_by(BATCH)) {
        for ((digits, scale), &[start, next]) in digits.iter_mut().zip(&mut scales).zip(starts[first..].array_windows())
        {
            let is_negative = text[start as usize] == b'-';
            let first = start as usize + usize::from(is_negative);
            let around = text.get(first.wrapping_sub(1)..).and_then(<[u8]>::first_chunk);
            let size;
            (*digits, size) = around
                .and_then(|around| line_up(around, next as usize - 1 - first, mark))
                .unwrap_or((i8x16::ZERO, f64::NAN));
            *scale = f64::from_bits(size.to_bits() | u64::from(is_negative) << 63);
        }
        for (halves, &two) in halves.iter_mut().zip(digits.as_chunks().0) {
            *halves = join(two);
        }
        for ((number, &[high, low]), scale) in
            numbers.iter_mut().zip(bytemuck::cast_slice::<_, [i32; 2]>(&halves)).zip(scales)
        {
            *number = ((f64::from(high) * 1e8 + f64::from(low)) * scale) as f32;
        }
    }
}

/// For each of two rows of digits, the numbers that its first and its last eight make.
#[inline(always)]
fn join([first, second]: [i8x16; 2]) -> i32x4 {
    let fours = |digits: i8x16| {
        let pairs: i16x8 = cast((cast::<_, u16x8>(digits) * (1 + (10 << 8))) >> 8);
        pairs.dot(i16x8::from_array([100, 1, 100, 1, 100, 1, 100, 1]))
    };
    let fours = i16x8::from_i32x8_saturate(cast::<_, i32x8>([fours(first), fours(second)]));
    fours.dot(i16x8::from_array([10_000, 1, 10_000, 1, 10_000, 1, 10_000, 1]))
}

/// The number in the `length` bytes that follow the first, as a zero and its first 15 digits, and what one in the last of
/// those is worth. It declines a longer number that has fewer than 13 significant ones among them; an `f32` holds about 7.
#[inline(always)]
fn line_up(text: &[u8; 33], length: usize, mark: u8) -> Option<(i8x16, f64)> {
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
    let leading = cast::<_, [u32; 4]>(digits)[0];
    (leading != 0 || length <= 16).then_some((digits, SCALES[point]))
}
