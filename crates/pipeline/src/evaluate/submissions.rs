//! Sorts prediction files into submissions.

use std::collections::{BTreeMap, BTreeSet};

use fallscope_score::{Source, Submission, words::counted};

use super::{Read, file_name, roles::folder};

/// Files that share no recording.
#[derive(Default)]
struct Shards<'a> {
    files: Vec<&'a Read<'a>>,
    recordings: BTreeSet<&'a str>,
}

/// Adds `shards` to the first group that has none of its recordings, or else as a new group.
fn join<'a>(groups: &mut Vec<Shards<'a>>, shards: Shards<'a>, apart: bool) {
    match groups.iter_mut().find(|group| !apart && group.recordings.is_disjoint(&shards.recordings)) {
        Some(group) => {
            group.files.extend(shards.files);
            group.recordings.extend(shards.recordings);
        }
        None => groups.push(shards),
    }
}

/// Files with different recordings are shards of one submission, those of one folder before any others.
pub(super) fn of_files<'a>(files: &'a [Read<'a>], truth: &[Source]) -> Vec<Submission<'a>> {
    let names = |source: Source<'a>| -> BTreeSet<&'a str> {
        source.labels.recordings.iter().map(|entry| &*entry.name).collect()
    };
    // Against the truth of one recording, files of one recording each are rivals, whatever they are called.
    let true_names: BTreeSet<_> =
        truth.iter().flat_map(|source| &source.labels.recordings).map(|entry| &entry.name).collect();
    let shared = truth.iter().flat_map(|source| &source.labels.recordings).any(|entry| entry.labels_prefix);
    let is_shard =
        |file: &Read| files.len() > 1 && file.labels.recordings.iter().any(|entry| true_names.contains(&entry.name));
    let apart = true_names.len() == 1 && !shared && !files.iter().any(is_shard);

    let mut folders: BTreeMap<&str, (usize, Vec<Shards>)> = BTreeMap::new();
    for (position, file) in files.iter().enumerate() {
        let (_, groups) = folders.entry(folder(file.path)).or_insert((position, Vec::new()));
        join(groups, Shards { files: vec![file], recordings: names(file.source()) }, apart);
    }
    let mut folders: Vec<_> = folders.into_values().collect();
    folders.sort_by_key(|&(position, _)| position);
    let mut groups = Vec::new();
    folders.into_iter().flat_map(|(_, groups)| groups).for_each(|shards| join(&mut groups, shards, apart));

    let titles = titles(&groups);
    let submission = |(group, name): (Shards<'a>, String)| Submission {
        name,
        description: None,
        sources: group.files.iter().map(|file| file.source()).collect(),
        own_truth: group.files.iter().filter_map(|file| file.own_truth()).collect(),
    };
    groups.into_iter().zip(titles).map(submission).collect()
}

/// A name for each submission. Folders are named only to tell submissions apart, as a page is seldom told them.
fn titles(groups: &[Shards]) -> Vec<String> {
    let title = |group: &Shards, depth: usize| {
        let first = group.files[0].path;
        let (path, depth) = if group.files.len() == 1 { (first, depth + 1) } else { (folder(first), depth) };
        let mut parts: Vec<_> = path.rsplit(['/', '\\']).filter(|part| !part.is_empty()).take(depth).collect();
        parts.reverse();
        if parts.is_empty() { counted(group.files.len(), "file") } else { parts.join("/") }
    };
    let least = usize::from(groups.len() > 1 && groups.iter().any(|group| group.files.len() > 1));
    let distinct = (least..8).map(|depth| groups.iter().map(|group| title(group, depth)).collect::<Vec<_>>());
    let mut distinct = distinct.filter(|titles| titles.iter().collect::<BTreeSet<_>>().len() == titles.len());
    let numbered = || {
        groups.iter().zip(1..).map(|(group, number)| format!("{} ({number})", file_name(&title(group, 0)))).collect()
    };
    distinct.next().unwrap_or_else(numbered)
}
