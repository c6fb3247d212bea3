//! `fit`: trains one model.

use std::{
    collections::BTreeMap,
    fs,
    io::{IsTerminal, stderr},
    num::NonZeroUsize,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use fallscope_formats::Input;
use fallscope_graph::Weights;
use fallscope_models::{Architecture, Card, Model, Precision, activity_map::Basis, bundled, checkpoint, tcn};

use crate::{
    basis,
    data::{Data, DataArgs},
    device::Backend,
    learner::{Learner, initial_weights},
    loss::Loss,
    random::{Purpose, Random},
    recipe::Recipe,
    resume::{self, Snapshot, write_whole},
    sampling::{self, Sampler},
};

/// The most work that a kill loses, an epoch's end aside.
const SNAPSHOT_EVERY: Duration = Duration::from_secs(30);
/// The most batches over which the norms' final statistics are measured.
const NORM_BATCHES: usize = 32;

/// Train a model by a recipe
#[derive(Args)]
pub struct Fit {
    #[command(flatten)]
    plan: Plan,
    /// The model file to write, such as mine.safetensors
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Start from a bundled model, a model file or a SAFER checkpoint
    #[arg(long, value_name = "NAME|FILE")]
    from: Option<String>,
    /// For an activity-map model: a file that `basis` wrote, instead of a basis from the training data
    #[arg(long, value_name = "FILE", conflicts_with = "from")]
    basis: Option<PathBuf>,
    /// Replace the model file if it exists, and do not go on from a run that was cut short
    #[arg(long)]
    overwrite: bool,
}

/// What is trained, on what, and where.
#[derive(Args)]
pub struct Plan {
    /// The recipe, a TOML file
    recipe: PathBuf,
    #[command(flatten)]
    pub data: DataArgs,
    /// Use this seed instead of the recipe's
    #[arg(long)]
    seed: Option<u64>,
    /// Train for this many epochs instead of the recipe's
    #[arg(long)]
    epochs: Option<NonZeroUsize>,
    /// Where to train
    #[arg(long, default_value = "auto")]
    pub backend: Backend,
}

impl Plan {
    /// The recipe, with what the flags replace.
    pub fn recipe(&self) -> Result<Recipe> {
        let recipe = Recipe::read(&self.recipe)?;
        Ok(Recipe { seed: self.seed.unwrap_or(recipe.seed), epochs: self.epochs.unwrap_or(recipe.epochs), ..recipe })
    }
}

impl Fit {
    /// Trains, going on from a snapshot if there is one, and writes the model.
    pub fn run(&self) -> Result<()> {
        let recipe = self.plan.recipe()?;
        if self.out.exists() && !self.overwrite && !resume::path_for(&self.out).exists() {
            bail!("{} exists; name another file, or pass --overwrite", self.out.display());
        }
        let data = self.plan.data.load(&recipe)?;
        let basis = self.basis.as_deref().map(basis::read).transpose()?;
        let (from, backend, afresh) = (self.from.as_deref(), self.plan.backend, self.overwrite);
        Training { recipe: &recipe, data: &data, from, basis, backend, afresh }.write(&self.out)?;
        println!("{}", self.out.display());
        if !data.held_out.is_empty() {
            let split = self.out.with_extension("held-out.txt");
            write_whole(&split, (data.held_out.join("\n") + "\n").as_bytes())?;
            eprintln!("Score it with: fallscope eval DATA --model {} --split {}", self.out.display(), split.display());
        }
        Ok(())
    }
}

/// The training of one model.
pub struct Training<'a> {
    /// How.
    pub recipe: &'a Recipe,
    /// On what.
    pub data: &'a Data,
    /// The model to start from.
    pub from: Option<&'a str>,
    /// An activity-map model's basis, if it is not to come from the data or from that model.
    pub basis: Option<Basis>,
    /// Where.
    pub backend: Backend,
    /// Whether a snapshot is ignored.
    pub afresh: bool,
}

impl Training<'_> {
    /// Trains, going on from a snapshot beside `out` if there is one, and writes the model there.
    pub fn write(&self, out: &Path) -> Result<()> {
        let Self { recipe, data, .. } = *self;
        let (mut card, snapshot) = (self.card(out)?, resume::path_for(out));
        let from = self.from.map(open_model).transpose()?;
        let basis = self.basis.clone().or_else(|| from.as_ref()?.basis().filter(|_| card.architecture.is_map()));
        let (sampler, card) = sampling::sampler(recipe, &mut card, data, basis)?;
        let mut weights = initial_weights(sampler.graph(), &mut Random::new(recipe.seed, Purpose::Start));
        sampler.complete(&mut weights);
        Model::new(card.clone(), weights.clone())?;
        if let Some((name, from)) = self.from.zip(from) {
            take_over(&mut weights, card, &from).with_context(|| format!("cannot start from {name}"))?;
        }

        let id = digest(recipe, data, &weights)?;
        let start = if snapshot.exists() && !self.afresh {
            let read = Snapshot::read(&snapshot, &id)
                .and_then(|saved| Ok(sampler.graph().check(&saved.weights).map(|()| saved)?));
            Some(read.with_context(|| format!("cannot go on from {}; --overwrite starts afresh", snapshot.display()))?)
        } else {
            None
        };
        let (device, name) = self.backend.open()?;
        eprintln!(
            "Training {} ({} parameters, {} classes) on {} recordings, on {name}",
            card.architecture,
            sampler.graph().parameter_count(),
            card.classes.len(),
            data.examples.len()
        );
        let mut run = Run {
            learner: Learner::new(sampler.graph().clone(), start.as_ref().map_or(&weights, |s| &s.weights), &device),
            loss: Loss::new(&card.architecture, card.classes.len(), recipe.smoothing, sampler.samples()),
            steps: 0,
            save: &|state: Snapshot| state.write(&snapshot, &id),
        };
        if let Some(start) = start {
            eprintln!("Going on from step {}", start.steps);
            run.learner.restore(start.moments)?;
            (run.loss.history, run.steps) = (start.history, start.steps);
        }
        run.train(recipe, &*sampler)?;

        let precision = if recipe.half { Precision::F16 } else { Precision::F32 };
        write_whole(out, &Model::new(card.clone(), run.learner.weights())?.to_bytes(precision)?)?;
        Ok(fs::remove_file(&snapshot)?)
    }

    fn card(&self, out: &Path) -> Result<Card> {
        let Self { recipe, data, .. } = *self;
        let (fps, stride) = match recipe.architecture {
            Architecture::MotionAgFormer(_) => bail!("MotionAGFormer is no classifier, and cannot be trained here"),
            Architecture::Tcn(_) => (tcn::RATE, 1),
            _ => (recipe.fps, recipe.stride.get()),
        };
        let mut about: BTreeMap<_, _> = recipe.about.clone();
        about.insert(
            "training".into(),
            format!("{} epochs on {} recordings, seed {}", recipe.epochs, data.examples.len(), recipe.seed),
        );
        let name = out.file_stem().context("--out must name a file")?.to_string_lossy().into_owned();
        let classes = recipe.outputs(&data.classes);
        Ok(Card { name, architecture: recipe.architecture.clone(), classes, fps, stride, about })
    }
}

/// A bundled model by its name, or a model file or checkpoint.
pub fn open_model(name: &str) -> Result<Model> {
    match bundled::find(name) {
        Some(model) => Ok(Model::from_bytes(model.bytes)?),
        None => Ok(checkpoint::open(&Input::open(Path::new(name))?, None, checkpoint::Stated::default())?.model),
    }
}

/// Copies another model's weights. Where its classes differ, the rows of the classes that both have are copied.
fn take_over(weights: &mut Weights, card: &Card, from: &Model) -> Result<()> {
    let (old, classes) = (from.card(), &card.classes);
    ensure!(
        old.architecture == card.architecture,
        "the recipe's [architecture] must be that model's:\n{}",
        toml::to_string(&old.architecture)?
    );
    // The tensors that have a row for each class are those that grow with their number.
    let wider = card.architecture.graph(classes.len() + 1, fallscope_models::Form::Sliding);
    for param in &wider.params {
        let (source, own) = (&from.weights()[&param.key], weights.get_mut(&param.key).context("a parameter of both")?);
        if param.shape == own.shape {
            *own = source.clone();
            continue;
        }
        let row = own.data.len() / classes.len();
        for (values, name) in std::sync::Arc::make_mut(own).data.chunks_exact_mut(row).zip(classes.names()) {
            if let Some(class) = old.classes.find(name) {
                values.copy_from_slice(&source.data[class.index() * row..][..row]);
            }
        }
    }
    Ok(())
}

/// Tells runs apart by all that decides their result.
pub fn digest(recipe: &Recipe, data: &Data, weights: &Weights) -> Result<String> {
    let mut hash = crc32fast::Hasher::new();
    hash.update(toml::to_string(recipe)?.as_bytes());
    weights.values().for_each(|tensor| hash.update(bytemuck::cast_slice(&tensor.data)));
    for example in &data.examples {
        hash.update(format!("{:?}{:?}{:?}", example.recording.name, example.recording.fps, example.labels).as_bytes());
        example.recording.poses.tracks.iter().for_each(|track| hash.update(bytemuck::cast_slice(&track.coords)));
    }
    Ok(format!("{:08x}", hash.finalize()))
}

struct Run<'a> {
    learner: Learner,
    loss: Loss,
    steps: usize,
    save: &'a dyn Fn(Snapshot) -> Result<()>,
}

impl Run<'_> {
    fn save(&self) -> Result<Instant> {
        let (weights, moments) = (self.learner.weights(), self.learner.moments());
        (self.save)(Snapshot { steps: self.steps, weights, moments, history: self.loss.history.clone() })?;
        Ok(Instant::now())
    }

    fn train(&mut self, recipe: &Recipe, sampler: &dyn Sampler) -> Result<()> {
        let (epochs, size) = (recipe.epochs.get(), recipe.batch.get());
        let per_epoch = sampler.samples().div_ceil(size);
        // The first snapshot also shows, before any work is done, that the folder can be written to.
        let (started, first_step, mut saved) = (Instant::now(), self.steps, self.save()?);
        for epoch in self.steps / per_epoch..epochs {
            let mut order: Vec<_> = (0..sampler.samples()).collect();
            Random::new(recipe.seed, Purpose::Epoch(epoch)).shuffle(&mut order);
            let (mut total, mut count) = (0.0, 0.0);
            for samples in order.chunks(size).skip(self.steps % per_epoch) {
                let step = self.steps;
                let batch = sampler.draw(samples, &mut Random::new(recipe.seed, Purpose::Batch(step)));
                let pace = (&recipe.optimiser, step, recipe.optimiser.rate_at(step, per_epoch, epochs));
                total += self.learner.step(
                    &batch,
                    &mut self.loss,
                    pace,
                    &mut Random::new(recipe.seed, Purpose::Step(step)),
                )?;
                (self.steps, count) = (step + 1, count + 1.0);

                let ends_epoch = self.steps.is_multiple_of(per_epoch);
                if ends_epoch || saved.elapsed() > SNAPSHOT_EVERY {
                    saved = self.save()?;
                }
                if ends_epoch || stderr().is_terminal() {
                    let left = started.elapsed().as_secs_f64() * (epochs * per_epoch - self.steps) as f64
                        / (self.steps - first_step) as f64;
                    let (done, end) = (step % per_epoch + 1, if ends_epoch { '\n' } else { '\r' });
                    eprint!(
                        "epoch {}/{epochs}  step {done}/{per_epoch}  loss {:.4}  {left:.0} s left   {end}",
                        epoch + 1,
                        total / count
                    );
                }
            }
        }
        let [mut drawing, mut dropping] =
            [Purpose::Batch(self.steps), Purpose::Step(self.steps)].map(|purpose| Random::new(recipe.seed, purpose));
        let mut order: Vec<_> = (0..sampler.samples()).collect();
        drawing.shuffle(&mut order);
        let batches = order.chunks_exact(size.min(order.len())).take(NORM_BATCHES);
        let batches = batches.map(|samples| sampler.draw(samples, &mut drawing));
        self.learner.settle_norms(batches, &self.loss, &mut dropping);
        Ok(())
    }
}
