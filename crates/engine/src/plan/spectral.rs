//! A long convolution along the recording, done in the frequency domain by overlap-save.
//!
//! Blocks are short, so both transforms are plain matrix products, and so is each frequency's mixing of channels. For 43
//! taps from 64 to 128 channels that takes 52,000 multiply-adds a window in place of 352,000.

use std::f64::consts::TAU;

use fallscope_graph::{Einsum, Tensor};

use super::{Count, planner::Planner, view::View};
use crate::network::{Finish, Kind, Network};

/// Shorter runs do not repay reading the spectra, which are over four times as large as the weights.
pub const FEWEST_WINDOWS: usize = 400;
/// A transform spreads each row's rounding error over its block, into windows that do not hold the row. Passes with a
/// row this many times as large as most are therefore computed directly.
pub const LARGEST_OUTLIER: f32 = 32.0;
const FEWEST_TAPS: usize = 16;
/// A block holds `step` times as many windows, and a run is padded to whole blocks.
const LARGEST_STEP: usize = 4;
const LARGEST_SPECTRA: usize = 1 << 23;

/// Whether the network has a convolution that may be long enough.
pub fn may_apply(network: &Network) -> bool {
    let is_long = |kind: &Kind| matches!(kind, Kind::Conv(taps) if taps.len() == 1 && taps[0].size >= FEWEST_TAPS);
    network.layers.iter().flatten().any(|layer| is_long(&layer.kind))
}

impl Planner {
    /// For each window `w`, the scaled sum over taps `i` of `weight` (out, in, tap) times the stream's sample
    /// `w + i·step`. `None` where the direct form is as good.
    pub fn spectral_conv(&mut self, stream: &View, step: usize, weight: &View, scale: &Option<View>) -> Option<View> {
        let &[outputs, channels, taps] = &weight.shape[..] else { return None };
        let block = (2 * taps + 8).next_multiple_of(12);
        let (valid, pairs) = (block - taps + 1, block / 2);
        let spectra = (2 * block).checked_mul(channels * outputs)?;
        let saves = || (spectra + block * (block * channels + valid * outputs)) / valid < taps * channels * outputs / 2;
        let fits = spectra <= LARGEST_SPECTRA && step <= LARGEST_STEP && [1, valid * step].contains(&self.granule);
        if taps < FEWEST_TAPS || !fits || !saves() {
            return None;
        }
        self.granule = valid * step;

        let filter = self.values(&weight.permuted(&[2, 1, 0]))?;
        let spectra = self.constant(mixing(&filter, block, channels, outputs));
        let forward = self.constant(Tensor::from_fn(&[block, block], |index| basis(block, index[0], index[1])));
        let share = |wave: usize| if wave < 2 { 1.0 } else { 2.0 } / block as f32;
        let inverse = Tensor::from_fn(&[valid, block], |index| share(index[1]) * basis(block, index[1], index[0]));
        let inverse = self.constant(inverse);

        // Windows `step` apart read the same samples, so a block has `step` phases p that do not mix.
        let (row, channel) = (stream.pitch, stream.strides[1]);
        let (shape, strides) = (vec![block, step, channels], vec![step * row, row, channel]);
        let x = View { pitch: self.granule * row, shape, strides, ..*stream };
        let scale = scale.as_ref().map(|scale| self.reshape(scale, &[1, 1, scale.shape[1]]));
        let y = self.with_samples(Count { granule: self.granule, ..Count::WINDOWS }, |planner| {
            let x = planner.einsum(&Einsum::new("fi,ipc->pfc"), &forward, &x, &Finish::NONE);
            let x = planner.reshape(&x, &[step, pairs, 2 * channels]);
            let y = planner.einsum(&Einsum::new("pfc,fco->pfo"), &x, &spectra, &Finish::NONE);
            let y = planner.reshape(&y, &[step, block, outputs]);
            planner.einsum(&Einsum::new("jf,pfo->jpo"), &inverse, &y, &Finish { scale, ..Finish::NONE })
        });
        Some(View::whole(y.place, &[1, outputs]))
    }
}

/// The real Fourier basis in pairs: the constant and the alternating wave, then each frequency's cosine and sine.
fn basis(block: usize, wave: usize, position: usize) -> f32 {
    let frequency = if wave == 1 { block / 2 } else { wave / 2 };
    let angle = TAU * (frequency * position % block) as f64 / block as f64;
    (if wave > 1 && wave % 2 == 1 { angle.sin() } else { angle.cos() }) as f32
}

/// For each pair of waves, the product with the conjugate spectrum of `filter` (tap, in, out) as a real matrix.
fn mixing(filter: &[f32], block: usize, channels: usize, outputs: usize) -> Tensor {
    let spectrum = |wave: usize| {
        let mut sums = vec![0.0; channels * outputs];
        for (tap, matrix) in filter.chunks(sums.len()).enumerate() {
            let factor = basis(block, wave, tap);
            sums.iter_mut().zip(matrix).for_each(|(sum, value)| *sum += factor * value);
        }
        sums
    };
    let mut data = Vec::with_capacity(2 * block * channels * outputs);
    for pair in 0..block / 2 {
        let (cosine, sine) = (spectrum(2 * pair), spectrum(2 * pair + 1));
        let quarters = match pair {
            0 => [[(1.0, &cosine), (0.0, &sine)], [(0.0, &sine), (1.0, &sine)]],
            _ => [[(1.0, &cosine), (-1.0, &sine)], [(1.0, &sine), (1.0, &cosine)]],
        };
        for halves in quarters {
            for channel in 0..channels {
                for (sign, matrix) in halves {
                    data.extend(matrix[channel * outputs..][..outputs].iter().map(|value| sign * value));
                }
            }
        }
    }
    Tensor::new([block / 2, 2 * channels, 2 * outputs], data)
}
