//! Cross-entropy, and what each fusion method adds to it.

use std::collections::HashMap;

use burn::tensor::{
    Tensor,
    activation::{log_softmax, relu, softmax},
};
use fallscope_models::{
    Architecture, LOGITS,
    networks::fusion::Method,
    training::{POSE, VISUAL},
};

use crate::{
    device::{download, upload},
    forward::log_sum_exp,
    random::Random,
    sampling::Batch,
};

/// A training graph's outputs by name, each as (sample, element).
pub type Outputs<'g> = HashMap<&'g str, Tensor<2>>;

/// What training minimises.
pub struct Loss {
    classes: usize,
    smoothing: f32,
    fusion: Option<Method>,
    /// QMF: each sample's summed cross-entropy so far, for the visual and the pose classifier.
    pub history: [Vec<f32>; 2],
    /// OGM-GE: what the last batch's visual and pose gradients are multiplied by.
    factors: [f32; 2],
}

impl Loss {
    /// The loss of a network, on a training set of this many samples.
    pub fn new(architecture: &Architecture, classes: usize, smoothing: f32, samples: usize) -> Self {
        let fusion = if let Architecture::Fusion(network) = architecture { Some(network.method) } else { None };
        let remembered = if fusion == Some(Method::Qmf) { samples } else { 0 };
        Self { classes, smoothing, fusion, history: [(); 2].map(|()| vec![0.0; remembered]), factors: [1.0; 2] }
    }

    /// ModDrop's last input: 1 for the samples that keep their visual features.
    pub fn extra_input(&self, samples: usize, random: &mut Random) -> Option<Vec<f32>> {
        (self.fusion == Some(Method::ModDrop)).then(|| (0..samples).map(|_| f32::from(random.chance(0.5))).collect())
    }

    /// The batch's loss.
    pub fn of(&mut self, outputs: &Outputs, batch: &Batch) -> Tensor<1> {
        let output = |name: &str| outputs[name].clone();
        let mean =
            |name: &str| self.cross_entropy(output(name), batch).sum() * self.share_of_each(&output(name), batch);
        let joint = mean(LOGITS);
        match self.fusion {
            None | Some(Method::Concat) => joint,
            Some(Method::ModDrop) => joint * 0.7 + mean(POSE) * 0.3,
            Some(Method::Mmcl) => {
                let (pose, visual) = (unit_length(output(POSE)), unit_length(output(VISUAL)));
                joint + (contrast(&pose, &visual) + contrast(&visual, &pose)) * (0.2 / 2.0)
            }
            Some(Method::OgmGe) => {
                let sure =
                    |name| download((softmax(output(name), 1) * self.targets(&output(name), batch, 0.0)).sum())[0];
                let ratio = sure(VISUAL) / (sure(POSE) + 1e-8);
                let damped = |lead: f32| 1.0 - (0.1 * lead).tanh();
                self.factors = if ratio > 1.0 { [damped(ratio), 1.0] } else { [1.0, damped(1.0 / (ratio + 1e-8))] };
                joint
            }
            Some(Method::Qmf) => [VISUAL, POSE].into_iter().enumerate().fold(joint, |total, (side, name)| {
                let each = self.cross_entropy(output(name), batch);
                let confidence = log_sum_exp(output(name), 1).squeeze_dim(1) * 0.1;
                let ranked = ranking(confidence, &self.history[side], &batch.samples);
                for (&sample, loss) in batch.samples.iter().zip(download(each.clone())) {
                    self.history[side][sample] += loss;
                }
                total + each.mean() + ranked * 0.1
            }),
        }
    }

    /// OGM-GE damps the gradients of whichever side is ahead, and adds noise to both.
    pub fn modulate(&self, key: &str, gradient: Tensor<1>, random: &mut Random) -> Tensor<1> {
        let of_pose = ["kp_proj.", "kp_encoder.conv", "kp_encoder.fc"].iter().any(|start| key.starts_with(start));
        let side = if key.starts_with("feat_proj.") { Some(0) } else { of_pose.then_some(1) };
        let Some(side) = side.filter(|_| self.fusion == Some(Method::OgmGe) && key.ends_with(".weight")) else {
            return gradient;
        };
        let shape = gradient.dims();
        let noise = upload((0..shape[0]).map(|_| random.normal()).collect(), shape, &gradient.device());
        gradient.clone() * self.factors[side] + noise * (gradient.var(0).sqrt() + 1e-8)
    }

    /// A network that gives several views of a sample has its target repeated for each.
    fn views(&self, logits: &Tensor<2>, batch: &Batch) -> usize {
        logits.dims().iter().product::<usize>() / self.classes / batch.targets.len()
    }

    fn share_of_each(&self, logits: &Tensor<2>, batch: &Batch) -> f32 {
        1.0 / (batch.targets.iter().flatten().count() * self.views(logits, batch)).max(1) as f32
    }

    /// The wanted probabilities, as (row, class); zeros where a row has no label.
    fn targets(&self, logits: &Tensor<2>, batch: &Batch, smoothing: f32) -> Tensor<2> {
        let views = self.views(logits, batch);
        let mut values = vec![0.0; batch.targets.len() * views * self.classes];
        for (index, row) in values.chunks_exact_mut(self.classes).enumerate() {
            if let Some(class) = batch.targets[index / views] {
                row.fill(smoothing / self.classes as f32);
                match batch.shares.chunks(self.classes).nth(index / views) {
                    Some(shares) => {
                        row.iter_mut().zip(shares).for_each(|(own, share)| *own += share * (1.0 - smoothing))
                    }
                    None => row[class.index()] += 1.0 - smoothing,
                }
            }
        }
        upload(values, [batch.targets.len() * views, self.classes], &logits.device())
    }

    /// One value for each row of logits.
    fn cross_entropy(&self, logits: Tensor<2>, batch: &Batch) -> Tensor<1> {
        let targets = self.targets(&logits, batch, self.smoothing);
        -(log_softmax(logits.reshape(targets.dims()), 1) * targets).sum_dim(1).squeeze_dim(1)
    }
}

fn unit_length(rows: Tensor<2>) -> Tensor<2> {
    rows.clone() / rows.square().sum_dim(1).clamp_min(1e-24).sqrt()
}

/// MMCL: how poorly each row of `own` picks out its partner from all other rows of both.
fn contrast(own: &Tensor<2>, other: &Tensor<2>) -> Tensor<1> {
    const TEMPERATURE: f32 = 0.4;
    let likeness = |rows: &Tensor<2>| (own.clone().matmul(rows.clone().transpose()) / TEMPERATURE).exp();
    let apart = -Tensor::<2>::eye(own.dims()[0], &own.device()) + 1.0;
    let all = (likeness(other) + likeness(own) * apart).sum_dim(1);
    (all.log() - (own.clone() * other.clone()).sum_dim(1) / TEMPERATURE).mean()
}

/// QMF: of two neighbours in the batch, the one with the larger loss so far should have the lower confidence.
fn ranking(confidence: Tensor<1>, history: &[f32], samples: &[usize]) -> Tensor<1> {
    let (least, most) = history.iter().fold((f32::INFINITY, 0.0_f32), |(a, b), &loss| (a.min(loss), b.max(loss)));
    let scale = if most - least < 1e-8 { 0.0 } else { 1.0 / (most - least) };
    let pairs = samples.iter().zip(samples.iter().cycle().skip(1));
    let gaps = pairs.map(|(&own, &next)| (history[own] - history[next]) * scale).collect();
    let gaps = upload(gaps, [samples.len()], &confidence.device());
    let next = Tensor::cat(vec![confidence.clone(); 2], 0).narrow(0, 1, samples.len());
    relu(gaps.clone().sign() * (confidence - next) - gaps.abs()).mean()
}

#[cfg(test)]
mod tests {
    use burn::tensor::Device;
    use fallscope_core::ClassId;
    use fallscope_testkit::assert_close;

    use super::*;

    const LN2: f32 = std::f32::consts::LN_2;

    /// The loss of two samples, of classes 0 and 1, whose joint logits are all zero.
    fn loss_of(method: Method, history: [f32; 2], visual: [f32; 4], pose: [f32; 4]) -> (f32, Loss) {
        let history = [history.to_vec(), vec![0.0; 2]];
        let mut loss = Loss { classes: 2, smoothing: 0.0, fusion: Some(method), history, factors: [1.0; 2] };
        let rows = |values: [f32; 4]| upload(values.to_vec(), [2, 2], &Device::flex());
        let outputs = Outputs::from([(LOGITS, rows([0.0; 4])), (VISUAL, rows(visual)), (POSE, rows(pose))]);
        let batch =
            Batch { targets: vec![Some(ClassId(0)), Some(ClassId(1))], samples: vec![0, 1], ..Batch::default() };
        (download(loss.of(&outputs, &batch))[0], loss)
    }

    #[test]
    fn shares_replace_the_one_class() {
        let mut loss = Loss { classes: 2, smoothing: 0.0, fusion: None, history: [vec![], vec![]], factors: [1.0; 2] };
        let outputs = Outputs::from([(LOGITS, upload(vec![3f32.ln(), 0.0], [1, 2], &Device::flex()))]);
        let batch = Batch { targets: vec![Some(ClassId(0))], shares: vec![0.6, 0.4], ..Batch::default() };
        let expected = -0.6 * 0.75f32.ln() - 0.4 * 0.25f32.ln();
        assert_close(&download(loss.of(&outputs, &batch)), &[expected], 1e-6, "cross-entropy");
    }

    #[test]
    fn each_fusion_loss_matches_a_case_worked_by_hand() {
        // These logits give the true class 3/4.
        let right = [3f32.ln(), 0.0, 0.0, 3f32.ln()];
        let mod_drop = loss_of(Method::ModDrop, [0.0; 2], [0.0; 4], right).0;
        assert_close(&[mod_drop], &[0.7 * LN2 - 0.3 * 0.75f32.ln()], 1e-5, "ModDrop");

        // Partners are parallel, and everything else is at a right angle.
        let mmcl = loss_of(Method::Mmcl, [0.0; 2], right, [5.0, 0.0, 0.0, 2.0]).0;
        assert_close(&[mmcl], &[LN2 + 0.2 * (1.0 + 2.0 / 2.5f32.exp()).ln()], 1e-5, "MMCL");

        let ogm = loss_of(Method::OgmGe, [0.0; 2], right, [0.0; 4]).1;
        assert_close(&ogm.factors, &[1.0 - 0.15f32.tanh(), 1.0], 1e-5, "OGM-GE");

        // The first sample has the worse history by 1, and yet the higher confidence by 3.
        let (qmf, after) = loss_of(Method::Qmf, [4.0, 1.0], [30.0, 30.0, 0.0, 0.0], [0.0; 4]);
        assert_close(&[qmf], &[3.0 * LN2 + 0.1 * 2.0], 1e-4, "QMF");
        assert_close(&after.history[0], &[4.0 + LN2, 1.0 + LN2], 1e-4, "QMF's history");
    }
}
