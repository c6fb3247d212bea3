//! What the files amount to under one set of hints.

use std::collections::HashMap;

use fallscope_core::vocabulary::Vocabulary;
use fallscope_formats::{
    Error, Input,
    labels::{self, LabelFile, Split},
    poses::{self, Assumption, Hints, Person, Plan, PoseFile, Setting},
};

use super::{
    FileSummary, Labels, OpenMap, RecordingSummary,
    recognise::{Content, Opened, Other},
};

#[derive(Debug, Default)]
pub(super) struct Listing {
    pub files: Vec<FileSummary>,
    pub recordings: Vec<RecordingSummary>,
    /// For each recording, its plan and the rank of the person to put first. An activity map has none.
    pub plans: Vec<Option<(Plan, usize)>>,
    pub maps: Vec<OpenMap>,
    pub labels: Vec<Labels>,
    pub splits: Vec<Split>,
    pub class_names: Vec<(String, String)>,
    /// By [`Other`].
    pub others: [Vec<Input>; 4],
}

impl Listing {
    pub fn new(opened: &[Opened], hints: &Hints) -> Self {
        let mut listing = Self::default();
        let names = Names::new(opened);
        for file in opened {
            let mut summary = FileSummary { path: file.path.clone(), ..FileSummary::default() };
            let format = match &file.content {
                Content::Poses(poses) => listing.add_poses(poses, &names, hints, &mut summary),
                Content::Labels(labels) => listing.add_labels(labels, &mut summary),
                Content::Map(map) => {
                    listing.add_map((map, &file.inputs[0]), |name| names.0.contains_key(name), hints, &mut summary)
                }
                Content::Catalogue(_) => "recordings-csv",
                Content::Keypoints => "coco-keypoints",
                Content::Skipped => "skipped",
                Content::Failed(error) => {
                    summary.errors.push(error.clone());
                    "unknown"
                }
                Content::Other(kind) => {
                    listing.others[*kind as usize].extend(file.inputs.iter().cloned());
                    match kind {
                        Other::Checkpoint => "checkpoint",
                        Other::Config => "config",
                        Other::Features => "features",
                        Other::Video => "video",
                    }
                }
            };
            listing.files.push(FileSummary { format: format.to_owned(), ..summary });
        }
        listing
    }

    fn add_splits(&mut self, splits: &[Split], summary: &mut FileSummary) {
        summary.splits.extend(splits.iter().map(|split| (split.name.clone(), split.recordings.len())));
        self.splits.extend_from_slice(splits);
    }

    fn add_labels(&mut self, file: &LabelFile, summary: &mut FileSummary) -> &'static str {
        let (path, format) = (summary.path.clone(), file.format.name());
        summary.warnings.extend(file.warnings.iter().map(Into::into));
        match &file.content {
            labels::Content::Labels { annotations, truth, splits } => {
                summary.recordings = RecordingSummary::of_labels(annotations, &path);
                self.add_splits(splits, summary);
                let (annotations, truth) = (annotations.clone(), truth.clone());
                self.labels.push(Labels { path, format, annotations, truth, embedded: false });
            }
            labels::Content::Split(split) => self.add_splits(std::slice::from_ref(split), summary),
            labels::Content::ClassNames(names) => self.class_names.extend_from_slice(names),
        }
        format
    }

    fn add_poses(&mut self, file: &PoseFile, names: &Names, hints: &Hints, summary: &mut FileSummary) -> &'static str {
        let (path, planned) = (summary.path.clone(), poses::plan(&file.clips, hints));
        summary.warnings = [&file.warnings[..], &planned.warnings].concat();
        summary.errors =
            file.failures.iter().cloned().chain(planned.failures).map(|error| error.in_file(&path)).collect();
        let mut splits = file.splits.clone();
        splits.iter_mut().flat_map(|split| &mut split.recordings).for_each(|name| names.qualify(name, &path));
        self.add_splits(&splits, summary);

        let (mut segments, mut guess) = (HashMap::new(), None);
        if let Some(mut annotations) = file.truth.clone() {
            let given = hints.labels.filter(|labels| matches!(labels, Vocabulary::Safer | Vocabulary::Wheelchair));
            match given.filter(|_| file.truth_is_guessed) {
                Some(given) => (annotations.classes, annotations.vocabulary) = (given.label_set(), Some(given)),
                None => guess = annotations.vocabulary.filter(|_| file.truth_is_guessed),
            }
            for labels in &mut annotations.recordings {
                names.qualify(&mut labels.name, &path);
                // These labels count the poses' own frames, so they share whatever rate the poses are given.
                labels.fps = hints.fps.or(labels.fps);
                *segments.entry(labels.name.clone()).or_default() += labels.marks.segments();
            }
            self.labels.push(Labels {
                path: path.clone(),
                format: file.format,
                annotations,
                truth: None,
                embedded: true,
            });
        }

        for mut plan in planned.plans {
            names.qualify(&mut plan.name, &path);
            plan.assumptions.extend(guess.map(|vocabulary| Assumption {
                setting: Setting::Labels,
                value: vocabulary.to_string(),
                reason: "nothing marks the label ids as those of the wheelchair subset".to_owned(),
            }));
            let ranks = match hints.person.unwrap_or(Person::Rank(0)) {
                Person::All => 0..plan.tracks.max(1),
                Person::Rank(rank) if rank < plan.tracks.max(1) => rank..rank + 1,
                Person::Rank(rank) => {
                    let cause = format!("`{}` has no person {}, only {}", plan.name, rank + 1, plan.tracks);
                    summary.errors.push(Error::new(cause).remedy("give another --person").in_file(&path));
                    continue;
                }
            };
            for rank in ranks {
                let mut recording = RecordingSummary::of_poses(&plan, &path);
                if rank > 0 && hints.person == Some(Person::All) {
                    recording.name = format!("{}#{}", plan.name, rank + 1);
                }
                recording.segments = segments.get(&recording.name).copied().unwrap_or(0);
                summary.recordings.push(recording.clone());
                self.recordings.push(recording);
                self.plans.push(Some((plan.clone(), rank)));
            }
        }
        file.format
    }
}

/// For each recording's name, the pose files that use it.
struct Names<'a>(HashMap<&'a str, Vec<&'a str>>);

impl<'a> Names<'a> {
    fn new(opened: &'a [Opened]) -> Self {
        let mut users: HashMap<_, Vec<&str>> = HashMap::new();
        for file in opened {
            let Content::Poses(poses) = &file.content else { continue };
            for clip in &poses.clips {
                let paths = users.entry(clip.name.as_str()).or_default();
                if paths.last() != Some(&file.path.as_str()) {
                    paths.push(&file.path);
                }
            }
        }
        Self(users)
    }

    /// Puts before a name that several files use the part of `path` that tells it from the others.
    fn qualify(&self, name: &mut String, path: &str) {
        let Some(paths) = self.0.get(name.as_str()).filter(|paths| paths.len() > 1) else { return };
        let parts: Vec<_> = path.split('/').collect();
        let (first, last) = (paths[0], paths[paths.len() - 1]);
        let shared = first.split('/').zip(last.split('/')).take_while(|(a, b)| a == b).count().min(parts.len() - 1);
        let is_own_file = |part: &&str| part.rsplit_once('.').is_some_and(|(stem, _)| stem == name);
        *name = match parts[shared..].split_last() {
            Some((file, [])) if is_own_file(file) => (*file).to_owned(),
            Some((file, folders)) if is_own_file(file) => format!("{}/{name}", folders.join("/")),
            _ => format!("{}/{name}", parts[shared..].join("/")),
        };
    }
}
