//! For views that come and go while the signals that they read stay.

use leptos::{
    prelude::on_cleanup,
    reactive::graph::{Observer, Subscriber},
};

/// Gives `value`, and has the effect or memo that asks leave its signals when its view is dropped. Leptos would keep a
/// stub of it among their subscribers for as long as they live.
pub fn passing<T>(value: T) -> T {
    if let Some(observer) = Observer::get() {
        on_cleanup(move || observer.clear_sources(&observer));
    }
    value
}
