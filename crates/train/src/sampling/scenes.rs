//! Samples cut from made-up scenes.

use anyhow::{Result, ensure};
use fallscope_core::{ImageSize, Track};
use fallscope_graph::Graph;
use fallscope_models::{
    Architecture, Card, Footage, PoseInput, Windows,
    networks::{JOINTS, skeleton::Dims},
    tcn::{Features, Tcn},
};
use glam::Vec2;

use super::{Batch, Sampler, labelled_frames};
use crate::{
    data::Example,
    random::Random,
    recipe::Scenes,
    scenes::{Clip, Figure, Studio},
};

/// The frames between the windows that one scene gives.
const HOP: usize = 24;

/// Draws from new scenes every time.
pub struct SceneSampler<'a> {
    settings: Scenes,
    card: &'a Card,
    graph: Graph,
    studio: Studio,
}

impl<'a> SceneSampler<'a> {
    /// Fails for networks that read what scenes do not have.
    pub fn new(settings: Scenes, card: &'a Card, examples: &[Example]) -> Result<Self> {
        let graph = card.training_graph(settings.labels.get());
        let flat = !matches!(card.architecture.pose_input(), None | Some(PoseInput::Skeleton(Dims::Three)));
        ensure!(flat && graph.inputs.len() == 1, "scenes are 2D poses alone; use [sampling.windows] for this network");
        let studio = Studio::new(examples, &card.classes, settings, card.fps.get() as f32);
        Ok(Self { settings, card, graph, studio })
    }

    fn add_steps(&self, network: &Tcn, batch: &mut Batch, random: &mut Random) {
        let steps = self.settings.labels.get();
        let scene = self.studio.scene(network.window() - 1 + steps, random);
        let mut features = Features::default();
        batch.inputs.resize(1, Vec::new());
        batch.inputs[0].extend(scene.frames.iter().flat_map(|(figure, _)| features.next(&figure.map(Into::into))));
        let first = network.window() - 1 - network.look_ahead();
        batch.targets.extend(scene.frames[first..][..steps].iter().map(|&(_, label)| label));
    }

    /// Adds at most `count` windows and returns their number. Unlabelled ones are left out unless `all` are wanted.
    fn add_windows(&self, count: usize, all: bool, batch: &mut Batch, random: &mut Random) -> usize {
        let windows = Windows { first: 0, count: self.settings.labels.get(), hop: HOP };
        let (span, fps) = (self.card.span(), self.card.fps);
        let scene = self.studio.scene((windows.count - 1) * HOP + span, random);
        let footage = Footage::new(in_frame(&scene, random), scene.frames.len(), fps, fps);
        let series = self.card.inputs(&footage, None, windows);
        let label = |window: usize, frame: usize| scene.frames[window * HOP + frame].1;
        let usable = (0..windows.count).filter(|&window| all || label(window, span / 2).is_some());
        let chosen: Vec<_> = usable.take(count).collect();
        for &window in &chosen {
            batch.push_window(&self.graph, &series, window);
            match labelled_frames(self.card) {
                Some(frames) => batch.targets.extend(frames.map(|frame| label(window, frame))),
                None => batch.targets.push(label(window, span / 2)),
            }
        }
        chosen.len()
    }
}

impl Sampler for SceneSampler<'_> {
    fn graph(&self) -> &Graph {
        &self.graph
    }

    fn samples(&self) -> usize {
        self.settings.samples.get()
    }

    fn draw(&self, samples: &[usize], random: &mut Random) -> Batch {
        let mut batch = Batch { samples: samples.to_vec(), ..Batch::default() };
        if let Architecture::Tcn(network) = &self.card.architecture {
            samples.iter().for_each(|_| self.add_steps(network, &mut batch, random));
            return batch;
        }
        let (mut wanted, mut scenes) = (samples.len(), 0);
        while wanted > 0 {
            // Data with hardly any labels must not keep the search going for ever.
            scenes += 1;
            wanted -= self.add_windows(wanted, scenes > 10 * samples.len(), &mut batch, random);
        }
        batch
    }
}

/// A scene as COCO joints with scores, at some size and place in the benchmark's frame.
fn in_frame(scene: &Clip<Figure>, random: &mut Random) -> Track {
    let frame = Vec2::new(ImageSize::SAFER.width as f32, ImageSize::SAFER.height as f32);
    // A 4:3 picture is stretched to fit the frame.
    let zoom = Vec2::new(random.scale(1.0..4.0 / 3.0), 1.0) * random.scale(80.0..260.0);
    let middle = frame * Vec2::new(random.within(0.35..0.65), random.within(0.4..0.6));
    // Figures have no eyes or ears. Scattered about the nose, they teach the network to make little of them.
    let face: [Vec2; 4] = std::array::from_fn(|_| random.normal2() * 0.1);
    let sure = random.within(0.55..1.1);
    let (mut coords, mut scores) = (Vec::new(), Vec::new());
    for (figure, _) in &scene.frames {
        for point in [figure[0]].iter().chain(&face.map(|offset| figure[0] + offset)).chain(&figure[1..]) {
            coords.extend((middle + *point * zoom).to_array());
            scores.push((sure + random.normal() * (1.12 - sure) * 0.4).clamp(0.05, 1.0));
        }
    }
    Track { start: 0, joints: JOINTS, dims: 2, coords, confidence: Some(scores) }
}
