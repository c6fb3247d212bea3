//! Saves what the page made as a file.

use gloo::{
    file::{Blob, ObjectUrl},
    timers::callback::Timeout,
    utils::document,
};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::HtmlAnchorElement;

/// Offers `contents` as a download called `name`.
pub fn save(name: &str, contents: impl Into<Blob>) -> Result<(), JsValue> {
    let url = ObjectUrl::from(contents.into());
    let link: HtmlAnchorElement = document().create_element("a")?.unchecked_into();
    link.set_href(&url);
    link.set_download(name);
    link.click();
    // The browser reads the address some time after the click.
    Timeout::new(60_000, move || drop(url)).forget();
    Ok(())
}
