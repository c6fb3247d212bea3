//! Labels as a file or a model gives them, before they are aligned with anything.

use serde::{Deserialize, Serialize};

use crate::{ClassId, FrameRate, LabelSet, Span, Timeline, vocabulary::Vocabulary};

/// The labels of one file or one model run: truth and predictions alike.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Annotations {
    /// The classes that the marks refer to.
    pub classes: LabelSet,
    /// What frames without a mark mean, where the format says.
    pub gaps: Option<Gaps>,
    /// One entry for each recording and tier.
    pub recordings: Vec<Annotated>,
    /// The vocabulary of the class names, where the format fixes it.
    pub vocabulary: Option<Vocabulary>,
    /// How the file's spans of frames were taken to end, where it does not say. Marks never include their end.
    pub ends: Option<Ends>,
}

impl Annotations {
    /// The same labels with each class that `names` lists, as (old, new), under its new name. Classes that get one name
    /// become one class.
    pub fn renamed(mut self, names: &[(String, String)]) -> Self {
        let mut spelled: Vec<&str> = self.classes.names().iter().map(String::as_str).collect();
        for (old, new) in names {
            if let Some(class) = self.classes.find(old) {
                spelled[class.index()] = new;
            }
        }
        let mut classes = LabelSet::default();
        let ids: Vec<ClassId> =
            spelled.iter().map(|name| classes.insert(name).expect("renaming adds no class")).collect();
        for entry in &mut self.recordings {
            entry.marks.relabel(&ids);
            if let Some(probabilities) = entry.probabilities.as_mut().filter(|_| classes.len() < ids.len()) {
                *probabilities = probabilities.merged(&ids, classes.len());
            }
        }
        Self { classes, ..self }
    }
}

/// Whether the number that ends a span in a file is the span's last frame or the one after it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Ends {
    /// It is the last frame.
    Included,
    /// It is the frame after the last.
    Excluded,
}

/// The rule by which a span in seconds becomes frames.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Clock {
    /// Each end goes to the nearest frame boundary.
    #[default]
    Nearest,
    /// SAFER's annotation files: frame `i` is covered when `start <= i / fps <= end`.
    Safer,
}

impl Clock {
    /// The frames that the seconds from `start` to `end` cover.
    pub fn span(self, fps: FrameRate, start: f64, end: f64) -> Span {
        let (first, last) = (fps.frames(start), fps.frames(end));
        match self {
            Self::Nearest => Span::new(first, last),
            // The frame's time is compared as the benchmark computes it, so that ties fall the same way.
            Self::Safer => Span::new(
                first.saturating_add(usize::from(fps.seconds(first) < start)),
                last.saturating_add(usize::from(fps.seconds(last) <= end)),
            ),
        }
    }
}

/// What a frame without a mark means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Gaps {
    /// Somebody looked and saw none of the marked classes.
    Other,
    /// Nothing is known, so the frame is not scored.
    Unlabelled,
}

/// The labels of one recording, on one tier.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Annotated {
    /// The file's own id for the recording, else the file's stem.
    pub name: String,
    /// The tier or observed subject, where a file keeps several side by side.
    pub tier: Option<String>,
    /// Who is shown.
    pub subject: Option<String>,
    /// Which camera took it.
    pub camera: Option<String>,
    /// The rate of the frames that the marks count.
    pub fps: Option<FrameRate>,
    /// The recording's length, where it is stated apart from the marks.
    pub frames: Option<usize>,
    /// The recording's duration, where that is stated instead.
    pub seconds: Option<f64>,
    /// Whether these labels hold for every recording whose name starts with `name`, as for SAFER's cameras.
    pub labels_prefix: bool,
    /// How marks in seconds become frames.
    pub clock: Clock,
    /// One for each mark where the format settles overlaps, which the highest wins; else empty.
    pub priorities: Vec<f32>,
    /// The labels.
    pub marks: Marks,
    /// One row for each entry of dense or windowed marks.
    pub probabilities: Option<Probabilities>,
}

impl Annotated {
    /// Labels about which nothing else is known.
    pub fn new(name: impl Into<String>, marks: Marks) -> Self {
        Self { name: name.into(), marks, ..Self::default() }
    }
}

/// Labels in the unit that their source uses.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Marks {
    /// One entry a frame from frame 0, which fixes the length.
    Dense(Timeline),
    /// One entry for each position of a sliding window, as in the SAFER benchmark.
    Windows {
        /// Entry `i` labels the window that starts at frame `i`.
        rows: Timeline,
        /// The frames that a window spans, where known.
        span: Option<usize>,
    },
    /// Spans of frames counted from 0, in any order.
    Frames(Vec<Mark<usize>>),
    /// Spans in seconds, in any order.
    Seconds(Vec<Mark<f64>>),
}

impl Default for Marks {
    fn default() -> Self {
        Self::Frames(Vec::new())
    }
}

impl Marks {
    /// The number of spans as the source writes them; runs, for one label a frame.
    pub fn segments(&self) -> usize {
        match self {
            Self::Dense(rows) | Self::Windows { rows, .. } => rows.segments().len(),
            Self::Frames(marks) => marks.len(),
            Self::Seconds(marks) => marks.len(),
        }
    }

    fn relabel(&mut self, ids: &[ClassId]) {
        match self {
            Self::Dense(rows) | Self::Windows { rows, .. } => {
                *rows = rows.map(|label| label.map(|old| ids[old.index()]))
            }
            Self::Frames(marks) => marks.iter_mut().for_each(|mark| mark.class = ids[mark.class.index()]),
            Self::Seconds(marks) => marks.iter_mut().for_each(|mark| mark.class = ids[mark.class.index()]),
        }
    }
}

/// One labelled span, `start..end`, with the end not included.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mark<T> {
    /// Where it begins.
    pub start: T,
    /// Where it is over.
    pub end: T,
    /// Its class.
    pub class: ClassId,
    /// The line or entry of the file that holds it, from 1, for messages.
    pub line: usize,
}

/// Class probabilities, shaped (row, class). A row without a prediction is NaN.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Probabilities {
    /// The number of columns, in the order of the label set.
    pub classes: usize,
    /// The rows, one after another.
    pub values: Vec<f32>,
}

impl Probabilities {
    /// Each row in turn.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = &[f32]> {
        self.values.chunks_exact(self.classes.max(1))
    }

    /// The likeliest class of a row; the lowest wins a tie. `None` if any value is NaN.
    pub fn best(row: &[f32]) -> Option<ClassId> {
        let best = (0..row.len()).reduce(|best, class| if row[class] > row[best] { class } else { best })?;
        (!row.iter().any(|p| p.is_nan())).then_some(ClassId(best as u16))
    }

    /// Adds column `i` to column `ids[i]` of `classes` new ones.
    fn merged(&self, ids: &[ClassId], classes: usize) -> Self {
        let mut values = vec![0.0; self.rows().len() * classes];
        for (sums, row) in values.chunks_exact_mut(classes).zip(self.rows()) {
            ids.iter().zip(row).for_each(|(id, probability)| sums[id.index()] += probability);
        }
        Self { classes, values }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn safers_clock_covers_the_frames_at_both_ends() {
        for (start, end) in [(0.0, 0.0), (0.04, 0.2), (0.041, 0.199), (0.01, 0.03), (0.28, 0.58), (1.16, 2.28)] {
            let covered: Vec<usize> = (0..99).filter(|&i| (start..=end).contains(&(i as f64 / 25.0))).collect();
            assert_eq!(Clock::Safer.span(FrameRate::SAFER, start, end).range().collect::<Vec<_>>(), covered);
        }
    }

    #[test]
    fn classes_renamed_alike_merge_with_their_probabilities() {
        let dense = |ids: [u16; 3]| Marks::Dense(ids.into_iter().map(|id| Some(ClassId(id))).collect());
        let probabilities = Some(Probabilities { classes: 3, values: vec![0.5, 0.125, 0.375] });
        let recordings = vec![Annotated { probabilities, ..Annotated::new("a", dense([0, 1, 2])) }];
        let classes = LabelSet::from_names(["0", "1", "2"]).unwrap();
        let names = [("0".into(), "walk".into()), ("2".into(), "walk".into())];
        let renamed = Annotations { classes, recordings, ..Annotations::default() }.renamed(&names);
        assert_eq!(renamed.classes.names(), ["walk", "1"]);
        assert_eq!(renamed.recordings[0].marks, dense([0, 1, 0]));
        assert_eq!(renamed.recordings[0].probabilities.as_ref().unwrap().values, [0.875, 0.125]);
    }
}
