//! What the page needs from the browser, apart from markup.

pub mod assets;
pub mod buffers;
pub mod connection;
pub mod download;
pub mod estimator;
pub mod files;
pub mod measure;
pub mod webcam;

use gloo::utils::window;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::UrlSearchParams;

/// What a thrown value says.
pub fn describe(thrown: JsValue) -> String {
    let message = thrown.dyn_ref::<js_sys::Error>().map(|error| error.message().into());
    message.or_else(|| thrown.as_string()).unwrap_or_else(|| format!("{thrown:?}"))
}

/// Whether a media query holds.
pub fn prefers(query: &str) -> bool {
    window().match_media(query).ok().flatten().is_some_and(|list| list.matches())
}

fn query() -> Result<UrlSearchParams, JsValue> {
    UrlSearchParams::new_with_str(&window().location().search()?)
}

/// A parameter of the page's address.
pub fn parameter(name: &str) -> Option<String> {
    query().ok()?.get(name)
}

/// Sets or removes parameters of the page's address, without a new entry in the history.
pub fn set_parameters(values: &[(&str, Option<String>)]) -> Result<(), JsValue> {
    let query = query()?;
    for (name, value) in values {
        match value {
            Some(value) => query.set(name, value),
            None => query.delete(name),
        }
    }
    let url = web_sys::Url::new(&window().location().href()?)?;
    url.set_search(&String::from(query.to_string()));
    window().history()?.replace_state_with_url(&JsValue::NULL, "", Some(&url.href()))
}
