//! The page's end of `www/estimator/worker.js`, which finds a person's joints in pictures.

use fallscope_core::{FrameRate, ImageSize};
use futures_channel::mpsc::{UnboundedReceiver, unbounded};
use futures_util::StreamExt;
use gloo::{
    events::EventListener,
    file::{Blob, ObjectUrl},
    utils::window,
};
use serde::{Deserialize, Serialize};
use serde_wasm_bindgen::preserve;
use wasm_bindgen::JsCast;
use web_sys::{ErrorEvent, ImageBitmap, MessageEvent, Url, Worker, WorkerOptions};

use super::describe;
use crate::messages::Floats;

#[derive(Serialize)]
enum Question {
    Load,
    Open(#[serde(with = "preserve")] web_sys::Blob),
    Next,
    Look {
        #[serde(with = "preserve")]
        picture: ImageBitmap,
        time: f64,
    },
}

#[derive(Deserialize)]
enum Answer {
    Ready,
    Opened(Film),
    Seen(Seen),
    Ended,
    Failed(String),
}

/// What a video file holds.
#[derive(Deserialize)]
pub struct Film {
    pub fps: FrameRate,
    pub frames: usize,
    pub size: ImageSize,
}

/// One picture, with what was found in it.
#[derive(Deserialize)]
pub struct Seen {
    #[serde(with = "preserve")]
    pub picture: ImageBitmap,
    /// Seconds from the start.
    pub time: f64,
    /// Each joint's x and y in shares of the picture, and its visibility. Empty if nobody was found.
    pub landmarks: Floats,
}

/// The worker, which ends with this.
pub struct Estimator {
    worker: Worker,
    answers: UnboundedReceiver<Answer>,
    _script: ObjectUrl,
    _listeners: [EventListener; 2],
}

impl Estimator {
    /// Fetches and starts MediaPipe.
    pub async fn load() -> Result<Self, String> {
        // A worker from a blob is bound by the page's content security policy. One from a file would be free of it.
        let script = Blob::new_with_options(r#"importScripts(name + "worker.js")"#, Some("text/javascript"));
        let (script, options) = (ObjectUrl::from(script), WorkerOptions::new());
        let folder = window().location().href().and_then(|page| Url::new_with_base("estimator/", &page));
        options.set_name(&folder.map_err(describe)?.href());
        let worker = Worker::new_with_options(&script, &options).map_err(describe)?;

        let (sender, answers) = unbounded();
        let listeners = ["message", "error"].map(|kind| {
            let sender = sender.clone();
            EventListener::new(&worker, kind, move |event| {
                event.prevent_default();
                let answer = match event.dyn_ref::<MessageEvent>() {
                    Some(message) => serde_wasm_bindgen::from_value(message.data()).map_err(|error| error.to_string()),
                    None => Err(event.dyn_ref().map_or_else(|| "it stopped".into(), ErrorEvent::message)),
                };
                sender.unbounded_send(answer.unwrap_or_else(Answer::Failed)).ok();
            })
        });
        let mut estimator = Self { worker, answers, _script: script, _listeners: listeners };
        let loaded = estimator.ask(Question::Load).await;
        loaded.map(|_| estimator).map_err(|why| format!("The pose estimator could not start: {why}"))
    }

    async fn ask(&mut self, question: Question) -> Result<Answer, String> {
        let message = serde_wasm_bindgen::to_value(&question).map_err(|error| error.to_string())?;
        let handed = js_sys::Array::new();
        if let Question::Look { picture, .. } = &question {
            handed.push(picture);
        }
        self.worker.post_message_with_transfer(&message, &handed).map_err(describe)?;
        match self.answers.next().await {
            Some(Answer::Failed(why)) => Err(why),
            answer => Ok(answer.unwrap_or(Answer::Ended)),
        }
    }

    /// Opens a video for [`Self::next`].
    pub async fn open(&mut self, video: web_sys::Blob) -> Result<Film, String> {
        match self.ask(Question::Open(video)).await? {
            Answer::Opened(film) => Ok(film),
            _ => Err("it could not be opened".into()),
        }
    }

    /// The video's next frame, until it ends.
    pub async fn next(&mut self) -> Result<Option<Seen>, String> {
        self.ask(Question::Next).await.map(Answer::seen)
    }

    /// Looks at a camera's picture, which takes a thirtieth of a second at least.
    pub async fn look(&mut self, picture: ImageBitmap, time: f64) -> Result<Option<Seen>, String> {
        self.ask(Question::Look { picture, time }).await.map(Answer::seen)
    }
}

impl Answer {
    fn seen(self) -> Option<Seen> {
        if let Self::Seen(seen) = self { Some(seen) } else { None }
    }
}

impl Drop for Estimator {
    fn drop(&mut self) {
        self.worker.terminate();
    }
}
