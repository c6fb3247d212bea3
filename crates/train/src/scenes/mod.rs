//! Makes endless new footage from a small corpus: clips are cut, joined, extended by acting, filmed from new places,
//! and spoiled as a pose estimator would spoil them.

mod acting;
mod body;
mod camera;
mod faults;
mod postures;

use fallscope_core::{ClassId, JointMap, LabelSet, Space};
use fallscope_models::tcn::{self, JOINTS};
use glam::{Mat2, Quat, Vec2, Vec3};

use self::{acting::Actor, body::Body, faults::Faults};
use crate::{data::Example, random::Random, recipe::Scenes};

/// The [`JOINTS`] in an image, with y down. A missing joint is NaN.
pub type Figure = [Vec2; JOINTS.len()];

const NOBODY: Figure = [Vec2::NAN; JOINTS.len()];

/// Poses with their labels, frame by frame.
#[derive(Clone)]
pub struct Clip<P> {
    /// In order.
    pub frames: Vec<(P, Option<ClassId>)>,
}

/// The mean of the joints in view.
fn centre(figure: &Figure) -> Vec2 {
    let seen = || figure.iter().filter(|point| point.is_finite());
    seen().sum::<Vec2>() / seen().count() as f32
}

/// A pose that can stand between two others.
trait Blend: Copy {
    fn blend(&self, next: &Self, share: f32) -> Self;
}

impl Blend for Figure {
    fn blend(&self, next: &Self, share: f32) -> Self {
        tcn::between(&self.map(Into::into), &next.map(Into::into), share).map(Vec2::from)
    }
}

impl Blend for Body {
    fn blend(&self, next: &Self, share: f32) -> Self {
        let bones = std::array::from_fn(|bone| self.bones[bone].lerp(next.bones[bone], share));
        Self { pelvis: self.pelvis.lerp(next.pelvis, share), bones }
    }
}

/// A run of one label in one of the clips.
struct Moment {
    clip: usize,
    frames: std::ops::Range<usize>,
}

/// Recordings of one kind, with their rates, and indexed by class.
struct Shelf<P> {
    clips: Vec<(Clip<P>, f32)>,
    by_class: Vec<Vec<Moment>>,
}

impl<P: Blend> Shelf<P> {
    fn new(classes: usize) -> Self {
        Self { clips: Vec::new(), by_class: (0..classes).map(|_| Vec::new()).collect() }
    }

    fn add(&mut self, example: &Example, poses: impl Iterator<Item = P>) {
        for segment in example.labels.segments() {
            self.by_class[segment.class.index()].push(Moment { clip: self.clips.len(), frames: segment.span.range() });
        }
        let frames = poses.zip(example.labels.labels()).collect();
        self.clips.push((Clip { frames }, example.recording.rate().get() as f32));
    }

    /// Classes are drawn by the root of how often they occur, which lifts the rare ones without wearing them out.
    fn any_moment(&self, random: &mut Random) -> Option<&Moment> {
        let moments = random.weighted(&self.by_class, |moments| (moments.len() as f32).sqrt())?;
        random.pick(moments)
    }

    /// From `before` seconds ahead of a frame until `after` seconds past it, at another rate and a slightly other speed.
    fn play(&self, clip: usize, frame: usize, [before, after]: [f32; 2], rate: f32, random: &mut Random) -> Clip<P> {
        let (Clip { frames }, own_rate) = &self.clips[clip];
        let step = own_rate / rate * random.scale(0.8..1.25);
        let first = (frame as f32 - before * own_rate).max(0.0);
        let last = (frame as f32 + after * own_rate).min((frames.len() - 1) as f32);
        let at = |position: f32| {
            let (earlier, later) = (position as usize, (position as usize + 1).min(frames.len() - 1));
            let label = frames[if position.fract() < 0.5 { earlier } else { later }].1;
            (frames[earlier].0.blend(&frames[later].0, position.fract()), label)
        };
        Clip { frames: (0..=((last - first) / step) as usize).map(|index| at(first + index as f32 * step)).collect() }
    }

    fn excerpt(&self, moment: &Moment, rate: f32, random: &mut Random) -> Clip<P> {
        let frame = moment.frames.start + random.below(moment.frames.len());
        self.play(moment.clip, frame, [random.within(0.3..4.0), random.within(1.5..4.0)], rate, random)
    }
}

/// Makes scenes from the training recordings.
pub struct Studio {
    classes: LabelSet,
    settings: Scenes,
    rate: f32,
    filmed: Shelf<Figure>,
    captured: Shelf<Body>,
}

impl Studio {
    /// A studio that shoots at `rate` frames a second.
    pub fn new(examples: &[Example], classes: &LabelSet, settings: Scenes, rate: f32) -> Self {
        let (mut filmed, mut captured) = (Shelf::new(classes.len()), Shelf::new(classes.len()));
        for example in examples {
            let (poses, frames) = (&example.recording.poses, 0..example.recording.frames);
            let (Some(layout), Some(track)) = (poses.layout, poses.tracks.first()) else { continue };
            let track = JointMap::new(layout, &JOINTS).apply(track);
            if poses.space == Space::World {
                let point = |pose: &[f32], joint: usize| Vec3::from_slice(&pose[3 * joint..]);
                let points = |frame| std::array::from_fn(|j| track.pose(frame).map_or(Vec3::NAN, |p| point(p, j)));
                captured.add(example, frames.map(|frame| Body::from_points(&points(frame))));
            } else {
                filmed.add(example, frames.map(|frame| tcn::views(&track, poses.space, frame)[0].map(Vec2::from)));
            }
        }
        Self { classes: classes.clone(), settings, rate, filmed, captured }
    }

    /// One shot after another, with or without a pause between, in units of the trunk's length.
    pub fn scene(&self, length: usize, random: &mut Random) -> Clip<Figure> {
        let mut frames = Vec::new();
        // Half of the scenes open in the middle of a shot, and the rest on an empty room.
        let skipped = if random.chance(0.5) { random.below(2 * self.rate as usize) } else { 0 };
        if skipped == 0 {
            frames.resize(random.below(length / 4), (NOBODY, None));
        }
        while frames.len() < skipped + length {
            frames.extend(self.shot(random).frames);
            // Whoever vanishes is still doing what they did. That teaches that vanishing is no fall.
            let label = frames.last().and_then(|&(_, label)| label).filter(|&l| Some(l) != self.classes.find("fall"));
            let pause = if random.chance(0.35) { 0.0 } else { random.scale(0.15..2.6) };
            frames.extend(std::iter::repeat_n((NOBODY, label), (pause * self.rate) as usize));
        }
        frames.drain(..skipped);
        frames.truncate(length);
        // Long after the last pose, nothing can be known.
        let mut lost = usize::MAX / 2;
        for (figure, label) in &mut frames {
            lost = if figure.iter().any(|point| point.is_finite()) { 0 } else { lost + 1 };
            *label = label.filter(|_| (lost as f64) < tcn::RATE.seconds(tcn::PATIENCE) * f64::from(self.rate));
        }
        Clip { frames }
    }

    /// One shot's joints in space, with a random person's proportions. `None` if there are no 3D recordings.
    pub fn in_space(&self, random: &mut Random) -> Option<Clip<body::Points>> {
        let (performance, build) = (self.performance(random)?, body::Build::new(random));
        Some(Clip {
            frames: performance.frames.iter().map(|(body, label)| (build.apply(body).points(), *label)).collect(),
        })
    }

    /// One person, through one camera.
    pub fn shot(&self, random: &mut Random) -> Clip<Figure> {
        let in_space =
            self.filmed.clips.is_empty() || (!self.captured.clips.is_empty() && random.chance(self.settings.cameras));
        let mut clip = match in_space.then(|| self.performance(random)).flatten() {
            Some(performance) => camera::film(&performance, random),
            None => match self.filmed.any_moment(random) {
                Some(moment) => self.filmed.excerpt(moment, self.rate, random),
                None => return Clip { frames: vec![(NOBODY, None)] },
            },
        };
        reframe(&mut clip, random);
        if random.chance(self.settings.faults) {
            let (fall, lying) = (self.classes.find("fall"), self.classes.find("lie_down"));
            Faults { clip: &mut clip, fall, lying, rate: self.rate, random }.apply(in_space);
        }
        clip
    }

    fn moment_of(&self, names: &[&str], random: &mut Random) -> Option<&Moment> {
        let class = self.classes.find(random.pick(names)?)?;
        random.pick(&self.captured.by_class[class.index()])
    }

    /// A captured clip, and what its person might do next.
    fn performance(&self, random: &mut Random) -> Option<Clip<Body>> {
        let acted = random.chance(self.settings.acting);
        let lead_in =
            acted.then(|| self.moment_of(&["walk", "walk", "stand", "stand_activity", "sit", "sit_activity"], random));
        let mut clip = match lead_in.flatten() {
            Some(moment) => {
                let frame = moment.frames.start + (moment.frames.len() as f32 * random.within(0.3..1.0)) as usize;
                self.captured.play(moment.clip, frame, [random.within(0.3..3.0), 0.0], self.rate, random)
            }
            None => self.captured.excerpt(self.captured.any_moment(random)?, self.rate, random),
        };
        if self.settings.acting > 0.0 {
            self.vary(&mut clip, random);
            for turn in 0..2 {
                if (acted && turn == 0) || random.chance(0.35) {
                    self.go_on(&mut clip, acted && turn == 0, random);
                }
            }
            // Some footage starts when the person is already down, or seated, and shows nothing of how.
            if random.chance(0.2) {
                clip.frames.drain(..random.below(clip.frames.len() * 3 / 4));
            }
        }
        Some(clip)
    }

    /// Plays a clip backwards or lends it another's arms, where that gives a known class.
    fn vary(&self, clip: &mut Clip<Body>, random: &mut Random) {
        let name = |label: Option<ClassId>| label.map_or("", |class| self.classes.name(class));
        let only = |names: &[&str]| clip.frames.iter().all(|&(_, label)| names.contains(&name(label)));
        if only(&["stand", "sit", "sitting_down", "lying_down", "lie_down"]) && random.chance(0.2) {
            clip.frames.reverse();
            for (_, label) in clip.frames.iter_mut().filter(|(_, l)| matches!(name(*l), "sitting_down" | "lying_down"))
            {
                *label = self.classes.find("getting_up");
            }
        } else if (only(&["sit", "sit_activity"]) || only(&["stand"])) && random.chance(0.5) {
            let Some(moment) = self.moment_of(&["sit_activity", "stand_activity"], random) else { return };
            let donor = self.captured.play(moment.clip, moment.frames.start, [0.0, 8.0], self.rate, random);
            let busy: Vec<_> = donor.frames.iter().take_while(|frame| frame.1 == donor.frames[0].1).collect();
            let label = self.classes.find(if only(&["stand"]) { "stand_activity" } else { "sit_activity" });
            for (frame, (arms, _)) in clip.frames.iter_mut().zip(busy.iter().chain(busy.iter().rev()).cycle()) {
                *frame = (frame.0.with_arms_of(arms), label);
            }
        }
    }

    /// Extends a clip that ends in a steady posture, by acting or with another clip that starts in it.
    fn go_on(&self, clip: &mut Clip<Body>, act: bool, random: &mut Random) {
        let Some(&(last, Some(label))) = clip.frames.last().filter(|(body, _)| body.is_whole()) else { return };
        let name = self.classes.name(label);
        let (alike, perform): (&[&str], fn(&mut Actor)) = match name {
            "stand" | "walk" | "stand_activity" => {
                (&["stand", "walk", "stand_activity"], |actor| actor.after_upright())
            }
            "sit" | "sit_activity" => (&["sit", "sit_activity"], |actor| actor.after_seated()),
            "lie_down" => (&[], |actor| actor.after_lying()),
            _ => return,
        };
        let Some(moment) = self.moment_of(alike, random).filter(|_| !act && random.chance(0.6)) else {
            return perform(&mut Actor { clip, classes: &self.classes, rate: self.rate, random });
        };
        let frame = moment.frames.start + random.below(moment.frames.len());
        let next = self.captured.play(moment.clip, frame, [0.0, random.within(2.0..5.0)], self.rate, random);
        let first = next.frames[0].0;
        if first.is_whole() {
            let turn: Quat = last.heading() * first.heading().inverse();
            let shift = (last.pelvis - turn * first.pelvis).with_y(0.0);
            for (index, (body, label)) in next.frames.into_iter().enumerate() {
                let mut body = body.turned(turn);
                body.pelvis += shift;
                let share = (index + 1) as f32 / (0.4 * self.rate);
                clip.frames.push((if share < 1.0 { last.blend(&body, share) } else { body }, label));
            }
        }
    }
}

/// Moves a clip to the origin, in units of its trunk, and tilts, stretches and mirrors it as other lenses would.
fn reframe(clip: &mut Clip<Figure>, random: &mut Random) {
    let mut sizes: Vec<_> =
        clip.frames.iter().filter_map(|(figure, _)| tcn::body_size(&figure.map(Into::into))).collect();
    sizes.sort_by(f32::total_cmp);
    let Some(&size) = sizes.get(sizes.len() / 2) else { return };
    let origin = clip.frames.iter().map(|(figure, _)| centre(figure)).find(|c| c.is_finite()).unwrap_or_default();
    // Normalised poses come without their image's shape, and may be read with the wrong one.
    let stretch = if random.chance(0.2) { 0.56..1.8 } else { 0.85..1.18 };
    let zoom = Vec2::new(random.scale(stretch), 1.0) * random.scale(0.85..1.18) / size;
    let (lens, place) = (Mat2::from_angle(random.normal() * 0.06) * Mat2::from_diagonal(zoom), random.normal2());
    // Some cameras follow the person, and some 3D estimators centre every frame.
    let (mirror, follow) = (random.chance(0.5), random.chance(0.04));
    for (figure, _) in &mut clip.frames {
        let origin = if follow { figure[7].midpoint(figure[8]) } else { origin };
        *figure = figure.map(|point| lens * (point - origin) + place);
        if mirror {
            *figure = tcn::mirrored(&figure.map(Into::into)).map(Vec2::from);
        }
    }
}
