//! `fallscope.measure`, with which scripts time a network in the page's own worker. `docs/page.md` describes it.

use std::collections::BTreeMap;

use js_sys::{Array, Object, Promise, Reflect};
use leptos::prelude::UpdateValue;
use serde::Deserialize;
use serde_wasm_bindgen::preserve;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, future_to_promise};

use super::{assets, describe, files};
use crate::{
    messages::{Choices, Command, Measure, ModelSetting},
    state::App,
};

#[derive(Deserialize)]
struct Request {
    #[serde(with = "preserve")]
    files: Array,
    model: Option<String>,
    backend: Option<String>,
    repeats: Option<u32>,
    threads: Option<u32>,
    stride: Option<u32>,
    /// By the names of the command line's flags, such as `fps` and `size`.
    hints: Option<BTreeMap<String, String>>,
}

/// Puts the function on the window.
pub fn expose(app: App) -> Result<(), JsValue> {
    let function = Closure::<dyn Fn(JsValue) -> Promise>::new(move |request| {
        future_to_promise(async move { measure(app, request).await.map_err(|problem| JsError::new(&problem).into()) })
    });
    let api = Object::new();
    Reflect::set(&api, &"measure".into(), &function.into_js_value())?;
    Reflect::set(&js_sys::global(), &"fallscope".into(), &api).map(drop)
}

async fn measure(app: App, request: JsValue) -> Result<JsValue, String> {
    let request: Request = serde_wasm_bindgen::from_value(request).map_err(|error| error.to_string())?;
    let mut choices = Choices::default();
    choices.backend = request.backend.as_deref().unwrap_or("auto").parse()?;
    choices.set_model_setting(ModelSetting::Stride, &request.stride.map_or_default(|stride| stride.to_string()))?;
    for (name, value) in request.hints.unwrap_or_default() {
        choices.set_hint(name.parse().map_err(|error: fallscope_core::ParseError| error.to_string())?, &value)?;
    }
    let weights = match request.model.as_ref().or(choices.models.first()) {
        Some(name) => Some(assets::weights(name).await?),
        None => None,
    };
    let files = request.files.into_iter().map(|file| file.dyn_into().map(files::named)).collect::<Result<_, _>>();
    let files = files.map_err(|_| "`files` must hold File objects")?;
    let (repeats, threads) = (request.repeats.unwrap_or(1), request.threads.unwrap_or(1));
    ask(app, Measure { files, weights, choices, repeats, threads }).await
}

/// The worker's [`Measured`](crate::messages::Measured), as scripts get it.
pub async fn ask(app: App, request: Measure) -> Result<JsValue, String> {
    let answer = Promise::new(&mut |done, failed| app.measuring.update_value(|queue| queue.push_back((done, failed))));
    app.send(Command::Measure(Box::new(request)));
    JsFuture::from(answer).await.map_err(describe)
}
