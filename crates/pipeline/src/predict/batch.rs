//! Which of a library's recordings a model runs on, and how long that will take.

use std::{collections::HashMap, str::FromStr};

use fallscope_core::ParseError;
use fallscope_formats::Input;
use fallscope_score::{Settings, split_members};

use super::Error;
use crate::{
    evaluate::{EvaluateError, Roles, context},
    open::Library,
};

/// One of several parts of a batch, written `I/N` with `I` from 1 to `N`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    index: usize,
    count: usize,
}

impl FromStr for Shard {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let numbers = text.split_once('/').and_then(|(part, count)| part.parse().ok().zip(count.parse().ok()));
        let shard = numbers.filter(|&(part, count)| (1..=count).contains(&part));
        let shard = shard.map(|(part, count): (usize, usize)| Self { index: part - 1, count });
        shard.ok_or_else(|| ParseError::new(text, "a part such as 2/8, counted from 1"))
    }
}

/// The recordings to predict, in the library's order.
#[derive(Clone, Debug)]
pub struct Batch {
    /// Positions in [`Library::recordings`].
    pub recordings: Vec<usize>,
    /// Feature files by their name without `.npy`, and activity maps by their recording.
    features: HashMap<String, Input>,
}

impl Batch {
    /// The recordings that `settings` would score: those of its split, which under the benchmark's protocols is `sub_test`
    /// unless it names another.
    pub fn new(library: &Library, roles: &Roles, settings: &Settings) -> Result<Self, Error> {
        let names: Vec<&str> = library.recordings().iter().map(|recording| recording.name.as_str()).collect();
        if names.is_empty() {
            return Err(Error::Request(
                "there are no poses here; `fallscope inspect` shows what each file holds".into(),
            ));
        }
        let recordings = split_members(&names, &context(library, roles), settings).map_err(EvaluateError::from)?;
        let features = library.maps().iter().map(|map| (map.recording.clone(), map.input.clone())).collect();
        Ok(Self { recordings, features }.with_features(library.features()))
    }

    /// Adds feature files, which are named `<recording>.npy`.
    pub fn with_features(mut self, files: &[Input]) -> Self {
        let named = files.iter().filter_map(|file| Some((file.name().strip_suffix(".npy")?.to_owned(), file.clone())));
        self.features.extend(named);
        self
    }

    /// Keeps one part. The longest recording goes to the part that has least so far, so that parts take equally long.
    pub fn shard(mut self, library: &Library, shard: Shard) -> Self {
        let summaries = library.recordings();
        self.recordings.sort_by_key(|&index| (std::cmp::Reverse(summaries[index].frames), &summaries[index].name));
        let mut loads = vec![0_u64; shard.count.min(self.recordings.len())];
        self.recordings.retain(|&index| {
            let lightest = (0..loads.len()).min_by_key(|&part| loads[part]).expect("a part for a recording");
            loads[lightest] += summaries[index].frames.max(1) as u64;
            lightest == shard.index
        });
        self.recordings.sort_unstable();
        self
    }

    /// A recording's feature file. It may have the video's extension where the recording's name does not, or lack it.
    pub fn features(&self, recording: &str) -> Option<&Input> {
        let spellings =
            [recording.to_owned(), format!("{recording}.mp4"), recording.trim_end_matches(".mp4").to_owned()];
        spellings.iter().find_map(|name| self.features.get(name))
    }

    /// The frames of all its recordings.
    pub fn frames(&self, library: &Library) -> u64 {
        self.recordings.iter().map(|&index| library.recordings()[index].frames as u64).sum()
    }
}

/// How much longer work will take of which `share` took `elapsed` seconds, in words; `None` while that is a few seconds
/// or cannot be told.
pub fn time_left(elapsed: f64, share: f64) -> Option<String> {
    let seconds = elapsed * (1.0 - share) / share;
    let (count, unit) = match seconds {
        5.0..90.0 => (seconds, "seconds"),
        90.0..5400.0 => (seconds / 60.0, "minutes"),
        5400.0..172_800.0 => (seconds / 3600.0, "hours"),
        172_800.0..f64::INFINITY => (seconds / 86_400.0, "days"),
        _ => return None,
    };
    Some(format!("about {} {unit} left", count.round()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parts_count_from_one() {
        assert_eq!("2/8".parse(), Ok(Shard { index: 1, count: 8 }));
        for bad in ["0/8", "9/8", "1/0", "2", "a/b"] {
            assert!(bad.parse::<Shard>().is_err(), "{bad}");
        }
    }

    #[test]
    fn the_time_left_is_in_a_fitting_unit() {
        assert_eq!(time_left(10.0, 0.25).as_deref(), Some("about 30 seconds left"));
        assert_eq!(time_left(1.0, 1e-4).as_deref(), Some("about 3 hours left"));
        assert_eq!((time_left(1.0, 0.9), time_left(1.0, 0.0), time_left(0.0, 0.0)), (None, None, None));
    }
}
