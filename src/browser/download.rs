//! Saves what the page made as a file.

use std::time::Duration;

use gloo::{
    file::{Blob, ObjectUrl},
    utils::document,
};
use leptos::prelude::set_timeout;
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
    set_timeout(move || drop(url), Duration::from_secs(60));
    Ok(())
}
