//! The list of recordings. Only the rows in view exist, so it can be of any length.

use fallscope_report::Cell;
use fallscope_score::words::counted;
use leptos::{html::Div, prelude::*};
use web_sys::KeyboardEvent;

use super::{
    passing::passing,
    widgets::{plain, select},
};
use crate::{
    messages::RecordingRow,
    samples::{Sample, Shelf},
    state::use_app,
};

/// A row's height in pixels, as in the style sheet.
const ROW: usize = 48;
/// Enough rows for the tallest list.
const SHOWN: usize = 24;
const ORDERS: [&str; 4] = ["By name", "Worst first", "Best first", "Longest first"];

/// The positions of the rows whose names hold `search`, in one of [`ORDERS`].
fn arranged(rows: &[RecordingRow], order: &str, search: &str) -> Vec<usize> {
    let search = search.trim().to_lowercase();
    let mut found: Vec<_> =
        (0..rows.len()).filter(|&index| rows[index].name.to_lowercase().contains(&search)).collect();
    let key = |row: &RecordingRow| match ORDERS.iter().position(|own| *own == order) {
        Some(1) => row.macro_f1.unwrap_or(f64::MAX),
        Some(2) => row.macro_f1.map_or(f64::MAX, |f1| -f1),
        Some(3) => -(row.frames as f64),
        _ => 0.0,
    };
    found.sort_by(|&a, &b| key(&rows[a]).total_cmp(&key(&rows[b])));
    found
}

/// The list, with its order and its search.
#[component]
pub fn Recordings() -> AnyView {
    let app = use_app();
    let (order, search, first) = (RwSignal::new(ORDERS[0].to_owned()), RwSignal::new(String::new()), RwSignal::new(0));
    let count = Memo::new(move |_| app.recordings.with(Vec::len));
    let has_room = Memo::new(move |_| count.get() == 1 && app.sample.get().is_some());
    let searchable = move || count.get() > 30;
    let shown = Memo::new(move |_| {
        let search = if searchable() { search.get() } else { String::new() };
        arranged(&app.recordings.read(), &order.read(), &search)
    });
    let current = Memo::new(move |_| {
        let (name, rows) = (app.recording()?, app.recordings.read());
        shown.read().iter().position(|&index| rows[index].name == name)
    });
    let open = move |position: usize| {
        let name =
            shown.read_untracked().get(position).map(|&index| app.recordings.read_untracked()[index].name.clone());
        if name.is_some() {
            app.show(|view| view.recording = name);
        }
    };

    let scroller = NodeRef::<Div>::new();
    Effect::new(move |_| {
        let (list, top) = (scroller.get()?, (current.get()? * ROW) as i32);
        list.set_scroll_top(list.scroll_top().max(top + ROW as i32 - list.client_height()).min(top));
        Some(())
    });
    let keyed = move |event: KeyboardEvent| {
        let (at, last) = (current.get_untracked(), shown.read_untracked().len().saturating_sub(1));
        open(match event.key().as_str() {
            "ArrowDown" => at.map_or(0, |at| (at + 1).min(last)),
            "ArrowUp" => at.unwrap_or(0).saturating_sub(1),
            "Home" => 0,
            "End" => last,
            _ => return,
        });
        event.prevent_default();
    };
    let rows = move || {
        let (shown, rows) = (shown.read(), app.recordings.read());
        let visible = shown.iter().enumerate().skip(first.get()).take(SHOWN);
        visible
            .map(|(position, &index)| row(&rows[index], position, shown.len(), current, Box::new(open)))
            .collect_view()
    };
    let active = move || {
        current.get().filter(|at| (first.get()..first.get() + SHOWN).contains(at)).map(|at| format!("recording-{at}"))
    };
    view! {
        <section class="recordings panel" aria-label="Recordings">
            <header>
                <h2>{move || counted(count.get(), "recording")}</h2>
                <span hidden=move || { count.get() < 2 }>
                    {select("Order".into(), plain(ORDERS).into(), order.into(), Box::new(move |chosen| order.set(chosen)))}
                </span>
            </header>
            <input
                type="search"
                placeholder="Find by name"
                aria-label="Find a recording"
                hidden=move || !searchable()
                on:input=move |event| search.set(event_target_value(&event))
            />
            <div
                class="scroller"
                role="listbox"
                tabindex="0"
                aria-label="Recordings"
                aria-activedescendant=active
                node_ref=scroller
                on:keydown=keyed
                on:scroll=move |event| first.set(event_target::<web_sys::Element>(&event).scroll_top().max(0) as usize / ROW)
            >
                <div class="rows" style:height=move || format!("{}px", shown.read().len() * ROW)>{rows}</div>
            </div>
            {move || has_room.get().then(other_samples)}
        </section>
    }
    .into_any()
}

/// Fills the room that a sample of one recording leaves.
fn other_samples() -> AnyView {
    let app = use_app();
    let entry = move |sample: &'static Sample| {
        view! {
            <button aria-current=move || passing(app.sample.get() == Some(sample)).then_some("true") title=sample.about on:click=move |_| app.open_sample(sample)>
                {sample.title}
            </button>
        }
    };
    let shelf = |(shelf, title): (Shelf, &'static str)| view! { <h2 class="eyebrow">{title}</h2> {shelf.samples().map(entry).collect_view()} };
    view! { <nav aria-label="Samples">{Shelf::ALL.map(shelf)}</nav> }.into_any()
}

fn row(
    row: &RecordingRow,
    position: usize,
    count: usize,
    current: Memo<Option<usize>>,
    open: Box<dyn Fn(usize)>,
) -> AnyView {
    view! {
        <div
            class="recording"
            role="option"
            id=format!("recording-{position}")
            aria-posinset=position + 1
            aria-setsize=count
            aria-selected=move || passing(current.get() == Some(position)).to_string()
            style:top=format!("{}px", position * ROW)
            on:click=move |_| open(position)
        >
            <span class="clip" title=row.name.clone()>{row.name.clone()}</span>
            <span class="muted" title="Macro F1">{row.macro_f1.map(|f1| Cell::percent(Some(f1)).text)}</span>
            <span class="strip" style:background-image=row.strip.clone()></span>
        </div>
    }
    .into_any()
}
