//! One recording, ready to load.

use std::sync::Arc;

use fallscope_core::{
    FrameRate, ImageSize, Layout, Poses, Recording, Space, Track, limits,
    tracking::{self, Sighting},
};

use super::{
    Assumption, Axes, Detections, Hints, Question, Setting, Stated, Third, Units,
    convention::Convention,
    draft::{Data, Draft},
};
use crate::{Array, Error, Result, Warning};

/// Numbers that tracks may take beyond [`SPARSENESS`] times those in the file.
const ALLOWANCE: u64 = 32 << 20;
/// How many empty frames a track may have for each with a pose.
const SPARSENESS: u64 = 20;
/// What the dataset folder format prescribes, so that finding it in one is no assumption.
const DATASET: [&str; 5] = ["TVC", "confidence", "depth", "m", "y"];

/// One recording, with all that was settled about it. Its poses are read when it is loaded.
#[derive(Clone, Debug)]
pub struct Plan {
    /// The file's own id for it, else the file's stem.
    pub name: String,
    /// Its length.
    pub frames: usize,
    /// Joints in the file's own poses.
    pub joints: usize,
    /// How many people it has.
    pub tracks: usize,
    /// The rate that the user or the file states.
    pub fps: Option<FrameRate>,
    /// The size of the image, for 2D poses.
    pub size: Option<ImageSize>,
    /// Who is shown.
    pub subject: Option<String>,
    /// What was taken for granted.
    pub assumptions: Vec<Assumption>,
    /// What is still open.
    pub question: Option<Question>,
    data: Data,
    lifted: Option<Array>,
    convention: Arc<Convention>,
}

impl Plan {
    /// Unless the file `is_small`, an array's slots stand for its people, which saves reading it.
    pub(super) fn new(draft: &Draft, convention: Arc<Convention>, hints: &Hints, is_small: bool) -> Result<Self> {
        let ((mut frames, joints, _), stated) = (draft.data.shape(), &draft.clip.stated);
        let mut assumptions = Vec::new();
        let fps = hints.fps.or(stated.fps);
        if fps.is_none() {
            assumptions.push(Assumption::new(Setting::Fps, FrameRate::ASSUMED, "the file states no frame rate"));
        }
        let mut size = hints.size.or(stated.size).filter(|_| convention.dims() == 2);
        if size.is_none() && convention.dims() == 2 {
            size = (convention.units != Units::Pixels).then_some(ImageSize::SAFER);
            let value = size.map_or_default(|size| size.to_string());
            assumptions.push(Assumption::new(Setting::Size, value, "the file states no image size"));
        }
        let is_prescribed = |judged: &&Assumption| stated.is_in_dataset && DATASET.contains(&judged.value.as_str());
        assumptions.extend(draft.axes.iter().chain(&convention.assumptions).filter(|a| !is_prescribed(a)).cloned());
        if matches!(draft.data, Data::Parsed(_)) {
            frames = frames.max(stated.frames.unwrap_or(0));
        }
        let mut plan = Self {
            name: draft.name.clone(),
            frames,
            joints,
            tracks: 0,
            fps,
            size,
            subject: stated.subject.clone(),
            assumptions,
            question: draft.question.clone().or_else(|| convention.question.clone()),
            data: draft.data.clone(),
            lifted: draft.clip.lifted.clone(),
            convention,
        };
        plan.tracks = match &plan.data {
            Data::Stored { coords, .. } if coords.extents().people <= 1 || !is_small => coords.extents().people,
            data => {
                let detections = data.detections()?;
                let is_alone = detections.sightings.is_sorted_by(|a, b| a.frame < b.frame);
                let linked = || plan.link(&detections, &plan.convention.poses(&detections, size)).map(|all| all.len());
                if is_alone { detections.sightings.len().min(1) } else { linked()? }
            }
        };
        if plan.tracks > 1 && hints.person.is_none() {
            let reason = format!("the main one of {} people, by time in view, size and movement", plan.tracks);
            plan.assumptions.push(Assumption::new(Setting::Person, 1, reason));
        }
        Ok(plan)
    }

    /// Coordinates for each joint.
    pub fn dims(&self) -> usize {
        self.convention.dims()
    }

    /// The order of the loaded joints; `None` while that is open.
    pub fn layout(&self) -> Option<Layout> {
        self.convention.skeleton.as_ref().map(|skeleton| skeleton.layout)
    }

    /// What a joint's third number in the file is, if it has one.
    pub fn third(&self) -> Option<Third> {
        self.convention.third
    }

    /// Whether the recording comes with lifted 3D poses.
    pub fn has_lifted(&self) -> bool {
        self.lifted.is_some()
    }

    pub(super) fn warnings(&self, stated: &Stated) -> Vec<Warning> {
        let mut warnings = self.convention.warnings.clone();
        if let Some(frames) = stated.frames.filter(|&frames| frames != self.frames) {
            let (name, found) = (&self.name, self.frames);
            warnings.push(format!("`{name}` is said to have {frames} frames, and its poses have {found}").into());
        }
        if stated.fps.is_some() && stated.fps != self.fps {
            warnings.push("--fps overrides the frame rate that the file has".into());
        }
        warnings
    }

    /// Reads the poses, with the main person first.
    pub fn load(&self) -> Result<Recording> {
        let detections = self.data.detections()?;
        let poses = self.convention.poses(&detections, self.size);
        let people = match &self.data {
            Data::Stored { coords, .. } if coords.extents().people == 1 => None,
            _ => Some(self.link(&detections, &poses)?),
        };
        let tracks = |poses: Track| match &people {
            Some(people) => assemble(&poses, &detections.sightings, people),
            None => Ok(vec![poses]),
        };
        let lifted = self.lifted.as_ref().map(|array| {
            let views = Axes::new("MTVC").views(array);
            let coords = views[0].detections(None, 0, 0..self.frames)?.values;
            let tracks = tracks(Track { start: 0, joints: 17, dims: 3, coords, confidence: None })?;
            Ok::<_, Error>(Poses { layout: Some(Layout::H36m17), space: Space::Camera, tracks })
        });
        let space = if self.dims() == 2 { Space::Pixels(self.size) } else { Space::World };
        Ok(Recording {
            name: self.name.clone(),
            frames: self.frames,
            fps: self.fps,
            subject: self.subject.clone(),
            lifted: lifted.transpose()?,
            poses: Poses { layout: self.layout(), space, tracks: tracks(poses)? },
        })
    }

    fn link(&self, detections: &Detections, poses: &Track) -> Result<Vec<Vec<usize>>> {
        let mut frames: Vec<_> = detections.sightings.iter().map(|sighting| sighting.frame).collect();
        frames.sort_unstable();
        if let Some(crowd) = frames.chunk_by(usize::eq).find(|people| people.len() > limits::PEOPLE) {
            let error = Error::over_limit(format!("there are {} people", crowd.len()), limits::PEOPLE);
            return Err(error.at(format!("frame {}", crowd[0])));
        }
        Ok(tracking::link(&detections.sightings, poses, self.fps.unwrap_or(FrameRate::ASSUMED)))
    }
}

/// A track for each person's sightings, with NaN in the frames between them.
fn assemble(poses: &Track, sightings: &[Sighting], people: &[Vec<usize>]) -> Result<Vec<Track>> {
    let span = |rows: &[usize]| sightings[rows[0]].frame..sightings[rows[rows.len() - 1]].frame + 1;
    let (joints, width) = (poses.joints, poses.joints * poses.dims);
    let frames: u64 = people.iter().map(|rows| span(rows).len() as u64).sum();
    if frames * width as u64 > ALLOWANCE + SPARSENESS * poses.coords.len() as u64 {
        let error = Error::new(format!("{} poses are spread over {frames} frames", sightings.len()));
        return Err(error.remedy("number the frames one after another, not by time"));
    }
    let track = |rows: &Vec<usize>| {
        let span = span(rows);
        let spread = |values: &[f32], width: usize, absent: f32| {
            let mut spread = vec![absent; span.len() * width];
            for &row in rows {
                let first = (sightings[row].frame - span.start) * width;
                spread[first..first + width].copy_from_slice(&values[row * width..][..width]);
            }
            spread
        };
        let confidence = poses.confidence.as_ref().map(|confidence| spread(confidence, joints, 0.0));
        Track {
            start: span.start,
            joints,
            dims: poses.dims,
            coords: spread(&poses.coords, width, f32::NAN),
            confidence,
        }
    };
    Ok(people.iter().map(track).collect())
}
