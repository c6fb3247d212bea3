//! The training recordings, with their labels in the model's classes.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use fallscope_core::{LabelSet, Recording, Timeline};
use fallscope_formats::Input;
use fallscope_pipeline::{
    evaluate::{Roles, Settings, describe_truth},
    open::{HintFlags, Hints, Library, gather},
};

use crate::recipe::Recipe;

/// The split that is trained on unless another is named: SAFER's by subject.
const USUAL_SPLIT: &str = "sub_train";

/// One labelled recording.
#[derive(Clone)]
pub struct Example {
    /// Its poses.
    pub recording: Recording,
    /// One entry for each of its frames.
    pub labels: Timeline,
    /// Its visual features.
    pub features: Option<Input>,
    /// Who it shows.
    pub subject: Option<String>,
    /// Which of the datasets it is from, counted from 0.
    pub dataset: usize,
}

/// A training set.
pub struct Data {
    /// Its recordings.
    pub examples: Vec<Example>,
    /// The model's classes. Each has some frames.
    pub classes: LabelSet,
    /// The recordings that were kept out for testing.
    pub held_out: Vec<String>,
}

/// Which data is trained on.
#[derive(Args)]
pub struct DataArgs {
    /// Dataset folders or SAFER pickles; or, if the recipe lists datasets, the folder that holds them
    #[arg(required = true)]
    data: Vec<PathBuf>,
    /// Train on this split of a pickle, such as view_train [default: sub_train, where there is one]
    #[arg(long, value_name = "NAME")]
    split: Option<String>,
    /// Keep these subjects out, for testing
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    test_subjects: Vec<String>,
    /// Keep these cameras out, for testing
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    test_views: Vec<String>,
    /// The folder of each recording's visual features, for RGB and fusion networks
    #[arg(long, value_name = "DIR")]
    features: Option<PathBuf>,
    #[command(flatten)]
    flags: HintFlags,
}

/// What reading has found so far. Labels are in the order in which their classes turned up.
#[derive(Default)]
struct Found {
    examples: Vec<Example>,
    classes: LabelSet,
    held_out: Vec<String>,
    subjects: BTreeSet<String>,
    views: BTreeSet<String>,
}

/// Opens a dataset, all of which must be readable.
pub fn open(path: &Path, hints: Hints) -> Result<Library> {
    let (inputs, failures) = gather(&[path.to_owned()]);
    let library = Library::open(inputs, hints);
    if let Some(error) = failures.iter().chain(library.errors()).next() {
        bail!("{error}");
    }
    ensure!(!library.recordings().is_empty(), "it holds no poses");
    Ok(library)
}

impl DataArgs {
    /// Reads it all. Any file that cannot be read is an error, since a model trained without it would be another model.
    pub fn load(&self, recipe: &Recipe) -> Result<Data> {
        let inside = |root: PathBuf| recipe.datasets.iter().map(move |name| root.join(name));
        let paths: Vec<_> = if recipe.datasets.is_empty() {
            self.data.clone()
        } else {
            self.data.iter().cloned().flat_map(inside).collect()
        };
        let mut found = Found::default();
        // Each is opened alone, because two datasets may give recordings the same name.
        for (dataset, path) in paths.into_iter().enumerate() {
            self.add(&path, dataset, &mut found).with_context(|| format!("cannot train on {}", path.display()))?;
        }
        for (kind, wanted, known) in
            [("subject", &self.test_subjects, &found.subjects), ("view", &self.test_views, &found.views)]
        {
            if let Some(name) = wanted.iter().find(|name| !known.contains(*name)) {
                bail!("no recording is of {kind} `{name}`; the data has {known:?}");
            }
        }
        ensure!(!found.examples.is_empty(), "no labelled recording is left to train on");

        let segments = found.examples.iter().flat_map(|example| example.labels.segments());
        let used: BTreeSet<_> = segments.map(|segment| segment.class).collect();
        let seen = LabelSet::from_names(used.into_iter().map(|class| found.classes.name(class)))?;
        let classes = recipe.classes.clone().unwrap_or_else(|| seen.clone());
        if let Some(name) = classes.names().iter().find(|name| seen.find(name).is_none()) {
            bail!("the recipe's class `{name}` has no frames; the data has {}", seen.names().join(", "));
        }
        ensure!(classes.len() > 1, "training takes two classes or more, and there is only {:?}", classes.names());
        for example in &mut found.examples {
            example.labels = example.labels.map(|label| classes.find(found.classes.name(label?)));
        }
        Ok(Data { examples: found.examples, classes, held_out: found.held_out })
    }

    fn add(&self, path: &Path, dataset: usize, found: &mut Found) -> Result<()> {
        let library = open(path, self.flags.hints())?;

        // A file that has splits has test recordings, which must not be trained on by accident.
        let split = self.split.clone().or_else(|| (!library.splits().is_empty()).then(|| USUAL_SPLIT.to_owned()));
        let truth = describe_truth(&library, &Roles::default(), &Settings { split, ..Settings::default() })?;
        let positions: BTreeMap<_, _> = library.recordings().iter().map(|summary| &summary.name).zip(0..).collect();
        for index in 0..truth.report.submissions[0].recordings.len() {
            let labelled = truth.timelines(0, index);
            let Some(&position) = positions.get(&labelled.predicted_name) else {
                bail!("`{}` has labels, but no poses", labelled.predicted_name);
            };
            found.subjects.extend(labelled.subject.clone());
            found.views.extend(labelled.camera.clone());
            let among =
                |name: &Option<String>, names: &[String]| name.as_ref().is_some_and(|name| names.contains(name));
            if among(&labelled.subject, &self.test_subjects) || among(&labelled.camera, &self.test_views) {
                found.held_out.push(labelled.predicted_name);
                continue;
            }
            let recording = library.load(position)?;
            let mut labels = Timeline::default();
            for (span, label) in labelled.truth.runs() {
                labels
                    .push(label.map(|class| found.classes.insert(truth.classes.name(class))).transpose()?, span.len());
            }
            let features =
                self.features.as_ref().map(|folder| Input::open(&folder.join(format!("{}.npy", recording.name))));
            let subject = labelled.subject.clone();
            found.examples.push(Example { labels, features: features.transpose()?, recording, subject, dataset });
        }
        Ok(())
    }
}
