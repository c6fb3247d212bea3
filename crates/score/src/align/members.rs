//! Which recordings the chosen split holds, for those who predict only what will be scored.

use super::{names::Names, pairing};
use crate::{Context, Problem, ScoreError, Settings};

/// The positions, rising, of those `names` that the settings' split lists; all of them where there is no split.
pub fn split_members(names: &[&str], context: &Context, settings: &Settings) -> Result<Vec<usize>, ScoreError> {
    let Some(split) = pairing::split(context, settings)? else { return Ok((0..names.len()).collect()) };
    let known = Names::new(names.iter().copied());
    let mut members: Vec<usize> = split.recordings.iter().filter_map(|name| Some(known.closest(name)?.0)).collect();
    members.sort_unstable();
    members.dedup();
    if members.is_empty() {
        let recordings = names.iter().map(|&name| name.into()).collect();
        return Err(Problem::EmptySplit { name: split.name.clone(), recordings }.into());
    }
    Ok(members)
}
