//! What a truth set holds, class by class.

use std::collections::BTreeMap;

use fallscope_core::LabelSet;
use serde::{Deserialize, Serialize};

use crate::align::Recording;

/// How much of one class the truth has.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClassStatistics {
    /// The class.
    pub name: String,
    /// The recordings that have it.
    pub recordings: u64,
    /// Its maximal runs.
    pub instances: u64,
    /// Its frames.
    pub frames: u64,
    /// The mean duration of an instance, where every rate is known.
    pub mean_seconds: Option<f64>,
}

pub(crate) fn statistics(recordings: &[Recording], classes: &LabelSet) -> Vec<ClassStatistics> {
    let mut all = BTreeMap::new();
    for recording in recordings {
        let mut own = BTreeMap::new();
        for segment in recording.truth.segments() {
            let (instances, frames) = own.entry(segment.class).or_insert((0, 0));
            (*instances, *frames) = (*instances + 1, *frames + segment.span.len());
        }
        for (class, (instances, frames)) in own {
            let (sums, seconds) = all.entry(class).or_insert(([0; 3], Some(0.0)));
            *sums = [sums[0] + 1, sums[1] + instances, sums[2] + frames as u64];
            *seconds = seconds.zip(recording.fps).map(|(seconds, fps)| seconds + fps.seconds(frames));
        }
    }
    let rows = all.into_iter().map(|(class, ([recordings, instances, frames], seconds))| ClassStatistics {
        name: classes.name(class).into(),
        recordings,
        instances,
        frames,
        mean_seconds: seconds.map(|seconds| seconds / instances as f64),
    });
    rows.collect()
}
