//! `crossval`: leave one person out.

use std::{
    collections::BTreeSet,
    fs,
    io::{Write, stdout},
    ops::ControlFlow,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use fallscope_core::{Annotated, Annotations, Marks};
use fallscope_formats::labels::write_segments;
use fallscope_graph::Weights;
use fallscope_models::Model;
use fallscope_pipeline::{
    evaluate::{ModelRun, Roles, Settings, preview},
    open::Library,
    predict::{Choice, Engine, Options, Predictor},
};
use pollster::block_on;

use crate::{
    data::{Data, Example},
    device::Backend,
    fit::{Plan, Training, digest},
    recipe::Recipe,
    resume::write_whole,
    translate::Translation,
};

/// Train once without each person, label that person, and score all those labels together
#[derive(Args)]
pub struct Crossval {
    #[command(flatten)]
    plan: Plan,
    /// The pooled predictions to write, as recording,first_frame,last_frame,label
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// The people to leave out in turn; the others are always trained on [default: everybody]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    subjects: Vec<String>,
    /// Where each fold's model is kept, so that a run that was cut short goes on [default: FILE.folds]
    #[arg(long, value_name = "DIR")]
    work: Option<PathBuf>,
    /// Replace FILE if it exists
    #[arg(long)]
    overwrite: bool,
}

/// Data, and the people who are left out of it in turn.
pub struct Folds {
    data: Data,
    subjects: BTreeSet<String>,
    work: PathBuf,
    backend: Backend,
    engine: Engine,
}

/// How well frames were labelled.
#[derive(Clone, Copy)]
pub struct Score {
    /// The share that is right.
    pub accuracy: f64,
    /// The mean of the classes' F1.
    pub macro_f1: f64,
}

/// The true and the predicted labels of some recordings.
#[derive(Default)]
pub struct Outcome {
    truth: Annotations,
    predictions: Annotations,
}

impl Outcome {
    /// All of them as one.
    pub fn pooled(outcomes: Vec<Self>) -> Self {
        let join = |mut all: Self, own: Self| {
            all.truth.recordings.extend(own.truth.recordings);
            all.predictions.recordings.extend(own.predictions.recordings);
            all
        };
        outcomes.into_iter().reduce(join).unwrap_or_default()
    }

    /// As `fallscope score` scores them.
    pub fn score(&self) -> Result<Score> {
        let roles = Roles { edited_truth: Some(self.truth.clone()), ..Roles::default() };
        let run = ModelRun { name: "folds".into(), description: None, predictions: self.predictions.clone() };
        let report = preview(&Library::default(), &roles, [run], &Settings::default())?.report;
        let scores = &report.submissions[0].scores;
        let (accuracy, macro_f1) = scores.accuracy.zip(scores.macro_f1).context("no frame has a label")?;
        Ok(Score { accuracy, macro_f1 })
    }
}

impl Folds {
    /// Reads the data. With no `subjects`, everybody is left out in turn.
    pub fn new(plan: &Plan, recipe: &Recipe, subjects: &[String], work: &Path) -> Result<Self> {
        let data = plan.data.load(recipe)?;
        // Such a recording may show the person who is left out.
        if let Some(example) = data.examples.iter().find(|example| example.subject.is_none()) {
            bail!("`{}` has no subject; a dataset's recordings.csv names them", example.recording.name);
        }
        let known: BTreeSet<String> = data.examples.iter().filter_map(|example| example.subject.clone()).collect();
        ensure!(known.len() > 1, "leaving one person out takes two or more, and the data has only {known:?}");
        if let Some(name) = subjects.iter().find(|name| !known.contains(*name)) {
            bail!("no recording is of subject `{name}`; the data has {known:?}");
        }
        let subjects = if subjects.is_empty() { known } else { subjects.iter().cloned().collect() };
        let mut names = BTreeSet::new();
        for example in data.examples.iter().filter(|example| subjects.iter().any(|own| shows(example, own))) {
            let name = &example.recording.name;
            ensure!(names.insert(name), "two recordings are named `{name}`, so their predictions cannot be told apart");
        }
        fs::create_dir_all(work).with_context(|| format!("could not make the folder {}", work.display()))?;
        let engine = block_on(Engine::new(if plan.backend == Backend::Cpu { Choice::Cpu } else { Choice::Auto }))?;
        Ok(Self { data, subjects, work: work.to_owned(), backend: plan.backend, engine })
    }

    /// Each person's labels, from a model that has seen nothing of them.
    pub fn run(&self, recipe: &Recipe) -> Result<Vec<Outcome>> {
        let fold = |subject: &String| self.fold(recipe, subject).with_context(|| format!("without `{subject}`"));
        self.subjects.iter().map(fold).collect()
    }

    fn fold(&self, recipe: &Recipe, subject: &str) -> Result<Outcome> {
        let (tested, examples): (Vec<_>, _) = self.data.examples.iter().cloned().partition(|own| shows(own, subject));
        let data = Data { examples, classes: self.data.classes.clone(), held_out: Vec::new() };
        // The name stands for the recipe and the data, so a model is reused by just the runs that would train it again.
        let path = self.work.join(format!("{}.safetensors", digest(recipe, &data, &Weights::new())?));
        if !path.exists() {
            eprintln!("Leaving out {subject}");
            Training { recipe, data: &data, from: None, basis: None, backend: self.backend, afresh: false }
                .write(&path)?;
        }
        let read = || -> Result<_> { Ok(Model::from_bytes(&fs::read(&path)?)?) };
        let model = read().with_context(|| format!("cannot use {}; delete it to train it again", path.display()))?;
        let classes = model.card().classes.clone();
        let translation = Translation::new(&data.classes, &classes)?;
        let predictor = block_on(Predictor::new(&self.engine, model))?;

        let empty = Annotations { classes, ..Annotations::default() };
        let mut outcome = Outcome { truth: empty.clone(), predictions: empty };
        for Example { recording, labels, features, .. } in &tested {
            let go_on = async |_: fallscope_pipeline::predict::Progress<'_>| ControlFlow::Continue(());
            let prediction = block_on(predictor.predict(recording, features.as_ref(), Options::default(), go_on))?;
            let mut truth = translation.apply(labels.labels());
            truth.resize(recording.frames, None);
            let annotated =
                |rows| Annotated { fps: Some(prediction.fps), ..Annotated::new(&recording.name, Marks::Dense(rows)) };
            outcome.truth.recordings.push(annotated(truth.into_iter().collect()));
            outcome.predictions.recordings.push(annotated(prediction.rows.clone()));
        }
        Ok(outcome)
    }
}

fn shows(example: &Example, subject: &str) -> bool {
    example.subject.as_deref() == Some(subject)
}

impl Crossval {
    /// Writes the predictions, and prints a Markdown table with a row for each person and one for all.
    pub fn run(&self) -> Result<()> {
        let recipe = self.plan.recipe()?;
        ensure!(
            self.overwrite || !self.out.exists(),
            "{} exists; name another file, or pass --overwrite",
            self.out.display()
        );
        let work = self.work.clone().unwrap_or_else(|| self.out.with_added_extension("folds"));
        let folds = Folds::new(&self.plan, &recipe, &self.subjects, &work)?;
        let outcomes = folds.run(&recipe)?;
        let mut scores = outcomes.iter().map(Outcome::score).collect::<Result<Vec<_>>>()?;
        let pooled = Outcome::pooled(outcomes);
        scores.push(pooled.score()?);

        let mut bytes = Vec::new();
        write_segments(&pooled.predictions, &mut bytes)?;
        write_whole(&self.out, &bytes)?;
        writeln!(stdout(), "| Left out | Accuracy | Macro F1 |\n|---|--:|--:|")?;
        for (name, score) in folds.subjects.iter().map(String::as_str).chain(["Pooled"]).zip(scores) {
            writeln!(stdout(), "| {} | {:.3} | {:.3} |", name.escape_debug(), score.accuracy, score.macro_f1)?;
        }
        Ok(())
    }
}
