//! Form fields, each bound to one of the choices. A value that cannot be taken is explained beside its field.

use std::{ops::RangeInclusive, sync::Arc};

use leptos::prelude::*;

use super::{passing::passing, widgets::select};
use crate::{messages::Choices, state::use_app};

type Write = dyn Fn(&mut Choices, &str) -> Result<(), String> + Send + Sync;

/// A choice as text.
pub struct Field {
    name: String,
    read: Box<dyn Fn(&Choices) -> String + Send + Sync>,
    write: Arc<Write>,
}

impl Field {
    /// A field that shows what `read` gives and hands what is entered to `write`.
    pub fn new(
        name: impl Into<String>,
        read: impl Fn(&Choices) -> String + Send + Sync + 'static,
        write: impl Fn(&mut Choices, &str) -> Result<(), String> + Send + Sync + 'static,
    ) -> Self {
        Self { name: name.into(), read: Box::new(read), write: Arc::new(write) }
    }

    fn bound(self, control: impl FnOnce(String, Signal<String>, Box<dyn Fn(String)>) -> AnyView) -> AnyView {
        let (Self { name, read, write }, app, problem) = (self, use_app(), RwSignal::new(None));
        let value = Memo::new(move |_| passing(read(&app.choices.read())));
        let enter = move |text: String| {
            let mut changed = app.choices.get_untracked();
            problem.set(write(&mut changed, text.trim()).map(|()| app.choose(|choices| *choices = changed)).err());
        };
        let control = control(name.clone(), value.into(), Box::new(enter));
        labelled(name, control, problem)
    }

    /// Typed, with what an empty field stands for.
    pub fn text(self, placeholder: impl Into<Signal<String>>) -> AnyView {
        let placeholder = placeholder.into();
        self.bound(move |_, value, enter| {
            view! { <input type="text" placeholder=placeholder prop:value=value on:change=move |event| enter(event_target_value(&event)) /> }
                .into_any()
        })
    }

    /// A whole number, with arrows that apply each step at once.
    pub fn number(self) -> AnyView {
        self.bound(|_, value, enter| {
            view! { <input type="number" prop:value=value on:change=move |event| enter(event_target_value(&event)) /> }
                .into_any()
        })
    }

    /// A whole number, applied while it is dragged. `meaning` says what a value stands for.
    pub fn slider(self, range: RangeInclusive<u8>, meaning: fn(u8) -> String) -> AnyView {
        let (least, most) = range.into_inner();
        self.bound(move |name, value, enter| {
            let meaning = move || meaning(value.read().parse().unwrap_or(least));
            let moved = move |event| enter(event_target_value(&event));
            view! {
                <span class="slider">
                    <input type="range" min=least max=most aria-label=name aria-valuetext=meaning prop:value=value on:input=moved />
                    <span aria-hidden="true">{meaning}</span>
                </span>
            }
            .into_any()
        })
    }

    /// On while the text is not empty.
    pub fn switch(self) -> AnyView {
        self.bound(|_, value, enter| {
            let switched = move |event| enter(if event_target_checked(&event) { "on" } else { "" }.into());
            view! { <input type="checkbox" prop:checked=move || !value.read().is_empty() on:change=switched /> }
                .into_any()
        })
    }

    /// One of some (value, text).
    pub fn options(self, options: impl Into<Signal<Vec<(String, String)>>>) -> AnyView {
        let options = options.into();
        self.bound(move |name, value, enter| select(name, options, value, enter))
    }
}

fn labelled(name: String, control: AnyView, problem: RwSignal<Option<String>>) -> AnyView {
    let problem = move || problem.get().map(|problem| view! { <p class="problem" role="alert">{problem}</p> });
    view! { <label><span>{name}</span> {control}</label> {problem} }.into_any()
}

/// Fields in two columns.
pub fn fields(fields: Vec<AnyView>) -> AnyView {
    view! { <div class="fields">{fields}</div> }.into_any()
}

/// `options` after one that stands for no choice.
pub fn or_unset(unset: &str, options: Vec<(String, String)>) -> Vec<(String, String)> {
    [vec![(String::new(), unset.into())], options].concat()
}

/// An optional value as a field shows it.
pub fn shown(value: Option<impl ToString>) -> String {
    value.map_or_default(|value| value.to_string())
}

/// Sets `slot` from text, or clears it if the text is empty.
pub fn parse_into<T: std::str::FromStr<Err: ToString>>(slot: &mut Option<T>, text: &str) -> Result<(), String> {
    Choices::optional(text).map(|value| *slot = value)
}

/// Sets `slot` from a whole number; empty text is 0.
pub fn whole_into<T: std::str::FromStr + Default>(slot: &mut T, text: &str) -> Result<(), String> {
    *slot = if text.is_empty() {
        T::default()
    } else {
        text.parse().map_err(|_| format!("`{text}` is no whole number in range"))?
    };
    Ok(())
}

/// The word by which an enum's variant is stored, and the command line takes it.
pub fn word(value: impl serde::Serialize) -> String {
    serde_json::to_value(value).ok().and_then(|value| value.as_str().map(Into::into)).unwrap_or_default()
}

/// The inverse of [`word`].
pub fn word_into<T: serde::de::DeserializeOwned>(slot: &mut T, text: &str) -> Result<(), String> {
    let value = if text.is_empty() { serde_json::Value::Null } else { text.into() };
    serde_json::from_value(value).map(|value| *slot = value).map_err(|error| error.to_string())
}
