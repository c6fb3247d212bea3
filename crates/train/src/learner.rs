//! A network in training: its parameters, and the step that improves them.

use std::{collections::HashMap, ops::Range, sync::Arc};

use anyhow::{Result, ensure};
use burn::tensor::{Device, Tensor};
use fallscope_graph::{self as graph, Graph, Init, Weights};

use crate::{
    device::{download, upload},
    forward::{self, Mode, Params},
    loss::{Loss, Outputs},
    optimiser::State,
    random::Random,
    recipe::Optimiser,
    sampling::Batch,
};

/// The share by which a batch norm's statistics follow each batch, as in PyTorch.
const MOMENTUM: f32 = 0.1;

/// Starting values for each of a graph's parameters.
pub fn initial_weights(graph: &Graph, random: &mut Random) -> Weights {
    let start = |param: &graph::Param| match &param.init {
        Init::Values(values) => values.clone(),
        Init::Fill(value) => Arc::new(graph::Tensor::filled(&param.shape, *value)),
        Init::Uniform(bound) => Arc::new(graph::Tensor::from_fn(&param.shape, |_| random.around(*bound))),
        Init::Normal(mean, spread) => {
            Arc::new(graph::Tensor::from_fn(&param.shape, |_| mean + spread * random.normal()))
        }
    };
    graph.params.iter().map(|param| param.key.clone()).zip(graph.params.iter().map(start)).collect()
}

/// A network in training.
pub struct Learner {
    graph: Graph,
    device: Device,
    /// Where each trained parameter lies in the state's vectors.
    places: Vec<(String, Range<usize>)>,
    /// The parameters that gradients do not change.
    buffers: Params,
    state: State,
}

impl Learner {
    /// Starts from `weights`, which must fit the graph.
    pub fn new(graph: Graph, weights: &Weights, device: &Device) -> Self {
        let (mut places, mut buffers, mut values) = (Vec::new(), HashMap::new(), Vec::new());
        for param in &graph.params {
            let data = &weights[&param.key].data;
            if param.trained {
                places.push((param.key.clone(), values.len()..values.len() + data.len()));
                values.extend(data);
            } else {
                buffers.insert(param.key.clone(), upload(data.clone(), [1, data.len()], device));
            }
        }
        let (shape, plain) = ([values.len()], device.clone().without_autodiff());
        let zeros = Tensor::zeros(shape, &plain);
        let state = State { values: upload(values, shape, &plain), first: zeros.clone(), second: zeros };
        Self { graph, device: device.clone(), places, buffers, state }
    }

    /// Every parameter, ready for gradients.
    fn params(&self) -> Params {
        let leaf = |place: &Range<usize>| {
            self.state.values.clone().narrow(0, place.start, place.len()).unsqueeze().autodiff().require_grad()
        };
        self.places.iter().map(|(key, place)| (key.clone(), leaf(place))).chain(self.buffers.clone()).collect()
    }

    /// The parameters that were used and the outputs. The norms' statistics move by `share` towards the batch's.
    fn forward(&mut self, batch: &Batch, loss: &Loss, share: f32, random: &mut Random) -> (Params, Vec<Tensor<2>>) {
        let size = batch.samples.len();
        let rows = |values: &Vec<f32>| upload(values.clone(), [size, values.len() / size], &self.device);
        let inputs: Vec<_> = batch.inputs.iter().chain(&loss.extra_input(size, random)).map(rows).collect();
        let mut params = self.params();
        let outputs = forward::run(&self.graph, &mut params, &inputs, Mode::Train(random, share));
        self.buffers.iter_mut().for_each(|(key, buffer)| *buffer = params[key].clone());
        (params, outputs)
    }

    /// Measures the norms' statistics anew, as their mean over these batches. The running ones trail the weights, which
    /// after a short run ruins a deep network.
    pub fn settle_norms(&mut self, batches: impl Iterator<Item = Batch>, loss: &Loss, random: &mut Random) {
        if self.buffers.is_empty() {
            return;
        }
        for (done, batch) in batches.enumerate() {
            self.forward(&batch, loss, 1.0 / (done + 1) as f32, random);
        }
    }

    /// Learns from one batch, and returns the loss before it did.
    pub fn step(
        &mut self,
        batch: &Batch,
        loss: &mut Loss,
        (optimiser, step, rate): (&Optimiser, usize, f32),
        random: &mut Random,
    ) -> Result<f32> {
        let (params, outputs) = self.forward(batch, loss, MOMENTUM, random);
        let outputs: Outputs = self.graph.outputs.iter().map(|(name, _)| name.as_str()).zip(outputs).collect();
        let total = loss.of(&outputs, batch);
        let value = download(total.clone())[0];
        ensure!(
            value.is_finite(),
            "the loss became {value} at step {step}; lower the optimiser's `rate`, or set `clip`"
        );

        let gradients = total.backward();
        let gradient = |(key, place): &(String, Range<usize>)| match params[key].grad(&gradients) {
            Some(gradient) => loss.modulate(key, gradient.reshape([place.len()]), random),
            None => Tensor::zeros([place.len()], &self.state.values.device()),
        };
        let gradient = Tensor::cat(self.places.iter().map(gradient).collect(), 0);
        self.state = optimiser.step(&self.state, gradient, step, rate);
        Ok(value)
    }

    /// The parameters as they stand.
    pub fn weights(&self) -> Weights {
        let values = download(self.state.values.clone());
        let places: HashMap<_, _> = self.places.iter().cloned().collect();
        let tensor = |param: &graph::Param| {
            let trained = places.get(&param.key).map(|place| values[place.clone()].to_vec());
            let data = trained.unwrap_or_else(|| download(self.buffers[&param.key].clone()));
            (param.key.clone(), Arc::new(graph::Tensor::new(param.shape.clone(), data)))
        };
        self.graph.params.iter().map(tensor).collect()
    }

    /// The optimiser's running means.
    pub fn moments(&self) -> [Vec<f32>; 2] {
        [download(self.state.first.clone()), download(self.state.second.clone())]
    }

    /// Takes back what [`Self::moments`] gave.
    pub fn restore(&mut self, moments: [Vec<f32>; 2]) -> Result<()> {
        let (shape, device) = (self.state.values.dims(), self.state.values.device());
        ensure!(moments.iter().all(|values| values.len() == shape[0]), "its optimiser state has another size");
        [self.state.first, self.state.second] = moments.map(|values| upload(values, shape, &device));
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use fallscope_core::{ClassId, FrameRate, LabelSet};
    use fallscope_engine::{Choice, Engine, Feed};
    use fallscope_models::{Architecture, Card, Form, LOGITS, Model, Precision};
    use fallscope_testkit::assert_close;
    use pollster::block_on;

    use super::*;
    use crate::{device::Backend, random::Purpose};

    const CNN1D: &str = "family = 'cnn1d'\nchannels = 'neck-motion'\nframes = 48\nconvs = [4, 4]\nhidden = 8";

    /// Takes two steps on noise, saves the model, and gives burn's and the engine's logits for two more samples.
    fn both_logits(architecture: &str, backend: Backend) -> [Vec<f32>; 2] {
        let architecture: Architecture = toml::from_str(architecture).unwrap();
        let classes = LabelSet::from_names(["a", "b", "c"]).unwrap();
        let card =
            Card { name: String::new(), architecture, classes, fps: FrameRate::SAFER, stride: 1, about: [].into() };
        let (graph, device) = (card.graph(Form::Sliding).with_output(LOGITS), backend.open().unwrap().0);
        let mut random = Random::new(1, Purpose::Start);
        let shapes: Vec<_> = graph.inputs.iter().map(|&(_, node)| graph.nodes[node].shape.clone()).collect();
        let noise = |random: &mut Random| -> Vec<Vec<f32>> {
            let values = |shape: &Vec<usize>| {
                (0..2 * shape.iter().product::<usize>()).map(|_| random.within(0.0..2.0)).collect()
            };
            shapes.iter().map(values).collect()
        };

        let training = card.training_graph(1);
        let mut learner = Learner::new(training.clone(), &initial_weights(&training, &mut random), &device);
        let mut loss = Loss::new(&card.architecture, 3, 0.0, 2);
        for step in 0..2 {
            let batch = Batch {
                inputs: noise(&mut random),
                targets: vec![Some(ClassId(0)), Some(ClassId(2))],
                samples: vec![0, 1],
                ..Batch::default()
            };
            learner.step(&batch, &mut loss, (&Optimiser::default(), step, 0.02), &mut random).unwrap();
        }
        let saved =
            Model::from_bytes(&Model::new(card, learner.weights()).unwrap().to_bytes(Precision::F32).unwrap()).unwrap();

        let inputs = noise(&mut random);
        let rows: Vec<_> = inputs.iter().map(|values| upload(values.clone(), [2, values.len() / 2], &device)).collect();
        let burn = download(forward::run(&graph, &mut learner.params(), &rows, Mode::Infer).remove(0));
        let program = block_on(block_on(Engine::new(Choice::Cpu)).unwrap().compile(&graph, saved.weights())).unwrap();
        let feeds: Vec<_> =
            inputs.iter().zip(&shapes).map(|(rows, shape)| Feed { rows, hop: shape[0], step: 1 }).collect();
        [burn, block_on(program.start(&feeds, 2).finish()).unwrap()]
    }

    #[test]
    fn burn_and_the_engine_agree_on_the_saved_weights() {
        let visual = "visual = { width = 8, rows = { spaced = 4 } }";
        let encoder = "encoder = { channels = 'neck', frames = 48, convs = [4], hidden = 8 }";
        let skeleton = "dims = '2'\nsecond_person = true";
        for architecture in [
            CNN1D.to_owned(),
            "family = 'tcn'\nwidth = 8\ndilations = [1, 4]\nahead = 2".to_owned(),
            "family = 'activity-map'\ndims = '3'\nwidth = 3\nse = true\nmotion = true\ncandidates = 32".to_owned(),
            format!("family = 'stgcnpp'\nwidth = 6\n{skeleton}"),
            format!("family = 'dgstgcn'\nwidth = 8\n{skeleton}"),
            format!("family = 'msg3d'\nwidth = 6\n{skeleton}"),
            format!("family = 'transformer'\nlayers = 1\nhidden = 8\n{visual}"),
            format!("family = 'fusion'\nmethod = 'qmf'\nwidth = 8\n{visual}\n{encoder}"),
            format!("family = 'fusion'\nmethod = 'mod-drop'\nwidth = 8\n{visual}\n{encoder}"),
        ] {
            let [burn, engine] = both_logits(&architecture, Backend::Cpu);
            let largest = engine.iter().fold(1.0, |largest, logit| logit.abs().max(largest));
            assert_close(&burn, &engine, 1e-4 * largest, &architecture);
        }
    }

    #[test]
    #[ignore = "takes minutes"]
    fn burn_and_the_engine_agree_on_posec3d() {
        let [burn, engine] = both_logits("family = 'posec3d'\nwidth = 1\nblocks = [1, 1, 1]", Backend::Cpu);
        assert_close(&burn, &engine, 1e-3, "logits");
    }

    #[test]
    fn steps_on_burn_wgpu_give_a_model_that_the_engine_agrees_on() {
        let [burn, engine] = both_logits(CNN1D, Backend::Gpu);
        assert_close(&burn, &engine, 1e-3, "logits");
    }
}
