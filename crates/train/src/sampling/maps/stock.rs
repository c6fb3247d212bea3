//! The poses that an activity-map model's windows are cut from.

use std::num::NonZeroUsize;

use anyhow::{Context, Result, ensure};
use fallscope_core::{ClassId, FrameRate, Space, Track};
use fallscope_models::{
    Card,
    activity_map::{self, Pose, SIDE},
    networks::skeleton::Dims,
    tcn,
};

use crate::{
    data::Data,
    random::Random,
    recipe::{Maps, Scenes},
    scenes::{Clip, Studio},
    translate::Translation,
};

/// The windows that are cut from one made-up shot.
const WINDOWS_OF_A_SHOT: usize = 4;

/// A person in body heights, with the model's classes.
pub struct Take {
    pub poses: Vec<Pose>,
    pub labels: Vec<Option<ClassId>>,
    /// Its frames from one frame of a window to the next.
    pace: f32,
}

/// The frames of one window, not yet placed.
pub struct Window {
    pub poses: [Pose; SIDE],
    pub labels: [Option<ClassId>; SIDE],
}

impl Take {
    /// The frames that can be a window's centre.
    fn centres(&self) -> impl Iterator<Item = (usize, ClassId)> {
        let frames = self.poses.iter().zip(&self.labels).enumerate();
        frames.filter_map(|(frame, (pose, label))| Some((frame, label.filter(|_| activity_map::is_seen(pose))?)))
    }

    /// The window around a frame, played at this speed. As when a model runs, time stands still beyond the ends.
    fn window(&self, centre: usize, speed: f32) -> Window {
        let last = self.poses.len() - 1;
        let times: [f64; SIDE] = std::array::from_fn(|position| {
            let offset = (position as f32 - (SIDE / 2) as f32) * self.pace * speed;
            (centre as f64 + f64::from(offset)).clamp(0.0, last as f64)
        });
        let pose = |time: f64| {
            let near = time.round() as usize;
            let far = if time < near as f64 { near - 1 } else { last.min(near + 1) };
            let (mut pose, weight) = (self.poses[near], (time - near as f64).abs() as f32);
            for (own, other) in pose.as_flattened_mut().iter_mut().zip(self.poses[far].as_flattened()) {
                *own += if other.is_nan() { 0.0 } else { (other - *own) * weight };
            }
            pose
        };
        Window { poses: times.map(pose), labels: times.map(|time| self.labels.get(time.round() as usize).copied()?) }
    }
}

/// For each class, the takes and frames that have it.
type Shelf = Vec<Vec<(usize, usize)>>;

/// The training recordings, and a studio that makes more.
pub struct Stock {
    settings: Maps,
    dims: Dims,
    pub takes: Vec<Take>,
    /// Every window's centre: its take and frame.
    pub centres: Vec<(usize, usize)>,
    /// Those of the first dataset, and of the others; or of all, and none.
    shelves: [Shelf; 2],
    /// With the rate of its shots.
    studio: Option<(Studio, FrameRate)>,
    translation: Translation,
}

impl Stock {
    /// Fails if no frame has both a pose and a label.
    pub fn new(settings: Maps, card: &Card, dims: Dims, data: &Data) -> Result<Self> {
        let translation = Translation::new(&data.classes, &card.classes)?;
        let rate = FrameRate::try_from(card.fps.get() / card.stride as f64)?;
        let (mut takes, mut centres) = (Vec::new(), Vec::new());
        let mut shelves = [(); 2].map(|()| vec![Vec::new(); card.classes.len()]);
        for example in &data.examples {
            let recording = &example.recording;
            let person = activity_map::person(recording, 0, dims);
            let (poses, _) = person.with_context(|| format!("cannot train on `{}`", recording.name))?;
            let pace = (recording.rate().get() / rate.get()) as f32;
            let take = Take { poses, labels: translation.apply(example.labels.labels()), pace };
            let shelf = &mut shelves[usize::from(settings.first.is_some() && example.dataset > 0)];
            for (frame, class) in take.centres() {
                centres.push((takes.len(), frame));
                shelf[class.index()].push((takes.len(), frame));
            }
            takes.push(take);
        }
        ensure!(!centres.is_empty(), "no frame has both a pose and a label");
        let studio = (settings.scenes > 0.0).then(|| {
            let (Maps { cameras, acting, faults, .. }, unused) = (settings, NonZeroUsize::MIN);
            let scenes = Scenes { samples: unused, labels: unused, cameras, acting, faults };
            (Studio::new(&data.examples, &data.classes, scenes, rate.get() as f32), rate)
        });
        Ok(Self { settings, dims, takes, centres, shelves, studio, translation })
    }

    fn cut(&self, take: &Take, frame: usize, random: &mut Random) -> Window {
        let most = 1.0 + self.settings.speed;
        take.window(frame, random.scale(most.recip()..most))
    }

    /// The window around one of the [`Self::centres`].
    pub fn window(&self, (take, frame): (usize, usize), random: &mut Random) -> Window {
        self.cut(&self.takes[take], frame, random)
    }

    /// A window whose centre has this class, if any has.
    pub fn window_of(&self, class: usize, random: &mut Random) -> Option<Window> {
        let centres = self.shelves.iter().map(|shelf| &shelf[class]).find(|centres| !centres.is_empty())?;
        Some(self.window(*random.pick(centres)?, random))
    }

    fn weight(&self, frames: usize) -> f32 {
        if frames == 0 { 0.0 } else { (frames as f32).powf(1.0 - self.settings.balance) }
    }

    fn any_window(&self, random: &mut Random) -> Option<Window> {
        let first = usize::from(!random.chance(self.settings.first.unwrap_or(1.0)));
        let class = |shelf: usize| random.weighted(&self.shelves[shelf], |centres| self.weight(centres.len()));
        let centres = [first, 1 - first].into_iter().find_map(class)?;
        Some(self.window(*random.pick(centres)?, random))
    }

    fn shot(&self, random: &mut Random) -> Option<Take> {
        fn flat<P>(clip: Clip<P>, values: impl Fn(&P) -> Vec<f32>) -> (Vec<f32>, Vec<Option<ClassId>>) {
            (clip.frames.iter().flat_map(|(pose, _)| values(pose)).collect(), clip.frames.iter().map(|f| f.1).collect())
        }
        let (studio, rate) = self.studio.as_ref()?;
        let (space, (coords, labels)) = match self.dims {
            Dims::Two => (Space::Pixels(None), flat(studio.shot(random), |own| own.map(|p| p.to_array()).concat())),
            Dims::Three => (Space::World, flat(studio.in_space(random)?, |own| own.map(|p| p.to_array()).concat())),
        };
        let track = Track { start: 0, joints: tcn::JOINTS.len(), dims: space.dims(), coords, confidence: None };
        let mut poses = activity_map::from_figure(&track, space, labels.len());
        activity_map::in_heights(&mut poses, self.dims, *rate);
        Some(Take { poses, labels: self.translation.apply(labels.into_iter()), pace: 1.0 })
    }

    /// Windows at random, of the recordings and of new shots.
    pub fn draw(&self, count: usize, random: &mut Random) -> Vec<Window> {
        let mut windows = Vec::with_capacity(count);
        for _ in 0..(count as f32 * self.settings.scenes / WINDOWS_OF_A_SHOT as f32).round() as usize {
            let Some(take) = self.shot(random) else { continue };
            let mut centres: Vec<_> = take.centres().collect();
            centres.sort_by_key(|&(_, class)| class);
            let classes: Vec<_> = centres.chunk_by(|a, b| a.1 == b.1).collect();
            for _ in 0..WINDOWS_OF_A_SHOT {
                let class = random.weighted(&classes, |frames| self.weight(frames.len()));
                let centre = class.and_then(|frames| random.pick(frames));
                windows.extend(centre.map(|&(frame, _)| self.cut(&take, frame, random)));
            }
        }
        windows.truncate(count);
        let missing = count - windows.len();
        windows.extend((0..missing).filter_map(|_| self.any_window(random)));
        windows
    }
}

impl Window {
    /// The label of the frame that the window speaks for.
    pub fn label(&self) -> Option<ClassId> {
        self.labels[SIDE / 2]
    }

    /// The pose of that frame.
    pub fn centre(&self) -> Pose {
        self.poses[SIDE / 2]
    }

    /// Each class's share of the labelled frames.
    pub fn shares(&self, classes: usize) -> Vec<f32> {
        let (mut shares, each) = (vec![0.0; classes], 1.0 / self.labels.iter().flatten().count() as f32);
        self.labels.iter().flatten().for_each(|class| shares[class.index()] += each);
        shares
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_window_holds_its_ends_and_has_each_classs_share() {
        let poses = (0..40).map(|frame| [[frame as f32; 3]; 17]).collect();
        let take =
            Take { poses, labels: (0..40).map(|frame| Some(ClassId((frame >= 12).into()))).collect(), pace: 1.0 };
        // The paper's figure 11a: 22 frames of one class and 10 of another.
        assert_eq!(take.window(18, 1.0).shares(3), [10.0 / 32.0, 22.0 / 32.0, 0.0]);
        let slow = take.window(5, 0.5).poses.map(|pose| pose[0][0]);
        assert_eq!([slow[0], slow[6], slow[7], slow[16], slow[31]], [0.0, 0.0, 0.5, 5.0, 12.5]);
    }
}
