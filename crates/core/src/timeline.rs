//! One label, or none, for each frame of a recording.

use serde::{Deserialize, Serialize};

use crate::{ClassId, Span};

/// A maximal run of one class.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Segment {
    /// Its frames.
    pub span: Span,
    /// Its class.
    pub class: ClassId,
}

/// Labels along a recording, kept as runs so that size follows the number of changes, not of frames.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Timeline {
    frames: usize,
    /// In order, not empty, not overlapping; neighbours that touch differ in class.
    segments: Vec<Segment>,
}

impl Timeline {
    /// Appends `frames` frames of `label`; `None` leaves them unlabelled.
    pub fn push(&mut self, label: Option<ClassId>, frames: usize) {
        let span = Span::new(self.frames, self.frames + frames);
        self.frames = span.end;
        let Some(class) = label.filter(|_| frames > 0) else { return };
        match self.segments.last_mut() {
            Some(last) if last.class == class && last.span.end == span.start => last.span.end = span.end,
            _ => self.segments.push(Segment { span, class }),
        }
    }

    /// The number of frames, labelled or not.
    pub fn frames(&self) -> usize {
        self.frames
    }

    /// The labelled runs, in order.
    pub fn segments(&self) -> &[Segment] {
        &self.segments
    }

    /// The runs that touch `span`, uncut.
    pub fn segments_in(&self, span: Span) -> &[Segment] {
        let rest = &self.segments[self.segments.partition_point(|s| s.span.end <= span.start)..];
        &rest[..rest.partition_point(|s| s.span.start < span.end)]
    }

    /// The label of one frame.
    pub fn at(&self, frame: usize) -> Option<ClassId> {
        self.segments_in(Span::new(frame, frame + 1)).first().map(|segment| segment.class)
    }

    /// Every run, the unlabelled ones too, so that together they cover all frames.
    pub fn runs(&self) -> impl Iterator<Item = (Span, Option<ClassId>)> + '_ {
        let mut segments = self.segments.iter().peekable();
        let mut start = 0;
        std::iter::from_fn(move || {
            let (end, label) = match segments.next_if(|next| next.span.start == start) {
                Some(segment) => (segment.span.end, Some(segment.class)),
                None => (segments.peek().map_or(self.frames, |next| next.span.start), None),
            };
            let span = Span::new(std::mem::replace(&mut start, end), end);
            (!span.is_empty()).then_some((span, label))
        })
    }

    /// The label of each frame in turn.
    pub fn labels(&self) -> impl Iterator<Item = Option<ClassId>> + '_ {
        self.runs().flat_map(|(span, label)| std::iter::repeat_n(label, span.len()))
    }

    /// The same frames under other labels.
    pub fn map(&self, mut relabel: impl FnMut(Option<ClassId>) -> Option<ClassId>) -> Self {
        self.runs().map(|(span, label)| (relabel(label), span.len())).collect()
    }

    /// The frames of `span`, counted from its start. Those past the end are unlabelled.
    pub fn slice(&self, span: Span) -> Self {
        let mut slice = Self::default();
        for segment in self.segments_in(span) {
            let kept = segment.span.intersect(span);
            slice.push(None, kept.start - span.start - slice.frames);
            slice.push(Some(segment.class), kept.len());
        }
        slice.push(None, span.len() - slice.frames);
        slice
    }
}

/// From runs: a label and a number of frames.
impl FromIterator<(Option<ClassId>, usize)> for Timeline {
    fn from_iter<I: IntoIterator<Item = (Option<ClassId>, usize)>>(runs: I) -> Self {
        let mut timeline = Self::default();
        runs.into_iter().for_each(|(label, frames)| timeline.push(label, frames));
        timeline
    }
}

/// From one label a frame.
impl FromIterator<Option<ClassId>> for Timeline {
    fn from_iter<I: IntoIterator<Item = Option<ClassId>>>(labels: I) -> Self {
        labels.into_iter().map(|label| (label, 1)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(text: &str) -> Vec<Option<ClassId>> {
        text.chars().map(|c| c.to_digit(10).map(|id| ClassId(id as u16))).collect()
    }

    fn timeline(text: &str) -> Timeline {
        labels(text).into_iter().collect()
    }

    #[test]
    fn frames_come_back_as_they_went_in() {
        for text in ["", "...", "0", ".001.11..", "12.2"] {
            let timeline = timeline(text);
            assert_eq!(timeline.labels().collect::<Vec<_>>(), labels(text), "{text}");
            assert_eq!((0..text.len()).map(|frame| timeline.at(frame)).collect::<Vec<_>>(), labels(text), "{text}");
        }
    }

    #[test]
    fn runs_that_become_one_class_merge() {
        assert_eq!(timeline("0011.2").map(|label| label.and(Some(ClassId(7)))), timeline("7777.7"));
    }

    #[test]
    fn a_slice_is_cut_at_both_ends_and_padded() {
        assert_eq!(timeline("000.11").slice(Span::new(2, 5)), timeline("0.1"));
        assert_eq!(timeline("000.11").slice(Span::new(5, 8)), timeline("1.."));
    }
}
