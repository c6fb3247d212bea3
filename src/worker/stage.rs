//! The poses of the recording on view.

use fallscope_core::{Recording, Track};
use fallscope_pipeline::open::{Error, Hints, Input, Library, Person as Followed, RecordingSummary, Setting};
use fallscope_score::words::counted;

use super::{post, session::Session};
use crate::{
    logic::{camera::Bounds, damage::Damage},
    messages::{Clip, Event, Floats, Person, Stage},
};

/// The poses of each track that its bounds are taken from.
const SAMPLED: usize = 1000;

/// What a stage depends on, while the same files are open.
pub type Staged = (Option<usize>, Hints, Damage);

/// The tracks of the chosen person that a model can read.
pub fn chosen_tracks(recording: &mut Recording) -> impl Iterator<Item = (&mut Track, Option<fallscope_core::Layout>)> {
    [&mut recording.poses]
        .into_iter()
        .chain(&mut recording.lifted)
        .filter_map(|poses| Some((poses.tracks.first_mut()?, poses.layout)))
}

/// A recording as the models are to see it.
pub fn load(library: &Library, index: usize, damage: Damage) -> Result<Recording, Error> {
    let mut recording = library.load(index)?;
    chosen_tracks(&mut recording).for_each(|(track, _)| damage.apply(track));
    Ok(recording)
}

/// Whether a video is named after a recording, or lies beside its file under the same name.
pub fn shows(video: &Input, poses: &RecordingSummary) -> bool {
    let stem = |path: &'_ str| path.rsplit_once('.').map(|(stem, _)| stem.to_owned());
    poses.name == video.stem() || poses.name == video.name() || stem(&poses.path) == stem(&video.path)
}

fn facts(summary: &RecordingSummary) -> Vec<String> {
    let stated = |setting| !summary.assumptions.iter().any(|assumed| assumed.setting == setting);
    let facts = [
        summary.layout.filter(|_| stated(Setting::Layout)).map(|layout| layout.to_string()),
        summary.size.filter(|_| stated(Setting::Size)).map(|size| format!("{} × {}", size.width, size.height)),
        (summary.dims == 0).then(|| "an activity map, without poses".into()),
        (summary.dims == 3).then(|| "3D: drag to turn".into()),
        summary.fps.filter(|_| stated(Setting::Fps)).map(|fps| format!("{fps} fps")),
        Some(counted(summary.frames, "frame")),
    ];
    facts.into_iter().flatten().collect()
}

impl Session {
    /// Sends the stage, unless the page has it.
    pub fn publish_stage(&mut self) {
        let poses = self.entry().and_then(|entry| entry.poses);
        let staged = Some((poses, self.library.hints().clone(), self.choices.damage));
        if self.staged != staged {
            self.staged = staged;
            post(Event::Stage(Box::new(poses.map_or_default(|index| self.stage(index)))));
        }
    }

    fn stage(&self, index: usize) -> Stage {
        let (library, summary) = (&self.library, &self.library.recordings()[index]);
        let videos = library.videos();
        let alone = videos.first().filter(|_| videos.len() == 1 && library.recordings().len() == 1);
        let video = videos.iter().find(|video| shows(video, summary)).or(alone);
        let chosen = match library.hints().person {
            Some(Followed::Rank(rank)) => rank,
            Some(Followed::All) => summary
                .name
                .rsplit_once('#')
                .and_then(|(_, number)| number.parse::<usize>().ok()?.checked_sub(1))
                .unwrap_or(0),
            None => 0,
        };
        // What keeps a recording from loading is reported with the models' runs.
        let recording = load(library, index, self.choices.damage).or_else(|_| library.load_unsettled(index));
        Stage {
            clip: recording.ok().map(|recording| clip(recording, chosen)),
            facts: facts(summary),
            assumptions: summary.assumptions.clone(),
            question: summary.question.clone().filter(|question| !question.answers.is_empty()),
            video: video.and_then(|video| self.files.iter().find(|file| file.path == video.path)).cloned(),
        }
    }
}

fn clip(Recording { mut poses, .. }: Recording, chosen: usize) -> Clip {
    // The library puts the chosen person first; the stage numbers people by rank.
    let chosen = poses.tracks.get_mut(..=chosen).map_or(0, |tracks| {
        tracks.rotate_left(1);
        chosen
    });
    let joints = poses.tracks.iter().flat_map(|track| {
        let frames = track.span().range().step_by(track.span().len() / SAMPLED + 1);
        frames.filter_map(|frame| track.pose(frame)).flat_map(|pose| pose.chunks_exact(track.dims))
    });
    let bounds = Bounds::around(joints);
    let person = |track: Track| Person {
        start: track.start,
        width: track.joints * track.dims,
        coords: Floats::new(&track.coords),
        confidence: track.confidence.as_deref().map(Floats::new),
    };
    Clip {
        layout: poses.layout,
        space: poses.space,
        bounds,
        people: poses.tracks.into_iter().map(person).collect(),
        chosen,
    }
}
