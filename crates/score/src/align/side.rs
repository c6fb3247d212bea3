//! The files of one side, taken together: one tier, one entry for each recording, one set of class names.

use std::collections::{BTreeMap, BTreeSet};

use fallscope_core::{Annotated, Annotations, ClassId, LabelSet, Marks, Vocabulary, vocabulary::is_no_label};

use crate::{Problem, Remedy, Role, ScoreError, Settings, Source};

/// The labels of one recording.
#[derive(Clone, Copy)]
pub(super) struct Entry<'a> {
    pub path: &'a str,
    pub file: &'a Annotations,
    pub labels: &'a Annotated,
    /// The position of its file in [`Side::ids`].
    index: usize,
}

impl<'a> Entry<'a> {
    pub fn name(&self) -> &'a str {
        &self.labels.name
    }

    pub fn has_spans(&self) -> bool {
        matches!(self.labels.marks, Marks::Frames(_) | Marks::Seconds(_))
    }
}

pub(super) struct Side<'a> {
    /// By name, so that the order in which files are given changes nothing.
    pub entries: Vec<Entry<'a>>,
    /// Every name that a file declares.
    pub names: LabelSet,
    /// Whether a name labels anything.
    pub used: Vec<bool>,
    /// The vocabulary that a format fixes.
    pub vocabulary: Option<Vocabulary>,
    /// For each file, its classes in `names`.
    ids: Vec<Vec<ClassId>>,
}

impl<'a> Side<'a> {
    pub fn new(sources: &[Source<'a>], role: Role, settings: &Settings) -> Result<Self, ScoreError> {
        let mut sources = sources.to_vec();
        sources.sort_by_key(|source| source.labels.recordings.first().map(|first| &first.name));
        let vocabulary = sources.iter().find_map(|source| source.labels.vocabulary);
        let (mut names, mut ids, mut entries) = (LabelSet::default(), Vec::new(), Vec::new());
        for (index, &Source { path, labels: file }) in sources.iter().enumerate() {
            ids.push(file.classes.names().iter().map(|name| names.insert(name)).collect::<Result<_, _>>()?);
            entries.extend(file.recordings.iter().map(|labels| Entry { path, file, labels, index }));
        }
        let entries = distinct(one_tier(entries, role, settings)?)?;
        let mut side = Self { used: vec![false; names.len()], entries, names, vocabulary, ids };
        for entry in &side.entries {
            let mut mark = |class: ClassId| side.used[side.ids[entry.index][class.index()].index()] = true;
            match &entry.labels.marks {
                Marks::Dense(rows) | Marks::Windows { rows, .. } => rows.segments().iter().for_each(|s| mark(s.class)),
                Marks::Frames(marks) => marks.iter().for_each(|m| mark(m.class)),
                Marks::Seconds(marks) => marks.iter().for_each(|m| mark(m.class)),
            }
        }
        Ok(side)
    }

    /// The classes of an entry's file, in `names`.
    pub fn ids(&self, entry: &Entry) -> &[ClassId] {
        &self.ids[entry.index]
    }

    /// The declared names that are classes.
    pub fn classes(&self) -> Vec<&str> {
        self.names.iter().map(|(_, name)| name).filter(|name| !is_no_label(name)).collect()
    }
}

fn one_tier<'a>(mut entries: Vec<Entry<'a>>, role: Role, settings: &Settings) -> Result<Vec<Entry<'a>>, ScoreError> {
    let tiers: BTreeSet<&str> = entries.iter().filter_map(|entry| entry.labels.tier.as_deref()).collect();
    let chosen = settings.side(role).tier.as_deref();
    let unsettled = match chosen {
        Some(tier) => entries.iter().find(|entry| entry.labels.tier.is_some() && !tiers.contains(tier)),
        None => {
            let mut seen = BTreeMap::new();
            let mut marked = entries.iter().filter(|entry| entry.labels.marks.segments() > 0);
            marked.find(|entry| *seen.entry(entry.name()).or_insert(&entry.labels.tier) != &entry.labels.tier)
        }
    };
    if let Some(entry) = unsettled {
        let problem =
            Problem::Tiers { path: entry.path.into(), tiers: tiers.iter().map(|&tier| tier.into()).collect() };
        return Err(problem.with(tiers.iter().take(16).map(|&tier| Remedy::Tier(role, tier.into()))));
    }
    let marked: BTreeSet<&str> = entries.iter().filter(|e| e.labels.marks.segments() > 0).map(Entry::name).collect();
    entries.retain(|entry| match (entry.labels.tier.as_deref(), chosen) {
        (Some(tier), Some(chosen)) => tier == chosen,
        // An empty tier is no rival to the one that has labels.
        (Some(_), None) => entry.labels.marks.segments() > 0 || !marked.contains(entry.name()),
        (None, _) => true,
    });
    Ok(entries)
}

/// Sorts the entries and collapses those that repeat one another.
fn distinct(mut entries: Vec<Entry>) -> Result<Vec<Entry>, ScoreError> {
    entries.sort_by_key(Entry::name);
    for pair in entries.windows(2).filter(|pair| pair[0].name() == pair[1].name()) {
        let [first, second] = [pair[0], pair[1]];
        if first.labels.marks != second.labels.marks || first.file.classes != second.file.classes {
            let recording = first.name().into();
            return Err(Problem::Repeated { recording, first: first.path.into(), second: second.path.into() }.into());
        }
    }
    entries.dedup_by_key(|entry| entry.name());
    Ok(entries)
}
