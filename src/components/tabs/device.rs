//! Times the bundled models on this device, and gives the result as text to pass on.

use fallscope_pipeline::predict::{Choice, bundled};
use fallscope_score::words::number;
use gloo::utils::window;
use leptos::{prelude::*, task::spawn_local};
use wasm_bindgen_futures::JsFuture;

use crate::{
    browser::{assets, describe, measure},
    components::widgets::{button, hint, part},
    messages::{Choices, Measure, Measured},
    samples::Sample,
    state::{App, use_app},
};

/// The models that are timed, and the sample that they run on.
const MODELS: [&str; 2] = ["tcn", "cnn1d"];
const SAMPLE: &str = "stitched";
/// The first run, which compiles the kernels, does not count.
const REPEATS: u32 = 4;

/// The button, and what it has found.
pub fn device() -> AnyView {
    let app = use_app();
    let (text, status, is_running) = (RwSignal::new(String::new()), RwSignal::new(""), RwSignal::new(false));
    let start = move || {
        if is_running.get_untracked() {
            return;
        }
        is_running.set(true);
        status.set("Measuring…");
        spawn_local(async move {
            // The tab may have been left meanwhile.
            let result = benchmark(app, |line| _ = text.try_update(|text| *text += &format!("{line}\n"))).await;
            result.unwrap_or_else(|problem| app.failure.set(Some(problem)));
            is_running.try_set(false);
            status.try_set("");
        });
        text.set(String::new());
    };
    let copy = move || {
        spawn_local(async move {
            let written = JsFuture::from(window().navigator().clipboard().write_text(&text.get_untracked())).await;
            match written {
                Ok(_) => _ = status.try_set("Copied"),
                Err(thrown) => app.failure.set(Some(describe(thrown))),
            }
        });
    };
    // Only secure pages have a clipboard; the text can still be selected.
    let can_copy = move || !is_running.get() && !text.read().is_empty() && window().is_secure_context();
    let controls = view! {
        <div class="row">
            {button("Benchmark this device", start)}
            {move || can_copy().then(|| button("Copy the result", copy))}
            <span class="muted" role="status">{status}</span>
        </div>
        <pre class="benchmark" data-testid="benchmark">{text}</pre>
    };
    let about = hint("Runs two bundled models on a sample with each processor. The result is sent nowhere.");
    part("This device", vec![about, controls.into_any()])
}

async fn benchmark(app: App, say: impl Fn(String)) -> Result<(), String> {
    let files = Sample::find(SAMPLE).ok_or("the sample is missing")?.files().await?;
    let cores = window().navigator().hardware_concurrency() as u32;
    say(format!("Fallscope {} on {cores} cores, in windows a second", env!("CARGO_PKG_VERSION")));
    say(window().navigator().user_agent().map_err(describe)?);
    let mut processors = vec![(Choice::Cpu, 1), (Choice::Cpu, cores.clamp(1, 4)), (Choice::Gpu, 1)];
    processors.dedup();
    for model in MODELS.iter().filter_map(|name| bundled::find(name)) {
        let weights = Some(assets::weights(model.name).await?);
        for &(backend, threads) in &processors {
            let mut choices = Choices::default();
            choices.backend = backend;
            let request =
                Measure { files: files.clone(), weights: weights.clone(), choices, repeats: REPEATS, threads };
            let measured = measure::ask(app, request).await;
            let result =
                measured.and_then(|value| serde_wasm_bindgen::from_value(value).map_err(|error| error.to_string()));
            say(match result {
                Ok(Measured { details, windows, milliseconds, .. }) => {
                    let best = milliseconds[1..].iter().copied().fold(f64::INFINITY, f64::min);
                    format!("{}: {} on {details}", model.name, number((1000.0 * f64::from(windows) / best) as u64))
                }
                Err(problem) => format!("{}: not on the {backend}: {problem}", model.name),
            });
        }
    }
    Ok(())
}
