//! The SAFER benchmark's sampling (its algorithm 1): neighbouring starts form a group, and a group gives one window.

use anyhow::{Context, Result, ensure};
use fallscope_core::{ClassId, ImageSize, Layout, Track};
use fallscope_formats::Input;
use fallscope_graph::Graph;
use fallscope_models::{
    Architecture, Card, Footage, PoseInput, Rules, VisualFeatures, Windows,
    networks::{fusion::Fusion, skeleton::Dims},
};

use super::{Batch, Sampler, labelled_frames, mirror};
use crate::{data::Example, random::Random, recipe};

/// A recording at the model's rate.
struct Source {
    footage: Footage,
    labels: Vec<Option<ClassId>>,
    visual: Option<VisualFeatures>,
}

/// The usable starts of one group, with their labels.
struct Group {
    source: usize,
    starts: Vec<(usize, ClassId)>,
}

/// Draws windows of the recordings as they are.
pub struct WindowSampler<'a> {
    settings: recipe::Windows,
    card: &'a Card,
    graph: Graph,
    sources: Vec<Source>,
    groups: Vec<Group>,
}

/// The most frequent label; of several, the one that comes first. Having no label counts as one.
fn most_frequent(labels: impl Iterator<Item = Option<ClassId>>) -> Option<ClassId> {
    let mut counts: Vec<(Option<ClassId>, usize)> = Vec::new();
    for label in labels {
        match counts.iter_mut().find(|(known, _)| *known == label) {
            Some((_, count)) => *count += 1,
            None => counts.push((label, 1)),
        }
    }
    counts.into_iter().rev().max_by_key(|&(_, count)| count)?.0
}

impl Source {
    fn new(card: &Card, example: &Example) -> Result<Self> {
        let recording = &example.recording;
        let footage = if card.architecture.pose_input() == Some(PoseInput::Skeleton(Dims::Three)) {
            Footage::in_depth(recording, 0, card.fps, Rules::Ours)?.context("it has no 3D poses")?
        } else {
            Footage::in_pixels(recording, 0, card.fps, Rules::Ours)?
        };
        let frames = 0..(recording.frames as f64 / footage.pace()).round() as isize;
        let labels = frames.map(|frame| example.labels.at(footage.source(frame).round() as usize)).collect();
        let wanted = match &card.architecture {
            // MMCL reads features in training only.
            Architecture::Fusion(Fusion { visual, .. }) => Some(*visual),
            other => other.visual_input(),
        };
        let read = |wanted| -> Result<_> {
            let file: &Input =
                example.features.as_ref().context("it has no feature file; --features names their folder")?;
            Ok(VisualFeatures::read(file, wanted)?)
        };
        Ok(Self { footage, labels, visual: wanted.map(read).transpose()? })
    }

    /// For each frame, the joints that were missing before it.
    fn missing_so_far(&self) -> Vec<usize> {
        let mut total = 0;
        let mut count = |frame: isize| {
            let pose = self.footage.clip(frame..frame + 1);
            total += pose.coords.iter().step_by(pose.dims).filter(|value| value.is_nan()).count();
            total
        };
        [0].into_iter().chain((0..self.labels.len() as isize).map(&mut count)).collect()
    }

    /// The usable starts of each group.
    fn groups(&self, card: &Card, settings: recipe::Windows) -> Vec<Vec<(usize, ClassId)>> {
        let (span, stride, missing) = (card.span(), card.stride, self.missing_so_far());
        // PYSKL looks only at the frames that the network sees; the other trainers look at the whole span.
        let (step, votes) = if settings.chunk.is_some() { (stride, 5) } else { (1, 5 * stride) };
        let (entries, votes) = (span / step, votes.min(span / step));
        let usable = |start: usize| {
            let frames = (start..start + span).step_by(step);
            let lacking: usize = frames.clone().map(|frame| missing[frame + 1] - missing[frame]).sum();
            let label =
                most_frequent(frames.skip(entries / 2 - votes / 2).take(votes).map(|frame| self.labels[frame]))?;
            (lacking <= settings.missing * self.footage.track().joints).then_some((start, label))
        };
        let in_chunk = |&first: &usize| {
            settings.chunk.is_none_or(|length| {
                first + length < self.labels.len()
                    && most_frequent(self.labels[first..][..length].iter().copied()).is_some()
            })
        };
        let starts = (self.labels.len() + 1).saturating_sub(span);
        let group = |first: usize| (first..starts.min(first + settings.group.get())).filter_map(usable).collect();
        (0..starts).step_by(settings.group.get()).filter(in_chunk).map(group).collect()
    }
}

impl<'a> WindowSampler<'a> {
    /// Finds the usable windows, and fails if there are none.
    pub fn new(settings: recipe::Windows, card: &'a Card, examples: &[Example]) -> Result<Self> {
        ensure!(!matches!(card.architecture, Architecture::Tcn(_)), "the TCN needs [sampling.scenes]");
        let source = |example: &Example| {
            Source::new(card, example).with_context(|| format!("cannot train on `{}`", example.recording.name))
        };
        let sources = examples.iter().map(source).collect::<Result<Vec<_>>>()?;
        let mut groups = Vec::new();
        for (index, source) in sources.iter().enumerate() {
            let usable = source.groups(card, settings).into_iter().filter(|starts| !starts.is_empty());
            groups.extend(usable.map(|starts| Group { source: index, starts }));
        }
        ensure!(
            !groups.is_empty(),
            "no recording has a labelled window of {} frames at {} fps with at most {} frames missing",
            settings.chunk.unwrap_or(card.span()),
            card.fps,
            settings.missing
        );
        Ok(Self { settings, card, graph: card.training_graph(1), sources, groups })
    }

    fn augmented(&self, mut clip: Track, random: &mut Random) -> Track {
        if self.settings.mirror && random.chance(0.5) {
            match clip.dims {
                2 => mirror(&mut clip, Layout::Coco17, ImageSize::SAFER.width as f32),
                _ => mirror(&mut clip, Layout::H36m17, 0.0),
            }
        }
        if self.settings.noise > 0.0 {
            clip.coords.iter_mut().for_each(|value| *value += random.normal().clamp(-4.0, 4.0) * self.settings.noise);
        }
        clip
    }
}

impl Sampler for WindowSampler<'_> {
    fn graph(&self) -> &Graph {
        &self.graph
    }

    fn samples(&self) -> usize {
        self.groups.len() * self.settings.visits.get()
    }

    fn draw(&self, samples: &[usize], random: &mut Random) -> Batch {
        let (card, span) = (self.card, self.card.span());
        let mut batch = Batch { samples: samples.to_vec(), ..Batch::default() };
        for &sample in samples {
            let Group { source, starts } = &self.groups[sample % self.groups.len()];
            let (source, (start, label)) = (&self.sources[*source], starts[random.below(starts.len())]);
            let window = Windows { first: start as isize, count: 1, hop: 1 };
            let clip = self.augmented(source.footage.clip(window.first..window.first + span as isize), random);
            let poses = card.pose_series(&Footage::new(clip, span, card.fps, card.fps), Windows { first: 0, ..window });
            let visual = source.visual.as_ref().map(|features| features.series(&source.footage, window));
            batch.push_window(&self.graph, &poses.into_iter().chain(visual).collect::<Vec<_>>(), 0);
            match labelled_frames(card) {
                Some(frames) => batch.targets.extend(frames.map(|frame| source.labels[start + frame])),
                None => batch.targets.push(Some(label)),
            }
        }
        batch
    }
}

#[cfg(test)]
mod tests {
    use fallscope_core::{FrameRate, LabelSet};
    use fallscope_models::networks::cnn1d::Cnn1d;

    use super::*;

    #[test]
    fn a_start_needs_a_label_at_its_centre_and_at_most_five_missing_frames() {
        // 100 frames: unlabelled up to 30, and nobody in view from 80.
        let coords = (0..100).flat_map(|frame| [if frame < 80 { 1.0 } else { f32::NAN }; 34]).collect();
        let track = Track { start: 0, joints: 17, dims: 2, coords, confidence: None };
        let (fps, classes) = (FrameRate::SAFER, LabelSet::from_names(["walk"]).unwrap());
        let labels = (0..100).map(|frame| (frame >= 30).then_some(ClassId(0))).collect();
        let source = Source { footage: Footage::new(track, 100, fps, fps), labels, visual: None };
        let architecture = Architecture::Cnn1d(Cnn1d::standard());
        let card = Card { name: String::new(), architecture, classes, fps, stride: 1, about: Default::default() };

        let groups = source.groups(&card, recipe::Windows::default());
        let starts: Vec<Vec<_>> = groups.iter().map(|group| group.iter().map(|&(start, _)| start).collect()).collect();
        // Three of the frames s + 22 to s + 26 are labelled from s = 6; s + 48 passes 85 after s = 37.
        assert_eq!(starts, [(6..20).collect::<Vec<_>>(), (20..38).collect(), vec![]]);
    }
}
