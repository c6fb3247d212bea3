//! The part of a recording that the timeline shows, and how its times are written.

use fallscope_core::{FrameRate, Span};

/// The fewest frames that fill the timeline.
const CLOSEST: f64 = 12.0;

/// A stretch of a recording, in fractional frames.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewport {
    /// The frame at the left edge.
    pub start: f64,
    /// The frames between the edges.
    pub length: f64,
    /// The frames of the whole recording.
    pub total: f64,
}

impl Viewport {
    /// All of a recording.
    pub fn whole(frames: usize) -> Self {
        let total = frames.max(1) as f64;
        Self { start: 0.0, length: total, total }
    }

    /// Whether some of the recording is out of view.
    pub fn is_zoomed(self) -> bool {
        self.length < self.total
    }

    fn placed(self, start: f64, length: f64) -> Self {
        Self { start: start.clamp(0.0, self.total - length), length, ..self }
    }

    /// Magnified by `factor`, with the frame `anchor` staying where it is.
    pub fn zoomed(self, factor: f64, anchor: f64) -> Self {
        let length = (self.length / factor).max(CLOSEST).min(self.total);
        self.placed(anchor - self.share(anchor) * length, length)
    }

    /// Moved so that `frame` is in the middle, as far as the ends allow.
    pub fn centred(self, frame: f64) -> Self {
        self.placed(frame - self.length / 2.0, self.length)
    }

    /// Unmoved if `frame` is in view, else with it near the left edge.
    pub fn following(self, frame: f64) -> Self {
        if (0.0..1.0).contains(&self.share(frame)) { self } else { self.placed(frame - self.length * 0.1, self.length) }
    }

    /// With `span` in view and large enough to see.
    pub fn showing(self, span: Span) -> Self {
        let frames = span.len() as f64;
        let fits = (frames..=(frames * 20.0).max(600.0)).contains(&self.length);
        let length = if fits { self.length } else { (frames * 4.0).max(300.0).min(self.total) };
        self.placed(span.start as f64 + (frames - length) / 2.0, length)
    }

    /// Where a frame starts: 0 at the left edge and 1 at the right.
    pub fn share(self, frame: f64) -> f64 {
        (frame - self.start) / self.length
    }

    /// The inverse of [`Self::share`].
    pub fn frame(self, share: f64) -> f64 {
        self.start + share * self.length
    }

    /// At most `most` + 1 labelled marks at round times, or at round frames when a second is wider than that.
    pub fn ticks(self, rate: FrameRate, most: f64) -> Vec<(f64, String)> {
        const SECONDS: [f64; 13] = [1., 2., 5., 10., 15., 30., 60., 120., 300., 600., 900., 1800., 3600.];
        let apart = self.length / most.max(1.0);
        let in_frames = [1.0, 2.0, 5.0].into_iter().find(|&step| step >= apart && step < rate.get());
        let seconds = apart / rate.get();
        let round = SECONDS.into_iter().find(|&step| step >= seconds).unwrap_or((seconds / 3600.0).ceil() * 3600.0);
        let step = in_frames.unwrap_or(round * rate.get());
        let label =
            |frame: f64| if in_frames.is_some() { format!("#{frame}") } else { clock(frame / rate.get(), false) };
        let marks = (self.start / step).ceil() as u64..=((self.start + self.length) / step).floor() as u64;
        marks.map(|mark| mark as f64 * step).map(|frame| (frame, label(frame))).collect()
    }
}

/// A time as `1:02:03` or `2:03`, with or without tenths.
pub fn clock(seconds: f64, tenths: bool) -> String {
    let all = (seconds * 10.0 + 1e-6) as u64;
    let (hours, minutes, seconds) = (all / 36_000, all / 600 % 60, all / 10 % 60);
    let whole =
        if hours > 0 { format!("{hours}:{minutes:02}:{seconds:02}") } else { format!("{minutes}:{seconds:02}") };
    if tenths { format!("{whole}.{}", all % 10) } else { whole }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn zooming_keeps_the_anchor_in_place_and_stays_inside() {
        let view = Viewport::whole(1000).zoomed(4.0, 200.0);
        assert_eq!((view.start, view.length), (150.0, 250.0));
        assert_eq!(view.zoomed(0.01, 390.0), Viewport::whole(1000));
        assert_eq!(view.zoomed(1e9, 200.0).length, CLOSEST);
        assert_eq!(Viewport::whole(3).zoomed(2.0, 1.0), Viewport::whole(3));
    }

    #[test]
    fn a_short_span_of_a_long_recording_is_magnified() {
        let view = Viewport::whole(1_000_000).showing(Span::new(5000, 5040));
        assert_eq!((view.start, view.length), (4870.0, 300.0));
        assert_eq!(Viewport::whole(178).showing(Span::new(3, 5)), Viewport::whole(178));
    }

    #[test]
    fn ticks_fall_on_round_times_then_on_frames() {
        let labels = |view: Viewport| view.ticks(FrameRate::SAFER, 4.0).into_iter().map(|t| t.1).collect::<Vec<_>>();
        assert_eq!(labels(Viewport::whole(25 * 7200)), ["0:00", "30:00", "1:00:00", "1:30:00", "2:00:00"]);
        assert_eq!(labels(Viewport { start: 101.5, length: 12.0, total: 500.0 }), ["#105", "#110"]);
    }

    #[test]
    fn tenths_are_cut_and_not_rounded() {
        assert_eq!(clock(63.29, true), "1:03.2");
    }
}
