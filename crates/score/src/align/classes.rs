//! Brings the class names of the truth and of each submission into one set.

use std::collections::HashMap;

use fallscope_core::{
    ClassId, Gaps, LabelSet, Vocabulary,
    vocabulary::{FALL, NO_LABEL, OTHER, is_fall, is_no_label, is_other},
};

use super::side::Side;
use crate::{ClassMap, ClassPair, Problem, Remedy, Role, ScoreError, Settings, words::listed};

/// What each name of one side becomes.
#[derive(Default)]
pub(super) struct Renaming {
    /// The maps that were used.
    pub map: Option<String>,
    /// By the id in [`Side::names`]; `None` is unlabelled.
    pub ids: Vec<Option<ClassId>>,
    /// The class of unmarked frames, where they have one.
    pub gaps: Option<ClassId>,
}

impl Renaming {
    /// Each name with its class, for the report.
    pub fn pairs(&self, side: &Side, classes: &LabelSet) -> Vec<ClassPair> {
        let pair = |((_, from), id): ((ClassId, &str), &Option<ClassId>)| ClassPair {
            from: from.into(),
            to: id.map_or(NO_LABEL, |id| classes.name(id)).into(),
        };
        side.names.iter().zip(&self.ids).map(pair).collect()
    }
}

/// The classes that are scored.
pub(super) struct Classes {
    /// The truth's classes, then those that are only predicted.
    pub names: LabelSet,
    pub truth: Renaming,
    /// The truth's only class, if it marks just one.
    pub only: Option<ClassId>,
    /// The class of everything else, where the truth tells just one class from it.
    rest: Option<ClassId>,
    /// Which of the first names label any true frame.
    used: Vec<bool>,
    /// The vocabularies that the truth's classes could be from.
    pub vocabularies: Vec<Vocabulary>,
}

/// The vocabularies that hold all the names. `other` says nothing, as it gets added to any of them.
fn vocabularies(names: &[&str], fixed: Option<Vocabulary>) -> Vec<Vocabulary> {
    let holds = |v: &Vocabulary| names.iter().all(|name| is_other(name) || v.macro_class(name).is_some());
    fixed.filter(holds).map_or_else(|| Vocabulary::ALL.into_iter().filter(holds).collect(), |fixed| vec![fixed])
}

fn has_micro_names(names: &[&str], vocabulary: Vocabulary) -> bool {
    let is_micro = |name: &&str| vocabulary.macro_class(name).is_some_and(|c| LabelSet::key(c) != LabelSet::key(name));
    names.iter().any(is_micro)
}

/// The new name of each of `names`: by the user's map, else by the built-in one, else as it is.
fn renamed(names: &LabelSet, built_in: Option<ClassMap>, custom: Option<&ClassMap>) -> (Option<String>, Vec<String>) {
    let mut map = built_in.filter(|_| !custom.is_some_and(ClassMap::is_by_name)).unwrap_or_default();
    map.extend(custom.cloned().unwrap_or(ClassMap { name: map.name.clone(), pairs: Vec::new() }));
    let pairs: HashMap<_, _> = map.pairs.iter().map(|(old, new)| (LabelSet::key(old), new)).collect();
    let new = names.names().iter().map(|name| pairs.get(&LabelSet::key(name)).copied().unwrap_or(name).clone());
    let new = new.collect();
    (Some(map.name).filter(|name| !name.is_empty()), new)
}

/// Notes the names that the user's map renames and the side lacks, which are likely misspelt.
pub(super) fn note_strays(side: &Side, role: Role, settings: &Settings, notes: &mut Vec<String>) {
    let Some(map) = &settings.side(role).map else { return };
    let built_in: Vec<_> = map.name.split(" + ").filter_map(ClassMap::named).flat_map(|map| map.pairs).collect();
    let written = map.pairs.iter().filter(|pair| !built_in.contains(pair)).map(|(old, _)| old);
    let strays: Vec<_> = written.filter(|old| side.names.find(old).is_none()).collect();
    if !strays.is_empty() {
        notes.push(format!("In the map, but not in the {role}: {}.", listed(&strays)));
    }
}

impl Classes {
    /// The truth's classes. SAFER's micro classes become macro classes unless a submission predicts them.
    pub fn of_truth(truth: &Side, submissions: &[(&str, Side)], settings: &Settings) -> Result<Self, ScoreError> {
        let declared = truth.classes();
        let coarse = |v: &Vocabulary| submissions.iter().all(|(_, side)| !has_micro_names(&side.classes(), *v));
        let micro = vocabularies(&declared, truth.vocabulary).first().copied();
        let micro = micro.filter(|&v| has_micro_names(&declared, v) && coarse(&v));
        let (map, new) = renamed(&truth.names, micro.map(|v| ClassMap::between(v, v)), settings.truth.map.as_ref());

        let mut names = LabelSet::default();
        let mut ids = Vec::new();
        for name in &new {
            let name = if settings.protocol.falls_only && !is_fall(name) { OTHER } else { name };
            ids.push(if is_no_label(name) { None } else { Some(names.insert(name)?) });
        }
        let mut used = vec![false; names.len()];
        ids.iter().zip(&truth.used).filter_map(|(id, &is)| id.filter(|_| is)).for_each(|id| used[id.index()] = true);
        let scored: Vec<_> = names.names().iter().map(String::as_str).collect();
        let vocabularies = vocabularies(&scored, micro.or(truth.vocabulary));

        let mut other = names.iter().find(|(_, name)| is_other(name)).map(|(id, _)| id);
        let filled = truth.entries.iter().any(|entry| super::gaps(entry, settings) == Some(Gaps::Other));
        if filled {
            let id = other.map_or_else(|| names.insert(OTHER), Ok)?;
            used.resize(names.len(), false);
            (other, used[id.index()]) = (Some(id), true);
        }
        if !used.contains(&true) {
            return Err(Problem::NothingLabelled { hint: String::new() }.into());
        }
        let marked: Vec<_> = names.iter().filter(|&(id, _)| used[id.index()] && Some(id) != other).collect();
        let other = other.filter(|id| used[id.index()]);
        let rest = other.filter(|_| matches!(marked[..], [(_, name)] if filled || is_fall(name)) || marked.is_empty());
        let only = if let ([(id, _)], None) = (&marked[..], other) { Some(*id) } else { None };
        Ok(Self { names, truth: Renaming { map, ids, gaps: other }, only, rest, used, vocabularies })
    }

    fn is_true(&self, id: ClassId) -> bool {
        self.used.get(id.index()).is_some_and(|&used| used)
    }

    fn true_names(&self) -> Vec<&str> {
        self.names.iter().filter(|&(id, _)| self.is_true(id)).map(|(_, name)| name).collect()
    }

    /// Adds a submission's classes.
    pub fn of_submission(
        &mut self,
        submission: &str,
        side: &Side,
        own_truth: &Side,
        settings: &Settings,
        notes: &mut Vec<String>,
    ) -> Result<Renaming, ScoreError> {
        let declared = side.classes();
        let known = vocabularies(&declared, side.vocabulary);
        let custom = settings.predicted.map.as_ref();
        let misnamed = self.vocabularies == [Vocabulary::Wheelchair]
            && vocabularies(&own_truth.classes(), None) == [Vocabulary::Safer];
        let built_in = match self.rest {
            _ if misnamed => Some(ClassMap::wheelchair_by_id()),
            Some(_) => None,
            None => self.built_in(submission, &declared, &known, custom)?,
        };
        let mut renaming = self.rename(side, built_in, custom)?;

        let used = || renaming.ids.iter().zip(&side.used).filter_map(|(id, &used)| id.filter(|_| used));
        let meets = match self.rest {
            // Names that nobody knows, none of them the marked class, would all pass as `other` unnoticed.
            Some(rest) => renaming.ids.iter().flatten().any(|&id| id != rest) || !known.is_empty() || custom.is_some(),
            None => {
                used().any(|id| self.is_true(id))
                    || used().next().is_none()
                    || (!known.is_empty() && !self.vocabularies.is_empty())
            }
        };
        if !meets {
            return Err(self.strangers(submission, &declared));
        }

        if let Some(rest) = self.rest {
            let name = self.names.name(rest);
            let merged = side.names.iter().any(|(id, old)| renaming.ids[id.index()] == Some(rest) && !is_other(old));
            if merged {
                notes.push(format!("The truth tells one class from the rest, so all others count as `{name}`."));
            }
            let marks_one_class = side.entries.iter().all(|e| e.has_spans()) && used().all(|id| id != rest);
            renaming.gaps = marks_one_class.then_some(rest);
        } else {
            let mut unmatched: Vec<_> = used().filter(|&id| !self.is_true(id)).map(|id| self.names.name(id)).collect();
            unmatched.sort_unstable();
            unmatched.dedup();
            if !unmatched.is_empty() {
                let lacking = self.names.iter().any(|(id, _)| self.is_true(id) && !renaming.ids.contains(&Some(id)));
                let remedy =
                    if lacking && self.vocabularies.is_empty() { " `--map OLD=NEW` pairs classes." } else { "" };
                notes
                    .push(format!("Predicted, but not in the truth, so always wrong: {}.{remedy}", listed(&unmatched)));
            }
        }
        let says_other = side.entries.iter().any(|entry| entry.file.gaps == Some(Gaps::Other));
        if says_other || (settings.gaps == Some(Gaps::Other) && side.entries.iter().all(|e| e.has_spans())) {
            renaming.gaps = Some(self.truth.gaps.map_or_else(|| self.names.insert(OTHER), Ok)?);
        }
        Ok(renaming)
    }

    /// Renames a side that is compared with the truth, adding the classes that the truth lacks.
    pub fn rename(
        &mut self,
        side: &Side,
        built_in: Option<ClassMap>,
        custom: Option<&ClassMap>,
    ) -> Result<Renaming, ScoreError> {
        let (map, new) = renamed(&side.names, built_in, custom);
        let fall = self.names.iter().find(|(_, name)| is_fall(name)).map(|(id, _)| id);
        let tells_falls = self.true_names().iter().all(|name| is_fall(name) || is_other(name));
        let mut ids = Vec::new();
        for name in &new {
            ids.push(match self.rest {
                _ if is_no_label(name) => None,
                Some(_) if tells_falls && is_fall(name) => Some(fall.map_or_else(|| self.names.insert(FALL), Ok)?),
                Some(rest) => Some(self.names.find(name).filter(|&id| self.is_true(id)).unwrap_or(rest)),
                None => Some(self.names.insert(name)?),
            });
        }
        Ok(Renaming { map, ids, gaps: None })
    }

    /// The built-in map from the predictions' vocabulary to the truth's, where every reading of the names agrees.
    fn built_in(
        &self,
        submission: &str,
        declared: &[&str],
        known: &[Vocabulary],
        custom: Option<&ClassMap>,
    ) -> Result<Option<ClassMap>, ScoreError> {
        let truth = self.true_names();
        let mut readings = Vec::new();
        if let Some(&shared) = known.iter().find(|vocabulary| self.vocabularies.contains(vocabulary)) {
            let to_macro = has_micro_names(declared, shared) && !has_micro_names(&truth, shared);
            readings.push(if to_macro { ClassMap::between(shared, shared) } else { ClassMap::none() });
            // `other` is one of OmniFall's classes, so a side that has it may mean OmniFall's `lie_down`.
            let omnifall = Vocabulary::OmniFall;
            let may_be = |names: &[&str], known: &[Vocabulary]| known.contains(&omnifall) && names.contains(&OTHER);
            if may_be(&truth, &self.vocabularies) && !known.contains(&omnifall) && truth.contains(&"lie_down") {
                readings.push(ClassMap::between(shared, omnifall));
            }
        } else {
            let pairs = known.iter().flat_map(|&from| self.vocabularies.iter().map(move |&to| (from, to)));
            readings.extend(pairs.map(|(from, to)| ClassMap::between(from, to)));
        }
        let names = LabelSet::from_names(declared)?;
        let outcome = |map: &ClassMap| -> Vec<_> {
            let (_, new) = renamed(&names, Some(map.clone()), custom);
            new.iter().map(|name| self.names.find(name).filter(|&id| self.is_true(id))).collect()
        };
        if readings.iter().any(|map| outcome(map) != outcome(&readings[0])) {
            let remedies = readings.into_iter().map(|map| Remedy::Map(Role::Predictions, map.name));
            return Err(Problem::Vocabularies { submission: submission.into() }.with(remedies));
        }
        Ok(readings.into_iter().next().filter(|map| !map.is_by_name()))
    }

    /// The error for predictions that share no class with the truth. Numbers may be a vocabulary's ids.
    fn strangers(&self, submission: &str, predicted: &[&str]) -> ScoreError {
        let truth = self.true_names();
        let numbered = |names: &[&str]| names.iter().all(|name| name.parse::<usize>().is_ok());
        let (role, vocabularies) = match (numbered(predicted), numbered(&truth)) {
            (true, false) if self.rest.is_none() => (Role::Predictions, self.vocabularies.clone()),
            (false, true) => (Role::Truth, vocabularies(predicted, None)),
            _ => (Role::Predictions, Vec::new()),
        };
        let maps = vocabularies.into_iter().flat_map(|v| [format!("{v}-outputs"), format!("{v}-ids")]);
        let remedies = maps.filter(|name| ClassMap::named(name).is_some()).map(|name| Remedy::Map(role, name));
        let owned = |names: &[&str]| names.iter().map(|&name| name.into()).collect();
        Problem::Classes { submission: submission.into(), truth: owned(&truth), predicted: owned(predicted) }
            .with(remedies)
    }
}
