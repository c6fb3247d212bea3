//! Runs a model over the recordings of a library.

use std::{
    collections::HashSet,
    num::NonZeroUsize,
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::Result;
use fallscope_pipeline::{
    evaluate::{Roles, Settings},
    maps,
    open::{Input, Library},
    predict::{
        Batch, Choice, Engine, EngineOptions, Error, Models, Options, Prediction, Predictor, Report, Stated,
        open_checkpoint,
    },
};
use pollster::block_on;

use super::{ModelFlags, meter::Meter};
use crate::{complain, input::InputArgs, score::note};

/// What to run, on what, and how.
#[derive(clap::Args, Debug)]
pub struct RunFlags {
    /// Pose files, folders or zips
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    model: ModelFlags,
    /// The folder of visual features for an RGB or fusion model: one <recording>.npy each
    #[arg(long, value_name = "DIR")]
    features: Option<PathBuf>,
    /// A MotionAGFormer checkpoint, which lifts 2D poses for a 3D model
    #[arg(long, value_name = "FILE")]
    lifter: Option<PathBuf>,
    /// Where the network runs: auto, gpu or cpu
    #[arg(long, default_value_t)]
    backend: Choice,
    /// The most threads on the CPU [default: one a core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// Compute every N-th window, and interpolate the probabilities between them
    #[arg(long, value_name = "N", default_value_t = NonZeroUsize::MIN)]
    hop: NonZeroUsize,
    #[command(flatten)]
    input: InputArgs,
}

/// A model that is ready for some recordings.
pub struct Runner {
    pub library: Library,
    pub batch: Batch,
    pub predictor: Predictor,
    pub options: Options,
    failed: bool,
}

/// The `recordings.csv` of the dataset that a path is the `poses` folder of, or a file in that. It is read only when
/// named, since the page cannot look beside a file, and the same files must give the same report in both.
fn catalogue_of(path: &Path) -> Option<PathBuf> {
    let poses = path.ancestors().take(2).find(|folder| folder.ends_with("poses"))?;
    Some(poses.with_file_name("recordings.csv")).filter(|catalogue| catalogue.is_file())
}

impl RunFlags {
    /// Every path that is read, with `others` among them. A file comes before any folder that holds it, and so keeps
    /// its own role.
    pub fn paths(&self, others: &[PathBuf]) -> Vec<PathBuf> {
        let mut paths = [others, &self.paths, &self.model.files(), self.lifter.as_slice()].concat();
        paths.sort_by_key(|path| path.is_dir());
        paths
    }

    /// Opens the files, with those of `truth`, and compiles the model. Fits `settings` to the model.
    pub fn start(&self, truth: &[PathBuf], roles: &Roles, settings: &mut Settings) -> Result<Runner> {
        self.start_with(maps::maker, truth, roles, settings)
    }

    /// The same, where `usual` may name the bundled model that runs if no other is given.
    pub fn start_with(
        &self,
        usual: fn(&Library) -> Option<&'static str>,
        truth: &[PathBuf],
        roles: &Roles,
        settings: &mut Settings,
    ) -> Result<Runner> {
        let library = self.input.open(&self.paths(truth));
        let mut errors: Vec<_> = library.errors().cloned().collect();
        let fatal = if library.recordings().is_empty() { errors.pop() } else { None };
        errors.iter().for_each(complain);
        fatal.map_or(Ok(()), Err)?;
        for file in library.files() {
            file.warnings.iter().for_each(|warning| note(&format!("{}: {warning}", file.path)));
        }
        if let Some(catalogue) = self.paths.iter().find_map(|path| catalogue_of(path))
            && library.recordings().iter().any(|recording| recording.fps.is_none())
        {
            note(&format!("add {} to the paths for the rate and the size that it lists", catalogue.display()));
        }
        let model = self.model.open_among(&library, library.hints().labels, usual(&library))?;
        let (features, missing) = fallscope_pipeline::open::gather(self.features.as_slice());
        missing.into_iter().next().map_or(Ok(()), Err)?;
        let batch = Batch::new(&library, roles, settings)?.with_features(&features);

        let engine = block_on(Engine::with(EngineOptions {
            choice: self.backend,
            threads: self.threads,
            ..EngineOptions::default()
        }))?;
        let mut predictor = block_on(Predictor::new(&engine, model))?;
        let lifter = match &self.lifter {
            Some(path) => Some(open_checkpoint(&Input::open(path)?, &[], Stated::default())?.model),
            None if library.checkpoints().len() > 1 => Models::of(&library, Stated::default()).lifters.pop(),
            None => None,
        };
        if let Some(lifter) = lifter {
            predictor = block_on(predictor.with_lifter(&lifter))?;
        }
        predictor.fit_protocol(&mut settings.protocol);
        let options = Options { protocol: settings.protocol.name, hop: self.hop, ..Options::default() };
        Ok(Runner { library, batch, predictor, options, failed: !errors.is_empty() })
    }
}

impl Runner {
    /// Hands over each recording's prediction as it is made. A recording that fails is reported and costs no other.
    pub fn each(&mut self, mut take: impl FnMut(Prediction) -> Result<()>) -> Result<()> {
        let (mut meter, mut said) = (Meter::start(), HashSet::new());
        let (mut failed, Self { library, batch, predictor, options, .. }) = (false, &*self);
        batch.predict(library, predictor, *options, |report| {
            let (summary, predicted) = match report {
                Report::Progress(share) => {
                    meter.show(share);
                    return Ok(());
                }
                Report::Done(summary, predicted) => (summary, *predicted),
            };
            meter.clear();
            match predicted {
                Ok(prediction) => {
                    let assumed = summary.assumptions.iter().map(|assumption| format!("assumed {assumption}"));
                    let new = assumed.chain(prediction.notes.iter().cloned()).filter(|text| said.insert(text.clone()));
                    new.for_each(|text| note(&text));
                    return take(prediction);
                }
                Err(error @ Error::Engine(_)) => return Err(error.into()),
                Err(error @ Error::Read(_)) => complain(error),
                Err(error) => complain(format!("{}: {error}", summary.name)),
            }
            failed = true;
            Ok(())
        })?;
        meter.clear();
        self.failed |= failed;
        note(&format!("{} ran on {}", self.predictor.card().name, self.predictor.backend()));
        Ok(())
    }

    /// Every prediction.
    pub fn all(&mut self) -> Result<Vec<Prediction>> {
        let mut predictions = Vec::new();
        self.each(|prediction| {
            predictions.push(prediction);
            Ok(())
        })?;
        Ok(predictions)
    }

    /// Failure if any file or recording could not be used.
    pub fn status(&self) -> ExitCode {
        if self.failed { ExitCode::FAILURE } else { ExitCode::SUCCESS }
    }
}
