//! Which label files are the truth, and which are predictions.

use std::collections::{BTreeMap, BTreeSet};

use fallscope_core::Annotations;
use fallscope_formats::labels::Format;
use fallscope_score::Role;
use serde::{Deserialize, Serialize};

use super::SplitFile;
use crate::open::{Error, Labels, Library};

/// The parts that a library's label files play. A path names a file, or a folder or zip with all that is in it; where
/// two paths name one file, the longer decides.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Roles {
    /// The truth. If empty, it is what the poses came with, else what the predictions carry, else every label file that
    /// is no prediction.
    pub truth: Vec<String>,
    /// The predictions. Files with different recordings make one submission.
    pub predictions: Vec<String>,
    /// A split besides those that the library found.
    pub split: Option<SplitFile>,
    /// Labels that the user has edited, which stand in for the truth's files.
    pub edited_truth: Option<Annotations>,
}

/// Words in a path, each also with an `s`, that say what a file is.
const PREDICTED_WORDS: &[&str] = &["pred", "predicted", "prediction", "result", "submission", "output", "detected"];
const TRUE_WORDS: &[&str] = &["truth", "groundtruth", "true", "gt", "gold", "reference", "annotation", "label"];
/// The formats of labelling tools and datasets.
const TRUE_FORMATS: [Format; 9] = [
    Format::Boris,
    Format::BorisProject,
    Format::Cvat,
    Format::Elan,
    Format::LabelStudio,
    Format::Le2i,
    Format::OmniFall,
    Format::SaferCsv,
    Format::UrFall,
];

fn parts(path: &str) -> Vec<&str> {
    path.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")).collect()
}

/// Paths by their position. Each claims the files at and below it.
struct Claims<'a>(BTreeMap<Vec<&'a str>, usize>);

impl<'a> Claims<'a> {
    fn new(paths: &'a [String]) -> Self {
        Self(paths.iter().map(|path| parts(path)).zip(0..).collect())
    }

    /// The depth and the position of each path that holds the file, the deepest first.
    fn on(&self, file: &'a Labels) -> impl Iterator<Item = (usize, usize)> {
        let mut parts = parts(&file.path);
        parts.extend((file.format == "dataset").then_some("labels.csv"));
        (0..=parts.len()).rev().filter_map(move |depth| Some((depth, *self.0.get(&parts[..depth])?)))
    }
}

/// The label files that `own` claims and `rival` does not claim more closely, in the order of `own`.
fn claimed<'a>(library: &'a Library, own: &[String], rival: &[String]) -> Vec<&'a Labels> {
    let (own, rival) = (Claims::new(own), Claims::new(rival));
    let placed = library.labels().iter().filter_map(|file| {
        let (depth, position) = own.on(file).next()?;
        rival.on(file).all(|(other, _)| other <= depth).then_some((position, file))
    });
    let mut placed: Vec<_> = placed.collect();
    placed.sort_by_key(|&(position, _)| position);
    placed.into_iter().map(|(_, file)| file).collect()
}

/// What a file's content says that it is, else its name or the nearest folder's that says anything, else its format.
fn leaning(file: &Labels) -> Option<Role> {
    let has_probabilities = file.annotations.recordings.iter().any(|entry| entry.probabilities.is_some());
    if file.truth.is_some() || has_probabilities || file.format == Format::MsTcnResult.name() {
        return Some(Role::Predictions);
    }
    let named = file.path.to_lowercase().rsplit(['/', '\\']).find_map(|part| {
        let words = || part.split(|c: char| !c.is_alphabetic()).map(|word| word.trim_suffix('s'));
        let has = |known: &[&str]| words().any(|word| known.contains(&word));
        has(PREDICTED_WORDS).then_some(Role::Predictions).or(has(TRUE_WORDS).then_some(Role::Truth))
    });
    named.or(TRUE_FORMATS.iter().any(|format| format.name() == file.format).then_some(Role::Truth))
}

pub(super) fn folder(path: &str) -> &str {
    path.rfind(['/', '\\']).map_or("", |end| &path[..end])
}

impl Roles {
    /// The roles of files that were dropped together, from what they hold and what they are called. Where nothing
    /// tells two files of the same recordings apart, the first is the truth; the report names each file's role.
    pub fn guess(library: &Library) -> Self {
        let files = library.labels();
        let embedded = files.iter().any(|file| file.embedded);
        let mut ranked: Vec<_> = files.iter().map(|file| (file, leaning(file))).collect();
        ranked.sort_by_key(|(file, leaning)| (!file.embedded, *leaning != Some(Role::Truth)));

        let (mut roles, mut covered, mut places) = (Self::default(), BTreeSet::new(), BTreeSet::new());
        let posed: BTreeSet<_> = library.recordings().iter().map(|recording| recording.name.as_str()).collect();
        for (file, leaning) in ranked {
            let names = || file.annotations.recordings.iter().map(|entry| entry.name.as_str());
            let place = (folder(&file.path), file.format);
            // Two files alone are a pair, which needs no common name, unless each has its own poses.
            let is_partner = files.len() == 2 && !roles.truth.is_empty() && !names().all(|name| posed.contains(name));
            let is_new = !is_partner && names().all(|name| !covered.contains(name));
            let is_truth = match leaning {
                _ if file.embedded => true,
                Some(Role::Truth) => is_new && !embedded,
                None => is_new && (roles.truth.is_empty() || places.contains(&place)),
                Some(_) => false,
            };
            if is_truth {
                covered.extend(names());
                places.extend(leaning.is_none().then_some(place));
            }
            (if is_truth { &mut roles.truth } else { &mut roles.predictions }).push(file.path.clone());
        }
        roles
    }

    /// Fails if a path holds no labels.
    pub(super) fn check(&self, library: &Library) -> Result<(), Error> {
        for paths in [&self.truth, &self.predictions] {
            let claims = Claims::new(paths);
            let held: BTreeSet<_> =
                library.labels().iter().flat_map(|file| claims.on(file)).map(|(_, at)| at).collect();
            let Some(&empty) = claims.0.values().find(|position| !held.contains(position)) else { continue };
            let file = library.files().iter().find(|file| file.path == paths[empty]);
            let format = file.map_or_default(|file| format!("; it was read as `{}`", file.format));
            let error =
                Error::new(format!("it holds no labels{format}")).remedy("`fallscope inspect` shows what it holds");
            return Err(error.in_file(&paths[empty]));
        }
        Ok(())
    }

    /// The files that hold the truth.
    pub fn truth_files<'a>(&self, library: &'a Library) -> Vec<&'a Labels> {
        let everything = [String::new()];
        let mut files =
            claimed(library, if self.truth.is_empty() { &everything } else { &self.truth }, &self.predictions);
        if self.truth.is_empty() && files.iter().any(|file| file.embedded) {
            files.retain(|file| file.embedded);
        }
        if files.is_empty() && self.truth.is_empty() {
            // Each of several result files carries the truth, and the first one's stands for all.
            let mut covered = BTreeSet::new();
            files = self.prediction_files(library);
            files.retain(|file| {
                file.truth
                    .as_ref()
                    .is_some_and(|truth| truth.recordings.iter().all(|entry| covered.insert(&entry.name)))
            });
        }
        files
    }

    pub(super) fn prediction_files<'a>(&self, library: &'a Library) -> Vec<&'a Labels> {
        claimed(library, &self.predictions, &self.truth)
    }
}
