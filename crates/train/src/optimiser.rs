//! Turns gradients into steps, by PyTorch's formulas. All trained values lie in one vector.

use std::f32::consts::PI;

use burn::tensor::Tensor;

use crate::recipe::{Method, Optimiser, Schedule};

/// The trained values, with the optimiser's running means.
pub struct State {
    /// The values.
    pub values: Tensor<1>,
    /// The momentum.
    pub first: Tensor<1>,
    /// Adam's mean of squared gradients.
    pub second: Tensor<1>,
}

impl Optimiser {
    /// The learning rate at a step, counted from 0, of `epochs` epochs.
    pub fn rate_at(&self, step: usize, steps_per_epoch: usize, epochs: usize) -> f32 {
        let cosine = |done: f32, floor: f32| floor + (self.rate - floor) * (1.0 + (PI * done).cos()) / 2.0;
        let epoch = step / steps_per_epoch;
        let rate = match self.schedule {
            Schedule::Constant => self.rate,
            Schedule::Steps { every, factor } => self.rate * factor.powi((epoch / every) as i32),
            Schedule::CosineByEpoch { floor } => cosine(epoch as f32 / epochs as f32, floor),
            Schedule::Cosine => cosine(step as f32 / (epochs * steps_per_epoch) as f32, 0.0),
        };
        rate * ((step + 1) as f32 / self.warm_up.max(1) as f32).min(1.0)
    }

    /// The state after a step, counted from 0, at this learning rate.
    pub fn step(&self, state: &State, mut gradient: Tensor<1>, step: usize, rate: f32) -> State {
        let (mut values, mut second) = (state.values.clone(), state.second.clone());
        if let Some(limit) = self.clip {
            let norm = gradient.clone().square().sum().sqrt();
            gradient = gradient / (norm / limit).clamp_min(1.0);
        }
        match self.method {
            Method::AdamW => values = values * (1.0 - rate * self.decay),
            _ => gradient = gradient + values.clone() * self.decay,
        }
        let (momentum, beta) = (self.momentum, self.beta2);
        let (first, direction) = match self.method {
            Method::Adam | Method::AdamW => {
                let first = state.first.clone() * momentum + gradient.clone() * (1.0 - momentum);
                second = second * beta + gradient.square() * (1.0 - beta);
                let filled = |beta: f32| 1.0 - beta.powi(step as i32 + 1);
                (first.clone(), first / filled(momentum) / ((second.clone() / filled(beta)).sqrt() + self.epsilon))
            }
            Method::Sgd | Method::Nesterov => {
                let first = state.first.clone() * momentum + gradient.clone();
                (first.clone(), if self.method == Method::Sgd { first } else { gradient + first * momentum })
            }
        };
        State { values: values - direction * rate, first, second }
    }
}

#[cfg(test)]
mod tests {
    use burn::tensor::Device;
    use fallscope_testkit::assert_close;

    use super::*;
    use crate::device::{download, upload};

    fn optimiser(settings: &str) -> Optimiser {
        toml::from_str(&format!("rate = 0.1\n{settings}")).unwrap()
    }

    #[test]
    fn two_steps_on_a_constant_gradient_follow_the_formulas() {
        // Worked by hand from a value of 1 and a gradient of 2.
        for (settings, expected) in [
            ("method = 'sgd'", 1.0 - 0.2 - 0.38),
            ("method = 'sgd'\nclip = 1.0", 1.0 - 0.1 - 0.19),
            ("method = 'nesterov'", 1.0 - 0.38 - 0.542),
            ("method = 'adam'", 0.8),
            ("method = 'adamw'\ndecay = 1.0", (0.9 - 0.1) * 0.9 - 0.1),
        ] {
            let one = |value| upload(vec![value], [1], &Device::flex());
            let start = State { values: one(1.0), first: one(0.0), second: one(0.0) };
            let end = (0..2).fold(start, |state, step| optimiser(settings).step(&state, one(2.0), step, 0.1));
            assert_close(&download(end.values), &[expected], 1e-5, settings);
        }
    }

    #[test]
    fn the_papers_schedule_drops_after_thirty_epochs() {
        let stepped = optimiser("method = 'adam'\nschedule = { steps = { every = 30, factor = 0.1 } }");
        assert_close(&[0, 299, 300].map(|step| stepped.rate_at(step, 10, 50)), &[0.1, 0.1, 0.01], 1e-7, "rates");
    }
}
