//! Gathers the poses that the page estimates into files, and labels them as they come.

use std::{cell::Cell, collections::VecDeque, rc::Rc};

use fallscope_core::{FrameRate, Probabilities, Timeline};
use fallscope_pipeline::{
    open::Library,
    predict::{Architecture, tcn},
};

use super::{
    exports::pose_file,
    models::{self, Loaded},
    post,
    scene::chances,
    session,
};
use crate::{
    logic::take::Take,
    messages::{Event, Lane, LaneKind, PageFile, PoseFormat, Scene, Step},
};

/// The seconds whose probabilities the page is sent.
const RECENT: f64 = 20.0;

/// A recording in the making, and its labels so far.
struct Live {
    path: String,
    fps: FrameRate,
    take: Take,
    stream: tcn::Stream,
    labels: Timeline,
    /// Shaped (frame, class), up to the last label.
    recent: VecDeque<f32>,
    /// The latest of the labelled frames that shows somebody.
    last_seen: Option<usize>,
}

struct Capture {
    model: Rc<Loaded>,
    live: Option<Live>,
    /// The file of each finished recording, or why it has none.
    done: Vec<Result<PageFile, String>>,
}

thread_local! {
    static CAPTURE: Cell<Option<Capture>> = Cell::default();
}

/// Takes the next step.
pub async fn take(step: Step) -> Result<(), String> {
    let mut capture = match (&step, CAPTURE.take()) {
        (Step::Start(weights), _) => {
            let (choices, nothing) = (session(|session| session.choices.clone()), Library::default());
            let model = models::load(&weights.path, &nothing, std::slice::from_ref(weights), &choices);
            Capture { model: model.await?, live: None, done: Vec::new() }
        }
        (_, Some(capture)) => capture,
        (Step::End, None) => {
            post(Event::Captured(Vec::new()));
            return Ok(());
        }
        (_, None) => return Ok(()),
    };
    let mut result = Ok(());
    match step {
        Step::Start(_) => {}
        Step::Take { path, fps, size } => {
            capture.finish();
            let card = capture.model.predictor.card();
            let Architecture::Tcn(network) = &card.architecture else { return Err("only the TCN runs live".into()) };
            let take = Take::new(path.rsplit('/').next().unwrap_or_default().into(), fps, size);
            let (stream, labels) = (tcn::Stream::new(network, &card.classes, fps), Timeline::default());
            capture.live = Some(Live { path, fps, take, stream, labels, recent: VecDeque::new(), last_seen: None });
        }
        Step::Pose(time, landmarks) => {
            if let Some(live) = &mut capture.live {
                result = live.add(time, &landmarks.0.to_vec(), &capture.model).await;
            }
        }
        Step::End => {
            capture.finish();
            post(Event::Captured(capture.done));
            return Ok(());
        }
    }
    CAPTURE.set(Some(capture));
    result
}

impl Capture {
    fn finish(&mut self) {
        self.done.extend(self.live.take().map(|Live { path, take, .. }| {
            let recording = take.finish();
            if !(0..recording.frames).any(|frame| recording.poses.tracks[0].is_seen(frame)) {
                return Err(format!(
                    "{path}: nobody was found. The estimator needs a face and most of a body in view."
                ));
            }
            pose_file(&path, recording, PoseFormat::Npz)
        }));
    }
}

impl Live {
    async fn add(&mut self, time: f64, landmarks: &[f32], model: &Loaded) -> Result<(), String> {
        let poses = self.take.add(time, landmarks.as_chunks().0.to_vec());
        let track = tcn::track(&poses, 0).map_err(|error| error.to_string())?;
        track.span().range().for_each(|frame| self.stream.push(tcn::views(&track, poses.space, frame)));
        let labelled = model.predictor.advance(&mut self.stream).await.map_err(|error| error.to_string())?;
        if labelled.labels.is_empty() {
            return Ok(());
        }
        let card = model.predictor.card();
        let classes = card.classes.len();
        for (label, row) in labelled.labels.into_iter().zip(labelled.probabilities.chunks_exact(classes)) {
            let frame = self.labels.frames();
            self.last_seen = self.take.is_seen(frame).then_some(frame).or(self.last_seen);
            // Somebody who falls out of view is followed for as long as the network is asked about them.
            let patience = self.fps.frames(tcn::RATE.seconds(tcn::PATIENCE));
            let is_known = self.last_seen.is_some_and(|seen| frame - seen <= patience);
            self.labels.push(is_known.then_some(label), 1);
            self.recent.extend(row.iter().map(|&chance| if is_known { chance } else { f32::NAN }));
        }
        self.recent.drain(..self.recent.len().saturating_sub(self.fps.frames(RECENT) * classes));

        let (frames, rows) =
            (self.labels.frames(), Probabilities { classes, values: self.recent.iter().copied().collect() });
        post(Event::Live(Box::new(Scene {
            map: None,
            recording: self.path.clone(),
            frames,
            fps: self.fps,
            lanes: vec![Lane::new(&card.name, LaneKind::Leading, &card.classes, self.labels.clone())],
            chances: Some(chances(&card.classes, &rows, (frames - self.recent.len() / classes) as i64)),
            notes: Vec::new(),
        })));
        Ok(())
    }
}
