//! Small controls. They are functions that return `AnyView`, so that each is compiled once.

use fallscope_report::class_colour;
use leptos::prelude::*;
use web_sys::HtmlInputElement;

use super::passing::passing;
use crate::{browser::files, messages::Opening, state::use_app};

/// Outlines on a grid of 16.
pub mod icons {
    pub const PLAY: &str = "M4.5 2.5v11l9-5.5z";
    pub const PAUSE: &str = "M5 3v10M11 3v10";
    pub const BACK: &str = "M10 3.5 5.5 8 10 12.5";
    pub const FORWARD: &str = "M6 3.5 10.5 8 6 12.5";
    pub const MINUS: &str = "M3.5 8h9";
    pub const PLUS: &str = "M3.5 8h9M8 3.5v9";
    pub const FIT: &str = "M2 4v8M14 4v8M4.5 8h7";
    pub const CLOSE: &str = "m4 4 8 8M12 4l-8 8";
    pub const KEYS: &str = "M1.5 4h13v8h-13zM5 9.5h6M4 6.5h.1M8 6.5h.1M12 6.5h.1";
}

/// An icon that screen readers pass over.
pub fn icon(outline: &'static str) -> AnyView {
    view! { <svg class="icon" viewBox="0 0 16 16" aria-hidden="true"><path d=outline /></svg> }.into_any()
}

fn control(class: &'static str, name: Option<String>, content: AnyView, action: Box<dyn Fn()>) -> AnyView {
    view! { <button class=class aria-label=name.clone() title=name on:click=move |_| action()>{content}</button> }
        .into_any()
}

/// A button with a frame.
pub fn button(text: impl Into<String>, action: impl Fn() + 'static) -> AnyView {
    control("button", None, text.into().into_any(), Box::new(action))
}

/// A button that looks like a link.
pub fn link(text: impl Into<String>, action: impl Fn() + 'static) -> AnyView {
    control("link", None, text.into().into_any(), Box::new(action))
}

/// A button that shows only an icon.
pub fn icon_button(outline: &'static str, name: impl Into<String>, action: impl Fn() + 'static) -> AnyView {
    control("button square", Some(name.into()), icon(outline), Box::new(action))
}

/// A square of a CSS colour.
pub fn swatch(colour: String) -> AnyView {
    view! { <span class="swatch" style:background=colour></span> }.into_any()
}

/// A class's name after its colour.
pub fn class_name(name: &str) -> AnyView {
    vec![swatch(class_colour(name).to_string()), name.to_owned().into_any()].into_any()
}

/// A line of quiet text.
pub fn hint(text: impl Into<String>) -> AnyView {
    view! { <p class="muted small">{text.into()}</p> }.into_any()
}

/// A heading with what belongs under it.
pub fn part(title: &'static str, content: Vec<AnyView>) -> AnyView {
    view! { <div><h3>{title}</h3>{content}</div> }.into_any()
}

/// A row of a list of bars: a name, a bar that is filled by `share`, and a figure.
pub fn bar(name: AnyView, colour: String, share: Signal<f32>, figure: Signal<String>) -> AnyView {
    let scale = move || format!("scaleX({:.3})", share.get().clamp(0.0, 1.0));
    view! {
        <li>
            <span class="clip">{name}</span>
            <span class="bar"><span style:background=colour style:transform=scale></span></span>
            <span>{figure}</span>
        </li>
    }
    .into_any()
}

/// A drop-down list of (value, text).
pub fn select(
    name: String,
    options: Signal<Vec<(String, String)>>,
    value: Signal<String>,
    choose: Box<dyn Fn(String)>,
) -> AnyView {
    let option = move |(own, text): (String, String)| {
        let is_chosen = {
            let own = own.clone();
            move || passing(value.get()) == own
        };
        view! { <option value=own prop:selected=is_chosen>{text}</option> }
    };
    let options = Memo::new(move |_| passing(options.get()));
    view! {
        <select aria-label=name on:change=move |event| choose(event_target_value(&event))>
            {move || options.get().into_iter().map(option).collect_view()}
        </select>
    }
    .into_any()
}

/// Options whose text is their value.
pub fn plain<S: ToString>(values: impl IntoIterator<Item = S>) -> Vec<(String, String)> {
    values.into_iter().map(|value| (value.to_string(), value.to_string())).collect()
}

/// A button that opens the browser's picker.
#[component]
pub fn FilePicker(
    /// What it says.
    text: &'static str,
    /// Its CSS classes.
    class: &'static str,
    /// The test id of its input.
    id: &'static str,
    /// What becomes of the files that are open.
    opening: Opening,
    /// Whether it picks a folder.
    #[prop(optional)]
    folder: bool,
) -> AnyView {
    let app = use_app();
    let input = NodeRef::<leptos::html::Input>::new();
    input.on_load(move |input| input.set_webkitdirectory(folder));
    let picked = move |event| {
        let input: HtmlInputElement = event_target(&event);
        let files = files::listed(input.files());
        // Or picking the same file again, after it was changed, would do nothing.
        input.set_value("");
        if !files.is_empty() {
            app.open(async { Ok(files) }, opening);
        }
    };
    view! { <label class=class>{text} <input class="unseen" type="file" multiple data-testid=id node_ref=input on:change=picked /></label> }
        .into_any()
}
