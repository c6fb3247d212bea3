//! The Fallscope page. One module is both the page and its worker, so it is downloaded and compiled once.

#[cfg(any(target_arch = "wasm32", test))]
#[cfg_attr(not(target_arch = "wasm32"), allow(dead_code, reason = "its callers need a browser"))]
mod logic;

#[cfg(target_arch = "wasm32")]
mod browser;
#[cfg(target_arch = "wasm32")]
mod components;
#[cfg(target_arch = "wasm32")]
mod draw;
#[cfg(target_arch = "wasm32")]
mod messages;
#[cfg(target_arch = "wasm32")]
mod samples;
#[cfg(target_arch = "wasm32")]
mod state;
#[cfg(target_arch = "wasm32")]
mod worker;

#[cfg(target_arch = "wasm32")]
fn main() {
    // Thrown from here, a panic's message reaches the console, and the page if it was the worker's.
    std::panic::set_hook(Box::new(|panic| wasm_bindgen::throw_str(&panic.to_string())));
    if web_sys::window().is_some() { leptos::mount::mount_to_body(components::Page) } else { worker::listen() }
}

#[cfg(not(target_arch = "wasm32"))]
fn main() {
    eprintln!(
        "This is the page, which runs in a browser: try `cargo xtask serve`. The command line is `-p fallscope`."
    );
}
