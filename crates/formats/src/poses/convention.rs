//! Settles what a file's numbers mean: from the user's hints, else from the file, else from the poses themselves.

use fallscope_core::{
    ImageSize, Joint, Layout, Space, Track,
    anatomy::{Direction, extent, hips, quantile},
};

use super::{
    Answer, Assumption, Detections, Hints, Preview, Question, Setting, Stated, Third, Units, Up,
    sample::Sample,
    skeleton::{self, MARGIN, Skeleton, Verdict},
};
use crate::{Result, Warning};

/// A body larger than this is counted in pixels, centimetres or millimetres, not in metres or fractions.
const LARGE: f32 = 8.0;
/// Recordings that can outweigh the rule that a dataset folder has y up.
const ENOUGH_RECORDINGS: usize = 6;

/// How to turn a file's numbers into canonical poses.
#[derive(Clone, Debug)]
pub(super) struct Convention {
    /// `None` while the layout is open.
    pub skeleton: Option<Skeleton>,
    /// `None` for two numbers a joint.
    pub third: Option<Third>,
    pub units: Units,
    /// Metres in a unit, for 3D poses.
    metres: f32,
    up: Up,
    /// Whether the hips are at the origin in every frame.
    hip_centred: bool,
    never_missing: bool,
    pub assumptions: Vec<Assumption>,
    pub warnings: Vec<Warning>,
    pub question: Option<Question>,
}

impl Convention {
    pub fn settle(sample: &Sample, stated: &Stated, hints: &Hints) -> Result<Self> {
        let mut convention = Self {
            skeleton: skeleton::stated(sample.joints, stated, hints)?,
            third: None,
            units: Units::Pixels,
            metres: 1.0,
            up: Up::MinusY,
            hip_centred: false,
            never_missing: stated.never_missing,
            assumptions: Vec::new(),
            warnings: Vec::new(),
            question: None,
        };
        if sample.channels > 2 {
            let given = hints.third.filter(|&third| third != Third::Confidence || !stated.third_is_z);
            let given = if stated.third == Some(Third::Confidence) { stated.third } else { given.or(stated.third) };
            let judged = given.is_none().then(|| judge_third(sample, stated, convention.skeleton.as_ref()));
            convention.third = given.or(judged.map(|judged| convention.assume(Setting::Third, judged)));
        }
        let poses = sample.track(convention.dims());
        let mut open = None;
        if convention.skeleton.is_none() {
            // Estimators put the joints that they cannot see anywhere, often along the picture's edge.
            let is_scored = convention.third == Some(Third::Confidence) && sample.channels == 3 && !sample.is_empty();
            let sure = is_scored.then(|| sample.sure_track(2));
            match skeleton::judge(sure.as_ref().unwrap_or(&poses), stated) {
                Verdict::Settled(skeleton, assumption) => {
                    convention.skeleton = Some(skeleton);
                    convention.assumptions.extend(assumption);
                }
                Verdict::Open(text, layouts) => open = Some((text, layouts)),
            }
        }
        convention.settle_space(&poses, sample.recordings, stated, hints);
        convention.question = open.map(|(text, layouts)| {
            let answer =
                |layout: Layout| Answer { value: layout.to_string(), preview: convention.preview(sample, layout) };
            Question { setting: Setting::Layout, text, answers: layouts.into_iter().map(answer).collect() }
        });
        Ok(convention)
    }

    pub fn dims(&self) -> usize {
        if self.third == Some(Third::Depth) { 3 } else { 2 }
    }

    fn assume<T: std::fmt::Display + Copy>(&mut self, setting: Setting, (value, reason): (T, &str)) -> T {
        self.assumptions.push(Assumption::new(setting, value, reason));
        value
    }

    /// Settles the units and the vertical.
    fn settle_space(&mut self, poses: &Track, recordings: usize, stated: &Stated, hints: &Hints) {
        let body = self.skeleton.as_ref().filter(|_| !poses.coords.is_empty());
        let body = body.map(|skeleton| (skeleton.arrange(poses.clone()), skeleton.layout));
        let size = body_size(poses);
        let off_centre =
            |(poses, layout): &(Track, Layout)| quantile(hips(poses, *layout).coords.iter().map(|x| x.abs()), 0.98);
        self.hip_centred = body.as_ref().and_then(off_centre).is_some_and(|off| off < 0.01 * size);
        if self.hip_centred {
            let text = "the poses are centred on the hips in every frame, which removes the body's drop in a fall";
            self.warnings.push(format!("{text}; use image or room coordinates if you have them").into());
        }
        if let Some(derived) = self.skeleton.as_ref().and_then(|skeleton| Some(skeleton.map.as_ref()?.derived())) {
            let names: Vec<_> = derived.iter().filter_map(|joint| joint.name()).collect();
            let text =
                format!("the file lacks {}, which are taken from nearby joints or left missing", names.join(", "));
            self.warnings.extend((!names.is_empty()).then(|| text.into()));
        }
        let units = [hints.units, stated.units].into_iter().flatten().find(|units| units.dims() == poses.dims);
        if poses.dims == 2 {
            self.units = units
                .or_else(|| judge_image_units(poses).map(|judged| self.assume(Setting::Units, judged)))
                .unwrap_or(Units::Pixels);
            self.up = hints.up.filter(|&up| up == Up::Y).unwrap_or(Up::MinusY);
            return;
        }
        // Without a layout, the box around a standing body stands in for its height.
        let fit = self.skeleton.as_ref().and_then(|skeleton| skeleton.fit(poses));
        let scale = fit.map_or(if size > 0.0 { size / 1.75 } else { 1.0 }, |fit| fit.scale);
        self.units = units.unwrap_or_else(|| self.assume(Setting::Units, judge_length_units(scale)));
        self.metres = self.units.metres().unwrap_or(1.0 / scale);
        // Someone who only lies looks like someone standing along z, so a few recordings cannot outweigh their format.
        let prescribed = (stated.is_in_dataset && recordings < ENOUGH_RECORDINGS).then_some(Up::Y);
        self.up = hints.up.or(stated.up).or(prescribed).unwrap_or_else(|| {
            // MediaPipe's z is always depth.
            let is_possible = |up: &Direction, layout| up.axis == 1 || layout != Layout::Mediapipe33;
            let found =
                body.and_then(|(poses, layout)| Direction::up(&poses, layout).filter(|up| is_possible(up, layout)));
            let judged = found.map_or((Up::Y, "nobody is seen upright"), |up| (up.into(), "people stand that way up"));
            self.assume(Setting::Up, judged)
        });
    }

    /// The fullest pose of the sample, drawn in `layout`.
    pub fn preview(&self, sample: &Sample, layout: Layout) -> Option<Preview> {
        let mut poses = sample.track(self.dims());
        self.convert(&mut poses, ImageSize::SAFER);
        let fullest = poses.poses().min_by_key(|pose| pose.iter().filter(|value| value.is_nan()).count())?;
        let coords = fullest.iter().map(|&value| Some(value).filter(|value| value.is_finite())).collect();
        Some(Preview { layout, space: if self.dims() == 2 { Space::Pixels(None) } else { Space::World }, coords })
    }

    /// One canonical pose for each detection.
    pub fn poses(&self, detections: &Detections, size: Option<ImageSize>) -> Track {
        let (dims, channels) = (self.dims(), detections.channels.max(2));
        let joints = detections.values.chunks_exact(channels);
        let has_confidence = channels == 4 || self.third == Some(Third::Confidence);
        let confidence_channel = if self.third == Some(Third::Confidence) { 2 } else { 3 };
        let confidence = has_confidence.then(|| joints.clone().map(|joint| joint[confidence_channel]).collect());
        let mut coords = Vec::with_capacity(joints.len() * dims);
        joints.for_each(|joint| coords.extend(joint[..dims].iter().copied()));
        let mut poses = Track { start: 0, joints: detections.joints, dims, coords, confidence };
        self.blank_missing(&mut poses);
        self.convert(&mut poses, size.unwrap_or(ImageSize::SAFER));
        match &self.skeleton {
            Some(skeleton) if poses.joints > 0 => skeleton.arrange(poses),
            _ => poses,
        }
    }

    /// Makes NaN of the joints that tools write as zeros, but for a root joint that the poses are centred on.
    fn blank_missing(&self, poses: &mut Track) {
        let (dims, width) = (poses.dims, (poses.joints * poses.dims).max(1));
        let is_root = |joint: usize| match self.skeleton.as_ref().filter(|skeleton| skeleton.map.is_none()) {
            Some(skeleton) => matches!(skeleton.layout.joints()[joint], Joint::Pelvis | Joint::Spine),
            None => joint == 0,
        };
        let may_be_origin = dims == 3 || self.hip_centred;
        for pose in poses.coords.chunks_exact_mut(width) {
            let has_root = may_be_origin && pose.iter().any(|value| value.is_normal());
            for (index, joint) in pose.chunks_exact_mut(dims).enumerate() {
                let is_zero = !self.never_missing && joint.iter().all(|&value| value == 0.0);
                if (is_zero && !(has_root && is_root(index)))
                    || joint == [-1.0; 2]
                    || !joint.iter().all(|value| value.is_finite())
                {
                    joint.fill(f32::NAN);
                }
            }
        }
    }

    /// To pixels with y down, or to metres with y up.
    fn convert(&self, poses: &mut Track, size: ImageSize) {
        if poses.dims == 3 {
            let up = Direction::from(self.up);
            for joint in poses.coords.as_chunks_mut().0 {
                *joint = up.turn_up(joint.map(|value| value * self.metres));
            }
            return;
        }
        let (width, height) = (size.width as f32, size.height as f32);
        let (scale, origin) = match self.units {
            Units::Normalised => ([width, height], [0.0; 2]),
            Units::Centred => ([width / 2.0; 2], [width / 2.0, height / 2.0]),
            _ if self.up == Up::MinusY => return,
            _ => ([1.0; 2], [0.0; 2]),
        };
        for [x, y] in poses.coords.as_chunks_mut().0 {
            (*x, *y) = (*x * scale[0] + origin[0], *y * scale[1] + origin[1]);
            *y = if self.up == Up::Y { height - *y } else { *y };
        }
    }
}

/// The diagonal of the box around a typical pose; 0 if there is none.
fn body_size(poses: &Track) -> f32 {
    quantile(poses.poses().map(|pose| extent(pose, poses.dims)), 0.5).unwrap_or_default()
}

fn judge_third(sample: &Sample, stated: &Stated, skeleton: Option<&Skeleton>) -> (Third, &'static str) {
    let (flat, deep) = (sample.track(2), sample.track(3));
    let size = body_size(&flat);
    let [low, high] = [0.01, 0.99].map(|share| quantile(sample.channel(2), share).unwrap_or_default());
    let guess = || skeleton::ranked(&flat).first().map(|&(layout, _)| Skeleton { layout, map: None });
    let skeleton = skeleton.cloned().or_else(guess);
    let is_z = stated.third_is_z || sample.channels == 4 || low < -0.05;
    if stated.is_in_image {
        return (if is_z { Third::Ignore } else { Third::Confidence }, "x and y are places in an image");
    }
    if !is_z {
        let best = |poses: &Track| match &skeleton {
            Some(skeleton) if skeleton.map.is_some() => skeleton.fit(poses).map(|fit| fit.misfit),
            _ => skeleton::ranked(poses).first().map(|best| best.1),
        };
        let in_image =
            sample.channel(0).chain(sample.channel(1)).filter(|value| (value - 0.5).abs() > 0.75).count() == 0;
        // A flat reading is forgiven its short bones, so in a true 3D pose it loses by little.
        let margin = if in_image { MARGIN } else { -MARGIN };
        let fits_in_depth = best(&deep).zip(best(&flat)).is_some_and(|(deep, flat)| deep < flat - margin);
        return match size > LARGE {
            true if high < size / 8.0 => (Third::Confidence, "it is never negative, and small beside x and y"),
            false if high <= 1.5 && !(fits_in_depth && high > low) => {
                (Third::Confidence, "it lies between 0 and about 1")
            }
            _ => (Third::Depth, "it is on the scale of x and y"),
        };
    }
    // MediaPipe's image landmarks: z is 0 at the hips, though x and y are not.
    let hips = skeleton.map(|skeleton| hips(&skeleton.arrange(deep), skeleton.layout));
    let off = |dim: usize| quantile(hips.as_ref()?.poses().map(|hip| hip[dim].abs()), 0.9);
    let is_relative = off(2).zip(off(1)).is_some_and(|(z, y)| z < 0.02 * size && y > 0.1 * size);
    let in_image = quantile(sample.channel(0).chain(sample.channel(1)), 0.1).is_some_and(|low| low > 0.0);
    if (is_relative && in_image) || (size > LARGE && high - low < size / 20.0) {
        return (Third::Ignore, "x and y are places in the image, and z is on another scale or relative to the hips");
    }
    (Third::Depth, "it is on the scale of x and y")
}

/// `None` for pixels, which need no remark.
fn judge_image_units(poses: &Track) -> Option<(Units, &'static str)> {
    let [low, high] = [0.1, 0.9].map(|share| quantile(poses.coords.iter().copied(), share));
    match (low?, high?) {
        (low, high) if low < -3.0 || high > 3.0 => None,
        (low, _) if low < -0.02 => Some((Units::Centred, "x and y lie between about -1 and 1")),
        _ => Some((Units::Normalised, "x and y lie between about 0 and 1")),
    }
}

/// The unit in which the person is between a child and a very tall adult. `scale` is units in a metre.
fn judge_length_units(scale: f32) -> (Units, &'static str) {
    let suits = |units: &Units| {
        // An inch is taken only for an adult, as animation rigs use many scales near it.
        let heights = if *units == Units::Inches { 0.85..1.15 } else { 0.55..1.4 };
        units.metres().is_some_and(|metres| heights.contains(&(scale * metres)))
    };
    let found = [Units::Metres, Units::Centimetres, Units::Millimetres, Units::Inches].into_iter().find(suits);
    found.map_or((Units::Body, "no usual unit gives a human height"), |units| (units, "it gives a human height"))
}
