//! Poses from the user's videos or camera: what is on view while they are found, and what becomes of them.

use std::sync::Arc;

use fallscope_core::{FrameRate, ImageSize};
use fallscope_pipeline::predict::{bundled, time_left};
use futures_util::future::{AbortHandle, abortable};
use leptos::{prelude::*, task::spawn_local};
use web_sys::ImageBitmap;

use super::App;
use crate::{
    browser::{
        assets,
        estimator::{Estimator, Seen},
        webcam::Webcam,
    },
    messages::{CAMERA, Command, Opening, PageFile, Progress, Scene, Step, Waiting},
};

/// The seconds after which the camera stops by itself, which keeps its poses to 90 MB.
const LONGEST: f64 = 2.0 * 3600.0;
/// A longer wait for a picture, as when the device slept, counts as this many seconds.
const LONGEST_PAUSE: f64 = 5.0;
const NOT_IN_SINGLE_FILE: &str = "This single file holds no pose estimator, so it cannot find poses in a video or use \
    the camera; the hosted page can. Here, open a video together with its pose file.";

/// Where the pictures come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Camera,
    Videos,
}

/// The latest picture, with each joint's x and y in shares of it and its visibility.
#[derive(Clone)]
pub struct Glimpse {
    pub picture: ImageBitmap,
    pub size: [f32; 2],
    pub landmarks: Vec<f32>,
}

/// The state of a capture.
#[derive(Clone, Copy, Default)]
pub struct Capture {
    /// `None` while there is none.
    pub source: RwSignal<Option<Source>>,
    pub progress: RwSignal<Option<Progress>>,
    pub glimpse: RwSignal<Option<Glimpse>>,
    /// The labels so far.
    pub scene: RwSignal<Option<Arc<Scene>>>,
    /// Whether the poses that are open were estimated here, and so are in no file yet.
    pub is_unsaved: RwSignal<bool>,
    task: StoredValue<Option<AbortHandle>>,
    /// What to open beside the poses, once the worker has written them.
    waiting: StoredValue<Option<Waiting>>,
    problems: StoredValue<Vec<String>>,
}

impl Capture {
    /// Switches the camera and the estimator off.
    fn halt(self) {
        self.task.write_value().take().inspect(AbortHandle::abort);
        self.source.set(None);
    }

    /// Ends any capture, and forgets what it has found.
    pub(super) fn discard(self) {
        self.halt();
        self.waiting.set_value(None);
    }

    fn say(self, doing: String, share: Option<f64>) {
        self.progress.set(Some(Progress { doing, share }));
    }
}

fn seconds() -> f64 {
    window().performance().map_or(0.0, |clock| clock.now() / 1000.0)
}

impl App {
    /// Watches the camera until [`Self::stop_capture`].
    pub fn start_camera(self) {
        self.start_capture(Source::Camera, Waiting { files: Vec::new(), how: Opening::Open, videos: Vec::new() });
    }

    pub(super) fn start_capture(self, source: Source, waiting: Waiting) {
        if !assets::is_hosted() {
            return self.failure.set(Some(NOT_IN_SINGLE_FILE.into()));
        }
        if source == Source::Videos {
            self.begin();
        } else if untrack(|| self.is_busy()) {
            self.send(Command::Cancel);
        }
        let (capture, videos) = (self.capture, waiting.videos.clone());
        let (task, handle) = abortable(async move {
            self.send(Command::Capture(Step::Start(assets::weights(bundled::ALL[0].name).await?)));
            if source == Source::Camera { self.watch().await } else { self.read(videos).await }
        });
        capture.halt();
        capture.task.set_value(Some(handle));
        capture.waiting.set_value(Some(waiting));
        capture.problems.set_value(Vec::new());
        capture.glimpse.set(None);
        capture.scene.set(None);
        capture.say("Loading the pose estimator".into(), None);
        capture.source.set(Some(source));
        self.playback.playing.set(false);
        self.failure.set(None);
        spawn_local(async move {
            let Ok(result) = task.await else { return };
            capture.problems.write_value().extend(result.err());
            self.end_capture();
        });
    }

    /// Ends the capture at the user's wish, and opens what it has found.
    pub fn stop_capture(self) {
        if self.capture.source.get_untracked() == Some(Source::Videos) {
            let notice = "Estimation was stopped early: any poses here are only of what it had reached.";
            self.capture.problems.write_value().push(notice.into());
        }
        self.end_capture();
    }

    fn end_capture(self) {
        self.capture.halt();
        self.begin();
        self.send(Command::Capture(Step::End));
    }

    /// Opens the files that the worker has made of a capture.
    pub(super) fn open_captured(self, results: Vec<Result<PageFile, String>>) {
        let Some(Waiting { mut files, how, .. }) = self.capture.waiting.write_value().take() else { return };
        let (mut problems, before) = (self.capture.problems.get_value(), files.len());
        for result in results {
            result.map_or_else(|problem| problems.push(problem), |file| files.push(file));
        }
        if files.len() > before {
            self.open(async { Ok(files) }, how);
            self.capture.is_unsaved.set(true);
        } else {
            // Nothing changes, but work that the capture overtook has to end.
            self.choose(|_| {});
        }
        self.failure.set((!problems.is_empty()).then(|| problems.join("\n")));
    }

    fn begin_take(self, path: String, fps: FrameRate, size: ImageSize) {
        self.capture.scene.set(None);
        self.send(Command::Capture(Step::Take { path, fps, size }));
    }

    fn see(self, Seen { picture, time, landmarks }: Seen) {
        let size = [picture.width() as f32, picture.height() as f32];
        let before = self.capture.glimpse.write().replace(Glimpse { picture, size, landmarks: landmarks.0.to_vec() });
        before.inspect(|glimpse| glimpse.picture.close());
        self.send(Command::Capture(Step::Pose(time, landmarks)));
    }

    async fn read(self, videos: Vec<PageFile>) -> Result<(), String> {
        let (mut estimator, started) = (Estimator::load().await?, seconds());
        for (index, video @ PageFile { path, blob }) in videos.iter().enumerate() {
            let read = async {
                let film = estimator.open(blob.clone()).await?;
                self.begin_take(video.stem_path().into(), film.fps, film.size);
                while let Some(seen) = estimator.next().await? {
                    let share = (index as f64 + seen.time / film.fps.seconds(film.frames)) / videos.len() as f64;
                    let left = time_left(seconds() - started, share).map(|left| format!(", {left}"));
                    self.capture.say(format!("Finding poses in {path}{}", left.unwrap_or_default()), Some(share));
                    self.see(seen);
                }
                Ok(())
            };
            let remedy = "MP4 with H.264 and WebM work in most browsers";
            let problem =
                read.await.err().map(|why: String| format!("{path}: {}; {remedy}", why.trim_end_matches('.')));
            self.capture.problems.write_value().extend(problem);
        }
        Ok(())
    }

    async fn watch(self) -> Result<(), String> {
        self.capture.say("Waiting for the camera".into(), None);
        let camera = Webcam::open().await?;
        self.capture.say("Loading the pose estimator".into(), None);
        let mut estimator = Estimator::load().await?;
        // The first picture takes many times as long as the others.
        estimator.look(camera.picture().await?, 0.0).await?;
        self.capture.progress.set(None);

        let (mut size, mut takes, mut time, mut total, mut clock) = (None, 0, 0.0, 0.0, seconds());
        while total < LONGEST {
            let step = (seconds() - clock).min(LONGEST_PAUSE);
            (time, total, clock) = (time + step, total + step, seconds());
            if size.replace(camera.size()) != size {
                (takes, time) = (takes + 1, 0.0);
                let name = if takes == 1 { CAMERA.into() } else { format!("{CAMERA}-{takes}") };
                self.begin_take(name, FrameRate::ASSUMED, camera.size());
            }
            let seen = estimator.look(camera.picture().await?, time).await?;
            seen.into_iter().for_each(|seen| self.see(seen));
        }
        Err("The camera stopped after two hours, the longest that it records.".into())
    }
}
