//! The moving skeleton, over its video where there is one, and the question about its layout where that is open.

use fallscope_core::Side;
use fallscope_pipeline::open::{Answer, Question, Setting};
use fallscope_report::Figure;
use gloo::file::{Blob, ObjectUrl};
use leptos::{html::Video, prelude::*};
use web_sys::{KeyboardEvent, PointerEvent};

use super::{
    picture::{capture, picture},
    widgets::{class_name, select, swatch},
};
use crate::{
    draw::skeleton::{self, Shot, side_colour},
    state::{Tab, use_app},
};

/// The stage.
#[component]
pub fn Stage() -> AnyView {
    let app = use_app();
    let (playback, video) = (app.playback, RwSignal::new(None));
    let draw = move |size: [f32; 2]| {
        let trail = playback.fps.get_value().frames(0.2).max(1);
        let shot = Shot { frame: playback.frame.get(), trail, orbit: playback.orbit.get(), video: video.get() };
        let blank = || Figure { width: size[0], height: size[1], ..Figure::default() };
        app.stage.read().clip.as_ref().map_or_else(blank, |clip| skeleton::stage(clip, shot, size))
    };
    let solid = Memo::new(move |_| app.stage.read().clip.as_ref().is_some_and(|clip| clip.space.dims() == 3));
    let turn = move |right: f32, down: f32| playback.orbit.update(|orbit| *orbit = orbit.dragged(right, down));
    let dragged = move |event: PointerEvent| {
        if event.buttons() == 1 && solid.get_untracked() {
            turn(event.movement_x() as f32, event.movement_y() as f32);
        }
    };
    let keyed = move |event: KeyboardEvent| {
        match event.key().as_str() {
            "ArrowLeft" => turn(-20.0, 0.0),
            "ArrowRight" => turn(20.0, 0.0),
            "ArrowUp" => turn(0.0, -20.0),
            "ArrowDown" => turn(0.0, 20.0),
            _ => return,
        }
        event.prevent_default();
    };
    let name = move || {
        if solid.get() { "The skeleton in 3D. Drag it or use the arrow keys to walk around." } else { "The skeleton" }
    };
    let emptiness = Memo::new(move |_| {
        let stage = app.stage.read();
        match &stage.clip {
            None if app.is_busy() => None,
            None => Some("There are no poses to show. Open the recording's pose file to see the person."),
            Some(clip) if clip.people.is_empty() && clip.layout.is_none() => Some("This file holds no poses"),
            Some(clip) => clip
                .people
                .iter()
                .all(|person| person.pose(playback.frame.get()).is_none())
                .then_some("Nobody is in view"),
        }
    });
    view! {
        <section class="stage panel" aria-label="Stage" data-testid="stage">
            <Footage size=video />
            <div
                class="scene"
                class:orbit=solid
                role="img"
                aria-label=name
                tabindex=move || solid.get().then_some(0)
                on:pointerdown=move |event| capture(&event)
                on:pointermove=dragged
                on:keydown=keyed
            >
                {picture(RwSignal::default(), draw)}
            </div>
            {move || emptiness.get().map(|text| view! { <p class="empty">{text}</p> })}
            <Captions />
            {move || app.stage.read().question.clone().map(question)}
        </section>
    }
    .into_any()
}

/// What is known and assumed about the poses, the choice of person, and the legend.
#[component]
fn Captions() -> AnyView {
    let app = use_app();
    let chips = move || {
        let stage = app.stage.read();
        let facts = stage.facts.iter().map(|fact| view! { <span class="chip fact">{fact.clone()}</span> }.into_any());
        // A wrong guess at an array's axes or third number would be plain to see, so those need no warning here.
        let is_doubtful = |setting| !matches!(setting, Setting::Axes | Setting::Third);
        let assumed =
            stage.assumptions.iter().filter(|assumed| is_doubtful(assumed.setting) && !assumed.value.is_empty()).map(
                |assumed| {
                    let change = move |_| {
                        app.show_tab(Tab::Files);
                        document().get_element_by_id("results").inspect(|results| results.scroll_into_view());
                    };
                    let text = format!("{} {}, assumed", assumed.setting, assumed.value);
                    view! { <button class="chip assumed" title=assumed.reason.clone() on:click=change>{text}</button> }
                        .into_any()
                },
            );
        let marked = app.sample.get().map(|_| view! { <span class="chip">"model-labelled truth"</span> }.into_any());
        marked.into_iter().chain(facts).chain(assumed).collect_view()
    };
    let people = Memo::new(move |_| app.stage.read().clip.as_ref().map_or(0, |clip| clip.people.len()));
    let picker = move || {
        let numbered = (2..=people.get()).map(|number| (number.to_string(), format!("Person {number}")));
        let options = [(String::new(), "Main person".into())]
            .into_iter()
            .chain(numbered)
            .chain([("all".into(), "Everyone".into())]);
        let chosen = Signal::derive(move || app.choices.read().hint(Setting::Person));
        let choose = move |text: String| app.choose(|choices| drop(choices.set_hint(Setting::Person, &text)));
        (people.get() > 1).then(|| select("Person".into(), Vec::from_iter(options).into(), chosen, Box::new(choose)))
    };
    // On a phone, where the panel that tells it is out of view.
    let said = Memo::new(move |_| Some(app.scene.get()?.leading()?.at(app.playback.frame.get())?.to_owned()));
    let side = |side, name: &'static str| view! { <span>{swatch(side_colour(side).to_string())} {name}</span> };
    view! {
        <div class="above row"><span class="chip said" aria-hidden="true">{move || said.get().as_deref().map(class_name)}</span> {chips} <span class="spacer"></span> {picker}</div>
        <div class="below row small muted" hidden=move || people.get() == 0>
            <span class="chip row">{side(Side::Left, "left")} {side(Side::Right, "right")}</span>
            <span class="about">{move || app.sample.get().map(|sample| sample.about)}</span>
        </div>
    }
    .into_any()
}

/// The video that came with the poses, kept at the playhead.
#[component]
fn Footage(
    /// Receives the size of its picture, for as long as it shows.
    size: RwSignal<Option<[f32; 2]>>,
) -> AnyView {
    let (app, node) = (use_app(), NodeRef::<Video>::new());
    let path = Memo::new(move |_| app.stage.read().video.as_ref().map(|file| file.path.clone()));
    Effect::new(move |_| {
        path.with(|_| size.set(None));
        let url = ObjectUrl::from(Blob::from(app.stage.read_untracked().video.clone()?.blob));
        node.get()?.set_src(&url);
        Some(url)
    });
    Effect::new(move |_| {
        let (video, playback) = (node.get()?, app.playback);
        let playing = playback.playing.get() && size.get().is_some();
        if playing == video.paused() {
            // A refused start only leaves the video to be moved frame by frame.
            if playing { video.play().map(drop) } else { video.pause() }.ok();
        }
        size.get()?;
        let time = (playback.frame.get() as f64 + 0.5) / playback.fps.get_value().get();
        // A jump costs a decode from the last key frame, so a video that plays catches up by its pace where it can.
        let behind = (time - video.current_time()) / playback.speed.get();
        video.set_playback_rate(playback.speed.get() * (1.0 + 4.0 * behind).clamp(0.7, 1.5));
        (!playing || (!video.seeking() && behind.abs() > 0.5)).then(|| video.set_current_time(time))
    });
    let loaded =
        move |_| size.set(node.get_untracked().map(|video| [video.video_width() as f32, video.video_height() as f32]));
    view! { <video node_ref=node prop:muted=true playsinline aria-hidden="true" hidden=move || size.get().is_none() on:loadeddata=loaded></video> }
        .into_any()
}

fn question(Question { setting, text, answers }: Question) -> AnyView {
    let app = use_app();
    let answer = move |Answer { value, preview }| {
        let sketch = preview.map(|preview| {
            let pose: Vec<_> = preview.coords.iter().map(|value| value.unwrap_or(f32::NAN)).collect();
            picture(RwSignal::default(), move |size| {
                skeleton::portrait(Some(preview.layout), preview.space, &pose, size)
            })
        });
        let name = value.clone();
        let choose = move |_| app.choose(|choices| drop(choices.set_hint(setting, &value)));
        view! { <button on:click=choose>{sketch} {name}</button> }
    };
    view! {
        <div class="layouts" data-testid="question">
            <p><b>"Which one looks like a person? "</b> <span class="muted">{text}</span></p>
            <div class="choices">{answers.into_iter().map(answer).collect_view()}</div>
        </div>
    }
    .into_any()
}
