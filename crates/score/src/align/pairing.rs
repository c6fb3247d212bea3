//! Which recordings are scored, and which predictions go with each.

use std::collections::{BTreeMap, BTreeSet};

use fallscope_core::{Gaps, Marks};

use super::{
    names::Names,
    side::{Entry, Side},
};
use crate::{
    Context, Problem, Remedy, ScoreError, Settings, Split,
    words::{counted, listed},
};

/// The split of every score in the SAFER-Activities paper.
pub(crate) const SAFER_TEST: &str = "sub_test";

/// One recording to score.
pub(super) struct Pair<'a> {
    pub name: &'a str,
    pub truth: Entry<'a>,
    /// One for each submission.
    pub predicted: Vec<Entry<'a>>,
    /// The splits that list it.
    pub splits: Vec<String>,
}

/// The split that is scored: the chosen one, or the benchmark's own under its protocol.
pub(super) fn split<'a>(context: &'a Context, settings: &Settings) -> Result<Option<&'a Split>, ScoreError> {
    let find = |name: &str| context.splits.iter().find(|split| split.name == name);
    let Some(name) = &settings.split else { return Ok(settings.protocol.windows.and(find(SAFER_TEST))) };
    let known = context.splits.iter().map(|split| split.name.clone()).collect();
    Ok(Some(find(name).ok_or(Problem::UnknownSplit { name: name.clone(), known })?))
}

/// Pairs the recordings, or says which have no partner.
pub(super) fn pair<'a>(
    truth: &Side<'a>,
    submissions: &[(&str, Side<'a>)],
    context: &Context,
    settings: &Settings,
    notes: &mut Vec<String>,
) -> Result<Vec<Pair<'a>>, ScoreError> {
    let mut all = recordings(truth, submissions);
    let names = Names::new(all.iter().map(|pair| pair.name));
    for split in &context.splits {
        let members: BTreeSet<_> = split.recordings.iter().filter_map(|name| Some(names.closest(name)?.0)).collect();
        members.into_iter().for_each(|member| all[member].splits.push(split.name.clone()));
    }
    let split = split(context, settings)?;
    let in_split = |pair: &Pair| split.is_none_or(|split| pair.splits.contains(&split.name));
    if let Some(split) = split {
        let found = all.iter().filter(|pair| in_split(pair)).count();
        if found == 0 {
            let recordings = all.iter().map(|pair| pair.name.into()).collect();
            return Err(Problem::EmptySplit { name: split.name.clone(), recordings }.into());
        }
        let absent: Vec<_> = split.recordings.iter().filter(|name| names.closest(name).is_none()).collect();
        if !absent.is_empty() {
            notes.push(format!("The split lists recordings that the truth lacks: {}.", listed(&absent)));
        }
    }
    let unlabelled: Vec<_> = all.iter().filter(|p| in_split(p) && is_unlabelled(&p.truth)).map(|p| p.name).collect();
    if !unlabelled.is_empty() {
        notes.push(format!("Without labels, and not scored: {}.", described(&unlabelled)));
    }
    let wanted: Vec<bool> = all.iter().map(|pair| in_split(pair) && !is_unlabelled(&pair.truth)).collect();

    for (submission, side) in submissions {
        let mut partners = names.assign(side.entries.iter().map(Entry::name));
        if let ([None], 1) = (&partners[..], all.len()) {
            partners[0] = Some(0);
        }
        let found: BTreeMap<_, _> = partners.iter().zip(&side.entries).filter_map(|(p, e)| Some(((*p)?, *e))).collect();
        let strays = partners.iter().zip(&side.entries).filter(|(partner, _)| partner.is_none() && split.is_none());
        let extra: Vec<String> = strays.map(|(_, entry)| entry.name().into()).collect();
        let lacking = |index: &usize| wanted[*index] && !found.contains_key(index) && has_rows(&all[*index], settings);
        let missing: Vec<String> = (0..all.len()).filter(lacking).map(|index| all[index].name.into()).collect();
        let shared = found.keys().any(|&index| wanted[index]);
        let settled = (missing.is_empty() && extra.is_empty()) || (settings.common && shared);
        if !settled {
            let is_predicted = |split: &&Split| {
                (0..all.len()).all(|index| match all[index].splits.contains(&split.name) {
                    true => found.contains_key(&index) || !has_rows(&all[index], settings),
                    false => !found.contains_key(&index),
                })
            };
            let splits = context.splits.iter().filter(is_predicted).map(|split| Remedy::Split(split.name.clone()));
            let (truth, predicted) = (wanted.iter().filter(|&&wanted| wanted).count(), side.entries.len());
            let problem = Problem::Recordings { submission: (*submission).into(), truth, predicted, missing, extra };
            return Err(problem.with(splits.chain(shared.then_some(Remedy::Common))));
        }
        for (what, names) in [("Not predicted", missing), ("Not in the truth", extra)] {
            if !names.is_empty() {
                notes.push(format!("{what}, and not scored: {}.", described(&names)));
            }
        }
        found.into_iter().for_each(|(index, entry)| all[index].predicted.push(entry));
    }
    let scored =
        all.into_iter().zip(wanted).filter(|(pair, wanted)| *wanted && pair.predicted.len() == submissions.len());
    Ok(scored.map(|(pair, _)| pair).collect())
}

fn described<S: AsRef<str>>(names: &[S]) -> String {
    match names.len() {
        ..4 => listed(names),
        count => format!("{}, the first `{}`", counted(count, "recording"), names[0].as_ref()),
    }
}

/// The truth's recordings. Labels that several cameras share stand once for each predicted camera.
fn recordings<'a>(truth: &Side<'a>, submissions: &[(&str, Side<'a>)]) -> Vec<Pair<'a>> {
    let shared = truth.entries.iter().filter(|entry| entry.labels.labels_prefix);
    let prefixes: BTreeMap<_, _> = shared.map(|entry| (entry.name(), entry)).collect();
    let mut all: BTreeMap<&str, Entry> = truth.entries.iter().map(|entry| (entry.name(), *entry)).collect();
    let predicted = submissions.iter().flat_map(|(_, side)| &side.entries).map(Entry::name);
    let mut cameras = Vec::new();
    for name in predicted.filter(|_| !prefixes.is_empty()) {
        // `p1` is no prefix of `p10_d01`, so a prefix ends where a word does.
        let ends = name.rmatch_indices(|c: char| !c.is_alphanumeric()).map(|(end, _)| end);
        if let Some(&entry) = [name.len()].into_iter().chain(ends).find_map(|end| prefixes.get(&name[..end])) {
            all.remove(entry.name());
            cameras.push((name, *entry));
        }
    }
    all.extend(cameras);
    all.into_iter().map(|(name, truth)| Pair { name, truth, predicted: Vec::new(), splits: Vec::new() }).collect()
}

/// Whether the format says that nobody labelled the recording.
fn is_unlabelled(truth: &Entry) -> bool {
    truth.has_spans() && truth.labels.marks.segments() == 0 && truth.file.gaps == Some(Gaps::Unlabelled)
}

/// Whether there is anything to predict: a recording shorter than a window has no rows.
fn has_rows(pair: &Pair, settings: &Settings) -> bool {
    match (&pair.truth.labels.marks, settings.protocol.windows) {
        (Marks::Dense(frames), Some(windows)) => frames.frames() >= settings.window.unwrap_or(windows.span),
        (Marks::Windows { rows, .. }, _) => rows.frames() > 0,
        _ => true,
    }
}
