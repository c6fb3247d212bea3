//! Frees the browser's buffers without waiting for its collector.

use js_sys::{Array, ArrayBuffer};
use wasm_bindgen::{JsValue, UnwrapThrowExt};
use web_sys::{MessageChannel, MessagePort};

thread_local! {
    /// A port whose other end is closed.
    static DRAIN: MessagePort = {
        let channel = MessageChannel::new().unwrap_throw();
        channel.port2().close();
        channel.port1()
    };
}

/// Frees a buffer at once, by sending it nowhere. Chromium keeps one that came from a file or a message until its next
/// full collection, which a stream of them outruns by hundreds of megabytes.
pub fn free(buffer: &ArrayBuffer) {
    DRAIN.with(|drain| drain.post_message_with_transferable(&JsValue::NULL, &Array::of1(buffer)).ok());
}
