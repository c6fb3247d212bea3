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
