//! Scores what a [`Library`] holds, and what models made of it, against its truth.

mod class_map;
mod roles;
mod submissions;
#[cfg(test)]
mod tests;

use std::{borrow::Cow, collections::BTreeMap};

pub use class_map::{parse_class_map, read_class_map};
use fallscope_core::{Annotations, Gaps};
use fallscope_formats::{
    Error, Input,
    labels::{read_split, write_segments},
};
pub use fallscope_score::*;
pub use roles::Roles;
use serde::{Deserialize, Serialize};

use crate::open::{Hints, Labels, Library};

/// What reports call [`Roles::edited_truth`].
const EDITED: &str = "edited labels";

/// What a model predicted for the library's recordings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ModelRun {
    /// What the report calls it.
    pub name: String,
    /// Whatever else decides the predictions, such as the hop. Reports hold it, so it names no backend, time or folder.
    pub description: Option<String>,
    /// The predictions.
    pub predictions: Annotations,
}

/// Why there is no report.
#[derive(Debug, thiserror::Error)]
pub enum EvaluateError {
    /// A file cannot be read.
    #[error(transparent)]
    File(#[from] Error),
    /// The labels cannot be compared as they are.
    #[error(transparent)]
    Score(#[from] ScoreError),
}

/// A file that lists the recordings to score.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SplitFile {
    /// The split's name, for [`Settings::split`].
    pub name: String,
    recordings: Vec<String>,
    file: InputFile,
}

impl SplitFile {
    /// Reads a file as a list of recordings, whatever else it might pass for.
    pub fn read(input: &Input) -> Result<Self, EvaluateError> {
        let split = read_split(&input.path, &input.bytes()?);
        let split = split.map_err(|error| Error::new(error).in_file(&input.path))?;
        let file = hashed(input, Role::Context)?;
        Ok(Self { name: split.name, recordings: split.recordings, file })
    }
}

/// Scores the library's prediction files and then the `runs`. The report holds the hash of every file that was read.
pub fn evaluate(
    library: &Library,
    roles: &Roles,
    runs: impl AsRef<[ModelRun]>,
    settings: &Settings,
) -> Result<Evaluation, EvaluateError> {
    let mut evaluation = preview(library, roles, runs, settings)?;
    evaluation.report.inputs = inputs(library, roles)?;
    Ok(evaluation)
}

/// The files that were read, as [`evaluate`] lists them. This reads each in full.
pub fn inputs(library: &Library, roles: &Roles) -> Result<Vec<InputFile>, EvaluateError> {
    let mut inputs = Vec::from_iter(roles.split.iter().map(|split| split.file.clone()));
    let mut truth = roles.truth_files(library);
    if let Some(edited) = &roles.edited_truth {
        // Hashed as the file that it would be saved as.
        let mut saved = Vec::new();
        write_segments(edited, &mut saved).map_err(Error::new)?;
        inputs.push(hashed(&Input::from_bytes(EDITED, saved), Role::Truth)?);
        truth.clear();
    }
    let mut labelled = BTreeMap::<&str, Vec<Role>>::new();
    for (role, files) in [(Role::Truth, truth), (Role::Predictions, roles.prediction_files(library))] {
        files.into_iter().for_each(|labels| labelled.entry(&labels.path).or_default().push(role));
    }
    for file in library.files().iter().filter(|file| !matches!(&*file.format, "unknown" | "skipped" | "video")) {
        // A dataset folder can be opened as `.`, so its own name is no property of the input.
        let name = if file.format == "dataset" { "dataset folder" } else { file_name(&file.path) };
        let sha256 = library.sha256(&file.path)?;
        let own = labelled.get(file.path.as_str()).map_or(&[Role::Context][..], Vec::as_slice);
        inputs.extend(own.iter().map(|&role| InputFile { role, name: name.into(), sha256: sha256.clone() }));
    }
    inputs.sort_unstable();
    inputs.dedup();
    Ok(inputs)
}

/// [`evaluate`] without the hashes, which take seconds for a dataset of gigabytes: for what is shown but not saved.
pub fn preview(
    library: &Library,
    roles: &Roles,
    runs: impl AsRef<[ModelRun]>,
    settings: &Settings,
) -> Result<Evaluation, EvaluateError> {
    roles.check(library)?;
    let read = |labels| Read::new(labels, library);
    let truth: Vec<_> = roles.truth_files(library).into_iter().map(read).collect();
    let truth = truth_sources(&truth, roles);
    let predicted: Vec<_> = roles.prediction_files(library).into_iter().map(read).collect();

    let mut all = submissions::of_files(&predicted, &truth);
    all.extend(runs.as_ref().iter().map(|run| Submission {
        name: run.name.clone(),
        description: run.description.clone(),
        sources: vec![Source { path: &run.name, labels: &run.predictions }],
        own_truth: Vec::new(),
    }));
    let settings = Settings { fps: settings.fps.or(library.hints().fps), ..settings.clone() };
    Ok(fallscope_score::evaluate(&truth, &all, &context(library, roles), &settings)?)
}

/// An evaluation of the truth against itself, for its [`Report::truth_statistics`].
pub fn describe_truth(library: &Library, roles: &Roles, settings: &Settings) -> Result<Evaluation, EvaluateError> {
    roles.check(library)?;
    let files: Vec<_> = roles.truth_files(library).into_iter().map(|labels| Read::new(labels, library)).collect();
    let truth = truth_sources(&files, roles);
    let itself = Submission { name: Role::Truth.to_string(), sources: truth.clone(), ..Submission::default() };
    let Settings { truth: side, protocol, gaps, overlaps, split, trim, .. } = settings.clone();
    let mut settings = Settings {
        protocol: Protocol::named(protocol.name),
        truth: side.clone(),
        predicted: side,
        fps: settings.fps.or(library.hints().fps),
        gaps,
        overlaps,
        split,
        trim,
        ..Settings::default()
    };
    let (context, itself) = (context(library, roles), [itself]);
    match fallscope_score::evaluate(&truth, &itself, &context, &settings) {
        // What is marked can be described without knowing what the rest is.
        Err(error) if matches!(*error.problem, Problem::OneClass { .. }) => {
            settings.gaps = Some(Gaps::Unlabelled);
            Ok(fallscope_score::evaluate(&truth, &itself, &context, &settings)?)
        }
        outcome => Ok(outcome?),
    }
}

/// Fails on a fault that the truth has by itself, so that it shows before a long run and not after it.
pub fn check_truth(library: &Library, roles: &Roles, settings: &Settings) -> Result<(), EvaluateError> {
    let fills_gaps = roles.truth_files(library).iter().any(|file| file.annotations.gaps == Some(Gaps::Other));
    match describe_truth(library, roles, settings) {
        // A file that says "no fall" has no frames until the predictions give it a length.
        Err(EvaluateError::Score(error)) if fills_gaps && matches!(*error.problem, Problem::NothingLabelled { .. }) => {
            Ok(())
        }
        outcome => outcome.map(drop),
    }
}

fn truth_sources<'a>(files: &'a [Read], roles: &'a Roles) -> Vec<Source<'a>> {
    match &roles.edited_truth {
        Some(labels) => vec![Source { path: EDITED, labels }],
        None => files.iter().map(|file| file.own_truth().unwrap_or(file.source())).collect(),
    }
}

fn hashed(input: &Input, role: Role) -> Result<InputFile, Error> {
    let sha256 = Library::open(vec![input.clone()], Hints::default()).sha256(&input.path)?;
    Ok(InputFile { role, name: input.name().into(), sha256 })
}

pub(crate) fn context(library: &Library, roles: &Roles) -> Context {
    let known = library.recordings().iter().map(|recording| {
        let known = Known { frames: Some(recording.frames), fps: recording.fps, subject: recording.subject.clone() };
        (recording.name.clone(), known)
    });
    let given = roles.split.iter().map(|split| (&split.name, &split.recordings));
    let mut splits: Vec<Split> = Vec::new();
    // Two pickles of one dataset each have a `sub_test`.
    for (name, recordings) in given.chain(library.splits().iter().map(|split| (&split.name, &split.recordings))) {
        match splits.iter_mut().find(|split| split.name == *name) {
            Some(_) if roles.split.as_ref().is_some_and(|given| given.name == *name) => {}
            Some(split) => split.recordings.extend_from_slice(recordings),
            None => splits.push(Split { name: name.clone(), recordings: recordings.clone() }),
        }
    }
    Context { recordings: known.collect(), splits }
}

fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

/// A label file with the names that a `mapping.txt` gives to its ids.
struct Read<'a> {
    path: &'a str,
    labels: Cow<'a, Annotations>,
    own_truth: Option<Cow<'a, Annotations>>,
}

impl<'a> Read<'a> {
    fn new(file: &'a Labels, library: &Library) -> Self {
        let names = library.class_names();
        let named = |labels: &'a Annotations| match names.iter().any(|(id, _)| labels.classes.find(id).is_some()) {
            true => Cow::Owned(labels.clone().renamed(names)),
            false => Cow::Borrowed(labels),
        };
        Self { path: &file.path, labels: named(&file.annotations), own_truth: file.truth.as_ref().map(named) }
    }

    fn source(&self) -> Source<'_> {
        Source { path: self.path, labels: &self.labels }
    }

    fn own_truth(&self) -> Option<Source<'_>> {
        self.own_truth.as_deref().map(|labels| Source { path: self.path, labels })
    }
}
