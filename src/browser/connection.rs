//! Starts the worker and carries messages to and from it.

use gloo::{
    events::{EventListener, EventListenerOptions},
    file::{Blob, ObjectUrl},
    utils::document,
};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{ErrorEvent, HtmlScriptElement, MessageEvent, Worker};

use super::{assets, describe};
use crate::messages::{Command, Event, pack};

/// Follows the bindings in the worker's script. Its first message is the page's own compiled module, and the script
/// itself: on `file://` a worker may not start another from an address that the page made.
const START: &str = r#"
addEventListener("message", ({data: [module, ownScript]}) => {
  self.ownScript = ownScript;
  wasm_bindgen.initSync({module});
}, {once: true});
addEventListener("unhandledrejection", (event) => reportError(event.reason));"#;

/// The page's end of a worker, which ends with it.
pub struct Connection {
    worker: Worker,
    _script: ObjectUrl,
    _listeners: [EventListener; 2],
}

impl Connection {
    /// Starts a worker from a blob, the only kind that a page on `file://` may start. `crashed` is told why it stopped.
    pub async fn open(
        receive: impl Fn(Event) + 'static,
        crashed: impl Fn(String) + Copy + 'static,
    ) -> Result<Self, String> {
        let element = document().get_element_by_id("bindings").ok_or("the page has no script called `bindings`")?;
        let bindings = match element.get_attribute("src") {
            Some(path) => assets::fetch(&path).await?.into(),
            None => element.unchecked_into::<HtmlScriptElement>().text().map_err(describe)?.into(),
        };
        // A blob has no folder, and a release's bindings fetch a part of the module from the page's.
        let address = js_sys::JSON::stringify(&document().url().map_err(describe)?.into()).map_err(describe)?;
        let parts = js_sys::Array::of2(&bindings, &format!("\nself.pageAddress = {address};{START}").into());
        let kind = web_sys::BlobPropertyBag::new();
        kind.set_type("text/javascript");
        let script = web_sys::Blob::new_with_blob_sequence_and_options(&parts, &kind).map_err(describe)?;
        Self::start(script, receive, crashed)
    }

    /// Inside a worker, starts another like it.
    pub fn nested(
        receive: impl Fn(Event) + 'static,
        crashed: impl Fn(String) + Copy + 'static,
    ) -> Result<Self, String> {
        let script = js_sys::Reflect::get(&js_sys::global(), &"ownScript".into()).map_err(describe)?;
        Self::start(script.unchecked_into(), receive, crashed)
    }

    fn start(
        script: web_sys::Blob,
        receive: impl Fn(Event) + 'static,
        crashed: impl Fn(String) + Copy + 'static,
    ) -> Result<Self, String> {
        let address = ObjectUrl::from(Blob::from(script.clone()));
        let worker = Worker::new(&address).map_err(describe)?;
        worker.post_message(&js_sys::Array::of2(&wasm_bindgen::module(), &script)).map_err(describe)?;

        let messages = EventListener::new(&worker, "message", move |message| {
            match serde_wasm_bindgen::from_value(message.unchecked_ref::<MessageEvent>().data()) {
                Ok(event) => receive(event),
                Err(error) => crashed(error.to_string()),
            }
        });
        let errors = EventListener::new_with_options(
            &worker,
            "error",
            EventListenerOptions::enable_prevent_default(),
            move |error| {
                // Or a helper's error would also count as that of the worker which started it.
                if web_sys::window().is_none() {
                    error.prevent_default();
                }
                crashed(error.dyn_ref().map_or_else(|| "it could not start".into(), ErrorEvent::message));
            },
        );
        Ok(Self { worker, _script: address, _listeners: [messages, errors] })
    }

    /// Posts a command. Commands arrive in order.
    pub fn send(&self, command: &Command) -> Result<(), JsValue> {
        let (message, buffers) = pack(command)?;
        self.worker.post_message_with_transfer(&message, &buffers)
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.worker.terminate();
    }
}
