//! Windows of activity maps, in batches that hold every class.

mod stock;
mod vary;

use anyhow::{Result, bail};
use fallscope_core::ClassId;
use fallscope_graph::{Graph, Weights};
use fallscope_models::{Architecture, Card, networks::skeleton::Dims};
use fallscope_pipeline::{
    maps::{self, Basis, Mapper, Pose, SIDE},
    predict::{Choice, Engine, EngineOptions},
};
use pollster::block_on;

use self::stock::{Stock, Window};
use super::{Batch, Sampler};
use crate::{
    basis,
    data::Data,
    random::{Purpose, Random},
    recipe::{Maps, Recipe, Targets},
};

/// Where windows are drawn at random, the basis is made from the centres of this many.
const FRAMES_FOR_A_BASIS: usize = 4096;

/// Draws windows of poses, and maps them.
pub struct MapSampler {
    settings: Maps,
    dims: Dims,
    classes: usize,
    graph: Graph,
    stock: Stock,
    basis: Basis,
    mapper: Mapper,
}

impl MapSampler {
    /// Builds a basis from the training data, unless one is given. The card gets its number of candidates.
    pub fn new(recipe: &Recipe, settings: Maps, card: &mut Card, data: &Data, basis: Option<Basis>) -> Result<Self> {
        let Architecture::ActivityMap(mut network) = card.architecture else { bail!("this network reads no map") };
        let (dims, stock) = (network.dims, Stock::new(settings, card, network.dims, data)?);
        // A batch is too little work for a GPU or for threads.
        let options = EngineOptions { choice: Choice::Cpu, threads: 1.try_into().ok(), ..EngineOptions::default() };
        let engine = block_on(Engine::with(options))?;
        let basis = match basis {
            Some(basis) => basis::of_dims(basis, dims)?,
            None => {
                let frames = seen_in_training(&stock, &settings, dims, &mut Random::new(recipe.seed, Purpose::Start));
                block_on(maps::choose_basis(&engine, basis::clustered(&frames, network.candidates), &frames))?
            }
        };
        network.candidates = basis.candidates.len();
        card.architecture = Architecture::ActivityMap(network);
        let mapper = block_on(Mapper::new(&engine, &basis.poses()))?;
        Ok(Self { settings, dims, classes: card.classes.len(), graph: card.training_graph(1), stock, basis, mapper })
    }

    /// Gives each absent class the place of a window of the commonest one.
    fn stratify(&self, windows: &mut [Window], random: &mut Random) {
        let mut counts = vec![0; self.classes];
        windows.iter().filter_map(Window::label).for_each(|class| counts[class.index()] += 1);
        for class in 0..self.classes {
            let commonest = (0..self.classes).max_by_key(|&other| counts[other]).unwrap_or(0);
            if counts[class] == 0
                && counts[commonest] > 1
                && let Some(spare) = windows.iter_mut().find(|own| own.label().map(ClassId::index) == Some(commonest))
                && let Some(window) = self.stock.window_of(class, random)
            {
                (*spare, counts[class], counts[commonest]) = (window, 1, counts[commonest] - 1);
            }
        }
    }
}

/// Aligned poses as training will show them.
fn seen_in_training(stock: &Stock, settings: &Maps, dims: Dims, random: &mut Random) -> Vec<Pose> {
    let mut poses: Vec<Pose> = match settings.samples {
        None => stock.takes.iter().flat_map(|take| take.poses.iter().copied()).collect(),
        Some(_) => stock.draw(FRAMES_FOR_A_BASIS, random).iter().map(Window::centre).collect(),
    };
    poses.chunks_mut(1).for_each(|pose| vary::vary(pose, settings, dims, random));
    poses
}

impl Sampler for MapSampler {
    fn graph(&self) -> &Graph {
        &self.graph
    }

    fn samples(&self) -> usize {
        self.settings.samples.map_or(self.stock.centres.len(), usize::from)
    }

    fn complete(&self, weights: &mut Weights) {
        self.basis.store(weights);
    }

    fn draw(&self, samples: &[usize], random: &mut Random) -> Batch {
        let mut windows = match self.settings.samples {
            None => samples.iter().map(|&sample| self.stock.window(self.stock.centres[sample], random)).collect(),
            Some(_) => self.stock.draw(samples.len(), random),
        };
        self.stratify(&mut windows, random);
        windows.iter_mut().for_each(|window| vary::vary(&mut window.poses, &self.settings, self.dims, random));
        let poses: Vec<Pose> = windows.iter().flat_map(|window| window.poses).collect();
        let mut maps = block_on(self.mapper.distances(&poses)).expect("the CPU maps any placed pose");
        maps.as_chunks_mut().0.chunks_mut(SIDE).for_each(maps::bridge);
        let shares = match self.settings.targets {
            Targets::Shares => windows.iter().flat_map(|window| window.shares(self.classes)).collect(),
            Targets::Centre => Vec::new(),
        };
        let targets = windows.iter().map(Window::label).collect();
        Batch { inputs: vec![maps], targets, shares, samples: samples.to_vec() }
    }
}

#[cfg(test)]
mod tests {
    use fallscope_core::{FrameRate, LabelSet, Layout, Poses, Recording, Space, Timeline, Track};

    use super::*;
    use crate::data::Example;

    #[test]
    fn each_batch_holds_every_class_and_soft_targets() {
        let mut random = Random::new(0, Purpose::Start);
        let coords = (0..200 * 75).map(|_| random.around(1.0)).collect();
        let tracks = vec![Track { start: 0, joints: 25, dims: 3, coords, confidence: None }];
        let poses = Poses { layout: Some(Layout::Kinect25), space: Space::World, tracks };
        let recording = Recording { name: "a".into(), frames: 200, fps: None, subject: None, poses, lifted: None };
        let labels = Timeline::from_iter([(0, 150), (1, 49), (2, 1)].map(|(id, frames)| (Some(ClassId(id)), frames)));
        let classes = LabelSet::from_names(["a", "b", "c"]).unwrap();
        let examples = vec![Example { recording, labels, features: None, subject: None, dataset: 0 }];
        let data = Data { examples, classes: classes.clone(), held_out: Vec::new() };
        let recipe =
            Recipe::read(concat!(env!("CARGO_MANIFEST_DIR"), "/recipes/paper/activity-map.toml").as_ref()).unwrap();
        let (architecture, fps) = (recipe.architecture.clone(), FrameRate::ASSUMED);
        let mut card = Card { name: String::new(), architecture, classes, fps, stride: 1, about: [].into() };
        let sampler = MapSampler::new(&recipe, Maps::default(), &mut card, &data, None).unwrap();

        // All of these have the first class. The last has 22 frames of it, and 10 of the second.
        let batch = sampler.draw(&[0, 1, 2, 144], &mut random);
        assert_eq!((sampler.samples(), batch.targets), (200, [1, 2, 0, 0].map(|id| Some(ClassId(id))).to_vec()));
        assert_eq!((&batch.shares[9..], batch.inputs[0].len()), (&[0.6875, 0.3125, 0.0][..], 4 * SIDE * SIDE));
    }
}
