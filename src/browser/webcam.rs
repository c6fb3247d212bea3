//! The user's camera.

use fallscope_core::ImageSize;
use futures_channel::oneshot;
use gloo::utils::{document, window};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::{DomException, HtmlVideoElement, ImageBitmap, MediaStream, MediaStreamConstraints, MediaStreamTrack};

use super::describe;

/// A camera, which is on for as long as this lives.
pub struct Webcam {
    stream: MediaStream,
    video: HtmlVideoElement,
}

impl Webcam {
    /// Asks the user for it.
    pub async fn open() -> Result<Self, String> {
        if !window().is_secure_context() {
            return Err("Browsers allow a camera only on https and on localhost.".into());
        }
        // In a task of its own, so that a camera that is granted after the caller has gone is switched off again.
        let (sender, receiver) = oneshot::channel();
        spawn_local(async { drop(sender.send(Self::ask().await)) });
        receiver.await.unwrap_or(Err(JsValue::NULL)).map_err(|thrown| {
            match thrown.dyn_ref().map(DomException::name).as_deref() {
                Some("NotAllowedError") => {
                    "The camera was not allowed. Allow it beside the address, and try again.".into()
                }
                Some("NotFoundError") => "This device has no camera. A video file works too.".into(),
                Some("NotReadableError") => "The camera is in use by another program.".into(),
                _ => format!("The camera could not start: {}", describe(thrown)),
            }
        })
    }

    async fn ask() -> Result<Self, JsValue> {
        let (wanted, video) = (MediaStreamConstraints::new(), document().create_element("video")?.unchecked_into());
        wanted.set_video(&JsValue::TRUE);
        let stream = window().navigator().media_devices()?.get_user_media_with_constraints(&wanted)?;
        let camera = Self { stream: JsFuture::from(stream).await?.unchecked_into(), video };
        camera.video.set_attribute("playsinline", "")?;
        camera.video.set_muted(true);
        camera.video.set_src_object(Some(&camera.stream));
        JsFuture::from(camera.video.play()?).await?;
        Ok(camera)
    }

    /// The size of its pictures, which changes when a phone is turned.
    pub fn size(&self) -> ImageSize {
        ImageSize { width: self.video.video_width(), height: self.video.video_height() }
    }

    /// What it sees now.
    pub async fn picture(&self) -> Result<ImageBitmap, String> {
        if !self.stream.active() {
            return Err("The camera was switched off or unplugged.".into());
        }
        let picture = window().create_image_bitmap_with_html_video_element(&self.video).map_err(describe)?;
        Ok(JsFuture::from(picture).await.map_err(describe)?.unchecked_into())
    }
}

impl Drop for Webcam {
    fn drop(&mut self) {
        self.stream.get_tracks().iter().for_each(|track| track.unchecked_into::<MediaStreamTrack>().stop());
    }
}
