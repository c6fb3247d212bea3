//! Finds the recordings in a clip, which for an array means settling its axes.

use std::sync::Arc;

use super::{
    Answer, Assumption, Axes, Clip, Detections, Hints, Question, Setting,
    axes::View,
    clip::Body,
    convention::Convention,
    sample::Sample,
    skeleton::{self, MARGIN, MISFIT},
};
use crate::{Error, Result, shape_text};

/// Where one recording's detections are.
#[derive(Clone, Debug)]
#[allow(clippy::large_enum_variant, reason = "there is one for each recording")]
pub(super) enum Data {
    Parsed(Arc<Detections>),
    Stored { coords: View, scores: Option<View>, index: usize },
}

impl Data {
    /// Frames, joints and numbers a joint.
    pub fn shape(&self) -> (usize, usize, usize) {
        match self {
            Self::Parsed(detections) => (detections.frames, detections.joints, detections.channels),
            Self::Stored { coords, scores, .. } => {
                let extents = coords.extents();
                (extents.frames, extents.joints, extents.channels + usize::from(scores.is_some()))
            }
        }
    }

    pub fn detections(&self) -> Result<Arc<Detections>> {
        match self {
            Self::Parsed(detections) => Ok(Arc::clone(detections)),
            Self::Stored { coords, scores, index } => {
                coords.detections(scores.as_ref(), *index, 0..self.shape().0).map(Arc::new)
            }
        }
    }

    /// Up to `count` poses from across the recording, read in short stretches if it is long and still in its file.
    pub fn sample(&self, count: usize) -> Result<Sample> {
        const STRETCH: usize = 8;
        let (frames, joints, channels) = self.shape();
        let mut sample = Sample::new(joints, channels);
        if let Self::Stored { coords, scores, index } = self
            && frames > 4 * Sample::POSES
        {
            let (coords, scores) = (coords.decoded()?, scores.as_ref().map(View::decoded).transpose()?);
            let stretches = count.div_ceil(STRETCH);
            for start in (0..stretches).map(|stretch| frames / stretches * stretch) {
                sample.add(&coords.detections(scores.as_ref(), *index, start..start + STRETCH)?, STRETCH);
            }
        }
        if sample.is_empty() {
            sample.add(&*self.detections()?, count);
        }
        Ok(sample)
    }
}

/// A recording whose axes are known.
pub(super) struct Draft<'a> {
    pub name: String,
    pub clip: &'a Clip,
    pub data: Data,
    pub axes: Option<Assumption>,
    pub question: Option<Question>,
}

/// One draft for each recording of a clip.
pub(super) fn drafts<'a>(clip: &'a Clip, hints: &Hints) -> Result<Vec<Draft<'a>>> {
    let (coords, scores, prescribed) = match &clip.body {
        Body::Stored { coords, scores, axes } => (coords, scores, axes.as_ref()),
        Body::Parsed(detections) => {
            let data = Data::Parsed(Arc::clone(detections));
            return Ok(vec![Draft { name: clip.name.clone(), clip, data, axes: None, question: None }]);
        }
    };
    let shape = shape_text(&coords.shape);
    // Lifted poses have been checked against the prescribed axes, and confirm them.
    let hinted = hints.axes.iter().filter(|_| clip.lifted.is_none());
    let given = hinted.chain(prescribed).map(|axes| axes.views(coords)).find(|views| !views.is_empty());
    let is_given = given.is_some();
    let views = match (given, &hints.axes) {
        (Some(views), _) => views,
        (None, Some(axes)) => return Err(Error::new(format!("an array of shape {shape} cannot have the axes {axes}"))),
        (None, None) => Axes::guesses(coords),
    };
    let (view, question) = choose(views, clip, hints)?.ok_or_else(|| {
        Error::new(format!("an array of shape {shape} is not poses in any usual order of axes")).remedy("give --axes")
    })?;
    let scores = scores.as_ref().map(|scores| {
        let mismatch = || format!("the scores have shape {} and the keypoints {shape}", shape_text(&scores.shape));
        view.scores(scores).filter(|_| view.extents().channels < 4).ok_or_else(|| Error::new(mismatch()))
    });
    let (scores, count) = (scores.transpose()?, view.extents().recordings);
    let axes = (!is_given).then(|| Assumption::new(Setting::Axes, &view.axes, "it suits the shape and the poses"));
    let draft = |index| Draft {
        name: if count > 1 { format!("{}/{index}", clip.name) } else { clip.name.clone() },
        clip,
        data: Data::Stored { coords: view.clone(), scores: scores.clone(), index },
        axes: axes.clone(),
        question: question.clone(),
    };
    Ok((0..count).map(draft).collect())
}

/// The view in which the poses look most like bodies, with a question if another looks as much so.
fn choose(mut views: Vec<View>, clip: &Clip, hints: &Hints) -> Result<Option<(View, Option<Question>)>> {
    views.first().map(View::check).transpose()?;
    views.retain(|view| view.check().is_ok());
    if views.len() < 2 {
        return Ok(views.pop().map(|view| (view, None)));
    }
    let mut judged = Vec::new();
    for view in views {
        let sample = Data::Stored { coords: view.clone(), scores: None, index: 0 }.sample(Sample::POSES / 4)?;
        let best = skeleton::ranked(&sample.track(2)).first().copied();
        let convention = Convention::settle(&sample, &clip.stated, hints).ok();
        let preview = best.zip(convention).and_then(|((layout, _), convention)| convention.preview(&sample, layout));
        judged.push((best.map_or(f32::MAX, |best| best.1), Answer { value: view.axes.to_string(), preview }, view));
    }
    judged.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (best, view) = (judged[0].0, judged[0].2.clone());
    judged.retain(|(misfit, answer, _)| (best > MISFIT || misfit - best < MARGIN) && answer.preview.is_some());
    judged.dedup_by(|a, b| a.1.value == b.1.value);
    let question = (judged.len() > 1).then(|| Question {
        setting: Setting::Axes,
        text: "the array's axes can be read in more than one way".to_owned(),
        answers: judged.into_iter().map(|(_, answer, _)| answer).collect(),
    });
    Ok(Some((view, question)))
}
