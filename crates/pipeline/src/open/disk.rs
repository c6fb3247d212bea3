//! From paths on disk to inputs.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

use fallscope_formats::{Error, Input};
use walkdir::WalkDir;

use super::recognise::is_hidden;

/// The files that the paths name or hold, each once, and why any cannot be reached.
pub fn gather(paths: &[PathBuf]) -> (Vec<Input>, Vec<Error>) {
    let mut found = Vec::new();
    for path in paths {
        if path.is_dir() {
            let before = found.len();
            found.extend(walk(path));
            if found.len() == before {
                found.push(Err(Error::new("the folder holds no files").in_file(&path.to_string_lossy())));
            }
        } else {
            found.push(Input::open(path));
        }
    }
    let (mut inputs, mut failures, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
    for input in found {
        match input {
            Ok(input) => inputs.extend(seen.insert(input.path.clone()).then_some(input)),
            Err(error) => failures.push(error),
        }
    }
    (inputs, failures)
}

fn walk(folder: &Path) -> impl Iterator<Item = Result<Input, Error>> {
    let entries = WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter();
    let shown = entries.filter_entry(|entry| entry.depth() == 0 || !is_hidden(&entry.file_name().to_string_lossy()));
    shown.filter_map(move |entry| match entry {
        Ok(entry) => entry.file_type().is_file().then(|| Input::open(entry.path()).map(Input::found)),
        Err(error) => Some(Err(Error::new(&error).in_file(&error.path().unwrap_or(folder).to_string_lossy()))),
    })
}
