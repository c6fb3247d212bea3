//! Convolutions with three taps along one or two axes, in Winograd's form F(4, 3) (Lavin and Gray, 2016): four outputs
//! along an axis take six products in place of twelve.

use fallscope_graph::{Taps, Tensor};

use super::{Axis, Kernel, Product, Step, WEIGHT, planner::Planner, view::View};

/// Outputs and products of a tile along one axis.
pub const OUTPUTS: usize = 4;
pub const POINTS: usize = 6;
/// With fewer channels in or out, the transforms cost about what they save: along one axis, and along two.
pub const FEWEST_CHANNELS: [usize; 2] = [32, 16];

/// The filter at 0, 1, −1, 2, −2 and infinity, scaled so that the other two transforms need only whole numbers.
const FILTER: [[f64; 3]; POINTS] = [
    [1.0 / 4.0, 0.0, 0.0],
    [-1.0 / 6.0, -1.0 / 6.0, -1.0 / 6.0],
    [-1.0 / 6.0, 1.0 / 6.0, -1.0 / 6.0],
    [1.0 / 24.0, 1.0 / 12.0, 1.0 / 6.0],
    [1.0 / 24.0, -1.0 / 12.0, 1.0 / 6.0],
    [0.0, 0.0, 1.0],
];

/// The products of a tile for each pair of channels, and its outputs.
pub fn tile(step: &Step) -> (usize, usize) {
    let axes = step.rows.iter().filter(|axis| axis.reach.is_some()).count() as u32;
    (POINTS.pow(axes), OUTPUTS.pow(axes))
}

impl Planner {
    /// Whether this convolution of a picture, with this result and these channels in, will take the form along both axes.
    pub fn has_winograd(&self, taps: &[Taps], shape: &[usize], channels: usize) -> bool {
        let &[rows, columns, outputs] = shape else { return false };
        let fits = rows % OUTPUTS == 0 && columns % OUTPUTS == 0 && channels.min(outputs) >= FEWEST_CHANNELS[1];
        self.target.winograd && taps == [Taps::centred(3); 2] && fits
    }

    /// The same convolution in Winograd's form, where that applies and pays. `weight` is (tap and channel, column).
    pub fn winograd(&mut self, step: &Step, product: Product, weight: &View) -> Option<Step> {
        let suits = |axis: &Axis| {
            let (taps, length) = (axis.taps().0, axis.length.first);
            axis.reach.is_none() || (taps.size, taps.stride, taps.dilation, length % OUTPUTS) == (3, 1, 1, 0)
        };
        let (taps, narrowest) = (step.tap_count(), product.depth.min(step.width()));
        if !self.target.winograd
            || !step.rows.iter().all(suits)
            || ![3, 9].contains(&taps)
            || narrowest < FEWEST_CHANNELS[taps / 9]
        {
            return None;
        }
        let (points, matrix) = (tile(step).0, product.depth * step.width());
        let transformed = match self.transformed.get(weight) {
            Some(known) => known.clone(),
            None => {
                let values = self.values(weight)?;
                let point = |point: usize| {
                    let outer = |tap: usize| if taps == 3 { 1.0 } else { FILTER[point / POINTS][tap / 3] };
                    let factors: Vec<f64> = (0..taps).map(|tap| outer(tap) * FILTER[point % POINTS][tap % 3]).collect();
                    let terms = |own: usize| values[own..].iter().step_by(matrix).zip(&factors);
                    let sum = |own| terms(own).map(|(&value, factor)| f64::from(value) * factor).sum::<f64>() as f32;
                    (0..matrix).map(sum).collect::<Vec<f32>>()
                };
                let data = (0..points).flat_map(point).collect();
                let constant = self.constant(Tensor::new([points, product.depth, step.width()], data));
                self.transformed.entry(weight.clone()).or_insert(constant).clone()
            }
        };
        let packed = self.pack(transformed);
        let product = Product { weight_stride: self.target.panel, panel_stride: packed.strides[1], ..product };
        let mut step = Step { kernel: Kernel::Winograd(product, packed.strides[0]), ..step.clone() };
        (step.operands[WEIGHT], step.columns.strides[WEIGHT]) = (Some((packed.place, 0)), 1);
        Some(step)
    }
}
