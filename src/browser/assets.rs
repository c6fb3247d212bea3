//! The page's own files: fetched from beside it when hosted, and held in elements of the single file.

use fallscope_pipeline::predict::bundled::{self, Bundled};
use gloo::utils::{document, window};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, Response, ServiceWorkerRegistration};

use super::describe;
use crate::messages::PageFile;

/// The file at `path`, relative to the page.
pub async fn fetch(path: &str) -> Result<Blob, String> {
    let inlined = document().get_element_by_id(path).and_then(|element| element.text_content());
    let blob = async {
        let request = window().fetch_with_str(inlined.as_deref().unwrap_or(path));
        let response: Response = JsFuture::from(request).await?.unchecked_into();
        if !response.ok() {
            return Err(JsValue::from(format!("the server answered {}", response.status())));
        }
        Ok(JsFuture::from(response.blob()?).await?.unchecked_into())
    };
    blob.await.map_err(|thrown| format!("{path} could not be loaded: {}", describe(thrown)))
}

/// Where a bundled model's file is.
pub fn weights_path(model: &Bundled) -> String {
    format!("weights/{}", model.file)
}

/// The file of the bundled model of this name, under that name.
pub async fn weights(name: &str) -> Result<PageFile, String> {
    let model = bundled::find(name).ok_or_else(|| format!("no model called `{name}` comes with Fallscope"))?;
    Ok(PageFile { path: name.into(), blob: fetch(&weights_path(model)).await? })
}

/// Whether this is the hosted page, and not the single file.
pub fn is_hosted() -> bool {
    matches!(document().query_selector("link[rel=manifest]"), Ok(Some(_)))
}

/// The address of the page's icon.
pub fn icon() -> Option<String> {
    document().query_selector("link[rel=icon]").ok()??.get_attribute("href")
}

/// Has the service worker store the page and the files at `paths`. Does nothing in the single file, or on a plain
/// HTTP host, where browsers allow no service worker.
pub async fn keep_offline(paths: impl Iterator<Item = String>) -> Result<(), JsValue> {
    if !is_hosted() || !window().is_secure_context() {
        return Ok(());
    }
    let container = window().navigator().service_worker();
    JsFuture::from(container.register("service-worker.js")).await?;
    let registration: ServiceWorkerRegistration = JsFuture::from(container.ready()?).await?.unchecked_into();

    // A release has two modules, and its first script names the one that it started.
    let module = gloo::utils::body().get_attribute("data-module");
    let own = ["./", "index.html", "fallscope-page.js", module.as_deref().unwrap_or("fallscope-page_bg.wasm")];
    let addresses: js_sys::Array = own.into_iter().map(JsValue::from).collect();
    for link in document().query_selector_all("link[href]")?.values() {
        addresses.push(&link?.unchecked_into::<web_sys::Element>().get_attribute("href").into());
    }
    paths.for_each(|path| _ = addresses.push(&path.into()));
    registration.active().map_or(Ok(()), |worker| worker.post_message(&addresses))
}
