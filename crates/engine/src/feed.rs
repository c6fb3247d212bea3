//! An input's rows, and how a pass of windows is cut from them.

use std::ops::Range;

use crate::{Error, plan::Spacing};

/// The values of one graph input for all windows. The input's axis 0 is time, and a row is the rest of it.
/// Position `i` of window `w` is row `w·hop + i·step`. Every value must be finite.
#[derive(Clone, Copy, Debug)]
pub struct Feed<'a> {
    /// The rows, one after the other.
    pub rows: &'a [f32],
    /// Rows between the starts of two windows: 1 for sliding windows, axis 0's length for independent samples.
    pub hop: usize,
    /// Rows between two positions of a window.
    pub step: usize,
}

/// A feed that is known to cover its windows.
pub(crate) struct Rows<'a> {
    feed: Feed<'a>,
    positions: usize,
    width: usize,
    /// The greatest common divisor of hop and step: no window reads the rows between its multiples.
    unit: usize,
}

impl<'a> Rows<'a> {
    pub fn new(feed: Feed<'a>, shape: &[usize], windows: usize) -> Result<Self, Error> {
        let (positions, width) = (shape[0], shape[1..].iter().product::<usize>());
        let last = |count: usize, distance: usize| count.saturating_sub(1) as u128 * distance as u128;
        let (needed, found) = (last(windows, feed.hop) + last(positions, feed.step) + 1, feed.rows.len() / width);
        if windows > 0 && needed > found as u128 {
            return Err(Error::Feed(format!("{windows} windows need {needed} rows of {width}, and there are {found}")));
        }
        let (mut unit, mut rest) = (feed.hop, feed.step);
        while rest > 0 {
            (unit, rest) = (rest, unit % rest);
        }
        Ok(Self { feed, positions, width, unit: unit.max(1) })
    }

    /// How [`Self::stage`] lays the windows out.
    pub fn spacing(&self) -> Spacing {
        let (hop, step) = (self.feed.hop / self.unit, self.feed.step / self.unit);
        let overlap = (1..self.positions).contains(&hop) && (1..self.positions).contains(&step);
        if overlap { Spacing::Overlapping { hop, step } } else { Spacing::Apart }
    }

    /// The rows of these windows, in the order of their spacing.
    fn of(&self, windows: Range<usize>) -> impl Iterator<Item = &'a [f32]> {
        let (Feed { rows, hop, step }, width) = (self.feed, self.width);
        let (runs, length, distance) = match self.spacing() {
            Spacing::Apart => (windows, self.positions, step),
            Spacing::Overlapping { hop, step } => {
                let length = (windows.len() - 1) * hop + (self.positions - 1) * step + 1;
                (windows.start..windows.start + 1, length, self.unit)
            }
        };
        runs.flat_map(move |window| (0..length).map(move |i| &rows[(window * hop + i * distance) * width..][..width]))
    }

    /// Copies the rows of these windows to the start of `stage`, and fills the rest of it with zeros.
    pub fn stage(&self, windows: Range<usize>, stage: &mut [f32]) {
        let mut slots = stage.chunks_exact_mut(self.width);
        self.of(windows).zip(&mut slots).for_each(|(row, slot)| slot.copy_from_slice(row));
        slots.for_each(|slot| slot.fill(0.0));
    }

    /// Whether no row of these windows is more than `factor` times as large as most rows that are not all zeros.
    pub fn is_even(&self, windows: Range<usize>, factor: f32) -> bool {
        // The bits of non-negative floats order as the floats do, and an integer maximum is vectorised.
        let peak = |row: &[f32]| row.iter().map(|value| value.abs().to_bits() as i32).fold(0, i32::max);
        let peaks = self.of(windows).map(peak).filter(|&bits| bits > 0);
        let peaks: Vec<f32> = peaks.map(|bits| f32::from_bits(bits as u32)).collect();
        let top = peaks.iter().copied().fold(0.0, f32::max);
        2 * peaks.iter().filter(|&&peak| peak * factor >= top).count() >= peaks.len()
    }
}
