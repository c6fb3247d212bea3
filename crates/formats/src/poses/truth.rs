//! The frame labels that records carry, and what their ids mean.

use std::collections::HashMap;

use fallscope_core::{
    Annotated, Annotations, ClassId, LabelSet, Marks, Timeline, limits,
    vocabulary::{NO_LABEL, Vocabulary},
};

use super::{PoseFile, record::Record};
use crate::{Error, Result};

/// Runs of equal ids, each with its length.
type Runs = Vec<(i64, usize)>;

/// One recording's `labels`.
pub(super) struct FrameLabels {
    ids: Runs,
    /// SAFER's `full_labels`.
    micro_ids: Option<Runs>,
    /// The name of each id from 0, where the record has them.
    names: Option<Vec<String>>,
    /// Whether the record names its video as SAFER's do.
    has_frame_dir: bool,
}

impl FrameLabels {
    pub fn of(record: &impl Record) -> Result<Option<Self>> {
        let has_frame_dir = record.text("frame_dir")?.is_some();
        let labels = if let Some(texts) = record.texts("labels")? {
            let runs = texts.chunk_by(String::eq);
            let (ids, names) = (0..).zip(runs).map(|(id, run)| ((id, run.len()), run[0].clone())).unzip();
            Self { ids, micro_ids: None, names: Some(names), has_frame_dir }
        } else if let Some(ids) = record.runs("labels")? {
            Self { ids, micro_ids: record.runs("full_labels")?, names: record.texts("label_names")?, has_frame_dir }
        } else {
            return Ok(None);
        };
        if labels.frames() > limits::FRAMES {
            return Err(Error::over_limit(format!("`labels` has {} frames", labels.frames()), limits::FRAMES));
        }
        Ok(Some(labels))
    }

    fn frames(&self) -> usize {
        self.ids.iter().map(|run| run.1).sum()
    }

    /// Whether the record has SAFER's schema, and its ids have no names and lie in the range of SAFER's.
    pub fn are_safer_ids(&self) -> bool {
        self.has_frame_dir && self.names.is_none() && self.ids.iter().all(|(id, _)| (0..=15).contains(id))
    }

    /// The number of runs of micro ids whose macro class, in `vocabulary`, is not the one at their first frame.
    fn disagreements(&self, vocabulary: Vocabulary) -> usize {
        let starts = |runs: &Runs| -> Vec<_> {
            runs.iter()
                .scan(0, |end, &(id, length)| Some((std::mem::replace(end, *end + length), id as usize)))
                .collect()
        };
        let ids = starts(&self.ids);
        let disagrees = |&(start, micro): &(usize, usize)| {
            let id = ids[..ids.partition_point(|run| run.0 <= start)].last().map_or(0, |run| run.1);
            let class = vocabulary.micro_classes().get(micro).map(|classes| classes.1);
            class != Some(vocabulary.class_of_id(id).unwrap_or(NO_LABEL))
        };
        self.micro_ids.as_ref().map_or(0, |micro| starts(micro).into_iter().filter(disagrees).count())
    }
}

/// Gives `file` the truth of its labelled clips, which are given by index.
///
/// SAFER's two subsets number their classes
/// differently: the micro labels show which this is, else the word `wheelchair` in the path.
pub(super) fn attach(file: &mut PoseFile, labelled: Vec<(usize, FrameLabels)>, path: &str) -> Result<()> {
    let mut truth = Annotations::default();
    if labelled.is_empty() {
        return Ok(());
    } else if labelled.iter().all(|(_, labels)| labels.are_safer_ids()) {
        let [normal, wheelchair] = [Vocabulary::Safer, Vocabulary::Wheelchair]
            .map(|vocabulary| labelled.iter().map(|(_, labels)| labels.disagreements(vocabulary)).sum::<usize>());
        let name = path.rsplit('/').next().unwrap_or(path).to_lowercase().replace(['-', '_'], "");
        let is_named_wheelchair = name.contains("wheelchair") && !name.contains("nonwheelchair");
        let is_wheelchair = if normal == wheelchair { is_named_wheelchair } else { wheelchair < normal };
        let vocabulary = if is_wheelchair { Vocabulary::Wheelchair } else { Vocabulary::Safer };
        file.truth_is_guessed = normal == wheelchair && !name.contains("wheelchair") && !name.contains("normal");
        (truth.classes, truth.vocabulary) = (vocabulary.label_set(), Some(vocabulary));
    }
    for (clip, labels) in labelled {
        let clip = &file.clips[clip];
        let timeline = timeline(&labels, truth.vocabulary, &mut truth.classes);
        let timeline = timeline.map_err(|error| error.at(format!("recording `{}`", clip.name)))?;
        let (subject, fps) = (clip.stated.subject.clone(), clip.stated.fps);
        truth.recordings.push(Annotated { subject, fps, ..Annotated::new(&clip.name, Marks::Dense(timeline)) });
    }
    file.truth = Some(truth);
    Ok(())
}

fn timeline(labels: &FrameLabels, vocabulary: Option<Vocabulary>, classes: &mut LabelSet) -> Result<Timeline> {
    let mut class = |id: i64| -> Result<Option<ClassId>> {
        let Ok(id) = usize::try_from(id) else { return Ok(None) };
        let name = match (vocabulary, &labels.names) {
            (Some(vocabulary), _) => return Ok(vocabulary.output_of_id(id).map(|output| ClassId(output as u16))),
            (None, Some(names)) => {
                names.get(id).cloned().ok_or_else(|| Error::new(format!("label {id} has no name")))?
            }
            (None, None) => id.to_string(),
        };
        Ok(if name.is_empty() || name == NO_LABEL { None } else { Some(classes.insert(&name)?) })
    };
    let mut known = HashMap::new();
    let run = |&(id, length): &(i64, usize)| {
        let label = known.get(&id).copied().map_or_else(|| class(id), Ok)?;
        known.insert(id, label);
        Ok((label, length))
    };
    labels.ids.iter().map(run).collect()
}
