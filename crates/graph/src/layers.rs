//! Layers with parameters, under PyTorch's key names, shapes and starting values.

use std::fmt::Display;

use crate::{Init, Op, Taps, Value};

impl Value<'_> {
    /// A convolution by a given weight, whose first axis is the output channels. See [`Op::Conv`].
    pub fn conv_by(self, weight: Self, bias: Option<Self>, taps: &[Taps]) -> Self {
        let shape = weight.shape();
        let fan_in = self.channels() * taps.iter().map(|taps| taps.size).product::<usize>();
        assert_eq!(shape[1..].iter().product::<usize>(), fan_in, "weight {shape:?} on {:?}", self.shape());
        let operands: Vec<_> = [self, weight].into_iter().chain(bias).collect();
        self.graph.push(Op::Conv(taps.to_vec()), &operands, self.shape_after(taps, shape[0]))
    }

    fn layer(self, key: impl Display, weight: &[usize], biased: bool, taps: &[Taps]) -> Self {
        let init = Init::Uniform((weight[1..].iter().product::<usize>() as f32).sqrt().recip());
        let matrix = self.graph.param(format!("{key}.weight"), weight, init.clone());
        let bias = biased.then(|| self.graph.param(format!("{key}.bias"), &weight[..1], init));
        self.conv_by(matrix, bias, taps)
    }

    fn kernel(self, outputs: usize, taps: &[Taps]) -> Vec<usize> {
        [outputs, self.channels()].into_iter().chain(taps.iter().map(|taps| taps.size)).collect()
    }

    /// One [`Taps::POINT`] for each axis but the last.
    pub fn points(self) -> Vec<Taps> {
        vec![Taps::POINT; self.last_axis()]
    }

    /// A convolution with a bias.
    pub fn conv(self, key: impl Display, outputs: usize, taps: &[Taps]) -> Self {
        self.layer(key, &self.kernel(outputs, taps), true, taps)
    }

    /// A convolution without a bias.
    pub fn conv_unbiased(self, key: impl Display, outputs: usize, taps: &[Taps]) -> Self {
        self.layer(key, &self.kernel(outputs, taps), false, taps)
    }

    /// A convolution of kernel 1.
    pub fn pointwise(self, key: impl Display, outputs: usize) -> Self {
        self.conv(key, outputs, &self.points())
    }

    /// A linear layer on the last axis.
    pub fn linear(self, key: impl Display, outputs: usize) -> Self {
        self.layer(key, &[outputs, self.channels()], true, &self.points())
    }

    /// A linear layer without a bias.
    pub fn linear_unbiased(self, key: impl Display, outputs: usize) -> Self {
        self.layer(key, &[outputs, self.channels()], false, &self.points())
    }

    /// A linear layer on the whole sample, flattened with the channels first: a convolution that covers it.
    pub fn dense(self, key: impl Display, outputs: usize) -> Self {
        let shape = self.shape();
        let taps: Vec<_> = shape[..self.last_axis()].iter().map(|&length| Taps::unpadded(length)).collect();
        self.layer(key, &[outputs, shape.iter().product()], true, &taps).reshape(&[outputs])
    }

    /// A batch norm of the channels.
    pub fn batch_norm(self, key: impl Display) -> Self {
        self.batch_norm_along(key, self.last_axis())
    }

    /// A batch norm whose channels are the positions along `axis`.
    pub fn batch_norm_along(self, key: impl Display, axis: usize) -> Self {
        let [weight, bias, mean, variance] = self.norm_params(&key, self.shape()[axis]);
        self.graph.push(Op::BatchNorm(axis), &[self, weight, bias, mean, variance], self.shape())
    }

    /// One of `parts` equal parts of a batch norm that has that many times the channels.
    pub fn batch_norm_part(self, key: impl Display, part: usize, parts: usize) -> Self {
        let channels = self.channels();
        let own = |whole: Self| whole.slice(0, part * channels..(part + 1) * channels);
        let [weight, bias, mean, variance] = self.norm_params(&key, parts * channels).map(own);
        self.graph.push(Op::BatchNorm(self.last_axis()), &[self, weight, bias, mean, variance], self.shape())
    }

    fn norm_params(self, key: &impl Display, length: usize) -> [Self; 4] {
        let [weight, bias] = self.scale_and_shift(key, length);
        let mean = self.graph.buffer(format!("{key}.running_mean"), &[length], Init::Fill(0.0));
        let variance = self.graph.buffer(format!("{key}.running_var"), &[length], Init::Fill(1.0));
        [weight, bias, mean, variance]
    }

    /// A layer norm of the channels.
    pub fn layer_norm(self, key: impl Display) -> Self {
        let [weight, bias] = self.scale_and_shift(&key, self.channels());
        self.graph.push(Op::LayerNorm, &[self, weight, bias], self.shape())
    }

    fn scale_and_shift(self, key: &impl Display, length: usize) -> [Self; 2] {
        [("weight", 1.0), ("bias", 0.0)]
            .map(|(name, value)| self.graph.param(format!("{key}.{name}"), &[length], Init::Fill(value)))
    }
}
