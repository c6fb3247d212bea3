//! The one playhead that drives every view.

use fallscope_core::{FrameRate, Span};
use gloo::render::{AnimationFrame, request_animation_frame};
use leptos::prelude::*;

use crate::logic::{camera::Orbit, viewport::Viewport};

/// Where in the recording the page is, and how it looks at it.
#[derive(Clone, Copy)]
pub struct Playback {
    /// In fractional frames.
    position: RwSignal<f64>,
    /// The frame on view.
    pub frame: Memo<usize>,
    pub playing: RwSignal<bool>,
    /// 1 is the recording's own pace.
    pub speed: RwSignal<f64>,
    pub fps: StoredValue<FrameRate>,
    pub viewport: RwSignal<Viewport>,
    /// The frames that were last visited, or that an edit will apply to.
    pub marked: RwSignal<Option<Span>>,
    pub orbit: RwSignal<Orbit>,
    next: StoredValue<Option<AnimationFrame>, LocalStorage>,
}

impl Playback {
    pub(super) fn new() -> Self {
        let position = RwSignal::new(0.0);
        let playback = Self {
            position,
            frame: Memo::new(move |_| position.get() as usize),
            playing: RwSignal::new(false),
            speed: RwSignal::new(1.0),
            fps: StoredValue::new(FrameRate::ASSUMED),
            viewport: RwSignal::new(Viewport::whole(0)),
            marked: RwSignal::new(None),
            orbit: RwSignal::default(),
            next: StoredValue::new_local(None),
        };
        Effect::new(
            move || if playback.playing.get() { playback.advance(None) } else { playback.next.set_value(None) },
        );
        playback
    }

    /// Moves on at the next repaint. `before` is the time of the last one, in milliseconds.
    fn advance(self, before: Option<f64>) {
        self.next.set_value(Some(request_animation_frame(move |now| {
            // A hidden tab is not repainted, and should not skip ahead when it comes back.
            let seconds = before.map_or(0.0, |before| ((now - before) / 1000.0).min(0.25));
            let (view, from) = (self.viewport.get_untracked(), self.position.get_untracked());
            let to = (from + seconds * self.speed.get_untracked() * self.fps.get_value().get()) % view.total;
            self.position.set(to);
            // A view that the user has moved away from the playhead stays where it is.
            if view.following(from) == view && view.following(to) != view {
                self.viewport.set(view.following(to));
            }
            self.advance(Some(now));
        })));
    }

    /// Goes to the start of another recording.
    pub(super) fn load(self, frames: usize) {
        self.viewport.set(Viewport::whole(frames));
        self.position.set(0.0);
        self.marked.set(None);
    }

    /// Plays or pauses.
    pub fn toggle(self) {
        self.playing.update(|playing| *playing = !*playing);
    }

    /// Pauses at a frame, or at the nearest that exists, and brings it into view.
    pub fn seek(self, frame: f64) {
        let view = self.viewport.get_untracked();
        let frame = frame.clamp(0.0, view.total - 1.0).floor();
        self.playing.set(false);
        self.position.set(frame);
        if view.following(frame + 0.5) != view {
            self.viewport.set(view.centred(frame));
        }
    }

    /// Pauses so many frames later.
    pub fn step(self, frames: f64) {
        self.seek(self.frame.get_untracked() as f64 + frames);
    }

    /// Pauses at the start of some frames, and marks them.
    pub fn visit(self, span: Span) {
        self.viewport.update(|view| *view = view.showing(span));
        self.marked.set(Some(span).filter(|span| !span.is_empty()));
        self.seek(span.start as f64);
    }

    /// Magnifies the timeline around the playhead.
    pub fn zoom(self, factor: f64) {
        let frame = self.position.get_untracked();
        self.viewport.update(|view| *view = view.following(frame).zoomed(factor, frame));
    }
}
