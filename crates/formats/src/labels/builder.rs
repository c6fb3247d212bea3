//! Gathers what a reader finds into [`Annotations`], with the checks that every format shares.

use std::collections::{HashMap, HashSet};

use fallscope_core::{Annotated, Annotations, ClassId, Mark, Marks, limits};

use super::{Content, Format, LabelError, LabelFile, Split};
use crate::table::excerpt;

/// The longest recording at the slowest frame rate.
const SECONDS: f64 = limits::FRAMES as f64 * 100.0;
const POINTS: &str = "point events, which have no duration,";

/// What keeps one run of labels apart from another. An empty part is not stated.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Key<'a> {
    pub name: &'a str,
    pub tier: &'a str,
    pub subject: &'a str,
    pub camera: &'a str,
}

impl<'a> Key<'a> {
    pub fn named(name: &'a str) -> Self {
        Self { name, ..Self::default() }
    }

    fn of(entry: &'a Annotated) -> Self {
        let [tier, subject, camera] =
            [&entry.tier, &entry.subject, &entry.camera].map(|part| part.as_deref().unwrap_or_default());
        Self { name: &entry.name, tier, subject, camera }
    }
}

#[derive(Default)]
pub(super) struct Builder {
    pub annotations: Annotations,
    pub splits: Vec<Split>,
    pub warnings: Vec<String>,
    /// By their keys with accents decomposed, as macOS has them.
    entries: HashMap<[String; 4], usize>,
    last_entry: usize,
    /// Spares working out each label's key again.
    spellings: HashMap<String, ClassId>,
    last_class: (String, Option<ClassId>),
    /// Each kind of thing that was left out, with how often and where first.
    left_out: Vec<(&'static str, usize, usize)>,
    split_of: HashMap<String, usize>,
}

impl Builder {
    /// The position of a recording's tier, which is added if it is new.
    pub fn entry(&mut self, key: Key) -> usize {
        let recordings = &mut self.annotations.recordings;
        if recordings.get(self.last_entry).is_none_or(|last| Key::of(last) != key) {
            let owned = [key.name, key.tier, key.subject, key.camera].map(fallscope_core::accents::apart);
            self.last_entry = *self.entries.entry(owned).or_insert_with(|| {
                let [tier, subject, camera] =
                    [key.tier, key.subject, key.camera].map(|part| (!part.is_empty()).then(|| part.to_owned()));
                recordings.push(Annotated { name: key.name.to_owned(), tier, subject, camera, ..Annotated::default() });
                recordings.len() - 1
            });
        }
        self.last_entry
    }

    pub fn at(&mut self, entry: usize) -> &mut Annotated {
        &mut self.annotations.recordings[entry]
    }

    /// The class that a label names; `None` where it is empty or is how R, pandas or a spreadsheet write that.
    pub fn class(&mut self, label: &str, line: usize) -> Result<Option<ClassId>, LabelError> {
        if self.last_class.0 != label {
            let class = match label.trim() {
                "" | "NA" | "NaN" | "nan" | "<NA>" | "#N/A" => None,
                name if let Some(&class) = self.spellings.get(name) => Some(class),
                name => {
                    let inserted = self.annotations.classes.insert(class_id(name).as_deref().unwrap_or(name));
                    let class = inserted.map_err(|error| LabelError::at(line, error.to_string()))?;
                    self.spellings.insert(name.to_owned(), class);
                    Some(class)
                }
            };
            label.clone_into(&mut self.last_class.0);
            self.last_class.1 = class;
        }
        Ok(self.last_class.1)
    }

    /// Adds a span of seconds, and says whether it had a label.
    pub fn seconds(
        &mut self,
        entry: usize,
        label: &str,
        [start, end]: [f64; 2],
        line: usize,
    ) -> Result<bool, LabelError> {
        if !(0.0..=SECONDS).contains(&start) || !(0.0..=SECONDS).contains(&end) {
            let problem = format!("{start} s to {end} s is outside any recording; times count from its start");
            return Err(LabelError::at(line, problem));
        }
        if end < start {
            return Err(LabelError::at(
                line,
                format!("`{}` ends at {end} s, before it starts at {start} s", excerpt(label)),
            ));
        }
        let Some(class) = self.span_class(label, line)? else { return Ok(false) };
        if start == end {
            self.leave_out(POINTS, line);
        }
        match &mut self.at(entry).marks {
            Marks::Seconds(marks) => marks.push(Mark { start, end, class, line }),
            marks if marks.segments() == 0 => *marks = Marks::Seconds(vec![Mark { start, end, class, line }]),
            _ => return Err(mixed_units(line)),
        }
        Ok(true)
    }

    /// Adds the frames `start..end`.
    pub fn frames(&mut self, entry: usize, label: &str, [start, end]: [u64; 2], line: usize) -> Result<(), LabelError> {
        let (start, end) = (frame_count(start, line)?, frame_count(end, line)?);
        if end < start {
            return Err(LabelError::at(line, format!("`{}` ends before it starts", excerpt(label))));
        }
        let Some(class) = self.span_class(label, line)? else { return Ok(()) };
        if start == end {
            self.leave_out(POINTS, line);
        }
        let Marks::Frames(marks) = &mut self.at(entry).marks else { return Err(mixed_units(line)) };
        marks.push(Mark { start, end, class, line });
        Ok(())
    }

    fn span_class(&mut self, label: &str, line: usize) -> Result<Option<ClassId>, LabelError> {
        let class = self.class(label, line)?;
        if class.is_none() {
            self.leave_out("spans without a label", line);
        }
        Ok(class)
    }

    /// Counts something that labels no frame, for one warning a kind.
    pub fn leave_out(&mut self, kind: &'static str, line: usize) {
        match self.left_out.iter_mut().find(|(known, ..)| *known == kind) {
            Some((_, count, _)) => *count += 1,
            None => self.left_out.push((kind, 1, line)),
        }
    }

    pub fn add_to_split(&mut self, split: &str, recording: &str) {
        let position = *self.split_of.entry(split.to_owned()).or_insert_with(|| {
            self.splits.push(Split { name: split.to_owned(), recordings: Vec::new() });
            self.splits.len() - 1
        });
        self.splits[position].recordings.push(recording.to_owned());
    }

    pub fn finish(self, format: Format) -> LabelFile {
        self.finish_with_truth(format, None)
    }

    pub fn finish_with_truth(mut self, format: Format, truth: Option<Self>) -> LabelFile {
        let place = if matches!(format, Format::ActivityNet | Format::BorisProject | Format::LabelStudio) {
            "entry"
        } else {
            "line"
        };
        for (kind, count, line) in &self.left_out {
            self.warnings.push(format!("{kind} label no frame: {count}, the first at {place} {line}"));
        }
        if self.annotations.recordings.is_empty() {
            self.warnings.push("the file labels no recording".to_owned());
        }
        let mut spelled: HashMap<String, &str> = HashMap::new();
        let mut names = self.annotations.recordings.iter().map(|entry| entry.name.as_str());
        let twins = names
            .find_map(|name| Some([spelled.insert(name.to_lowercase(), name).filter(|&twin| twin != name)?, name]));
        if let Some([one, other]) = twins.map(|twins| twins.map(excerpt)) {
            self.warnings.push(format!("`{one}` and `{other}` differ only in case, and were taken as two recordings"));
        }
        let truth = truth.map(|truth| with_tiers(truth.annotations));
        let content = Content::Labels { annotations: with_tiers(self.annotations), truth, splits: self.splits };
        LabelFile { format, content, warnings: self.warnings }
    }
}

/// Gives the entries of one recording tier names that tell them apart: the shortest choice of their keys' parts that does.
fn with_tiers(mut annotations: Annotations) -> Annotations {
    const CHOICES: [&[usize]; 5] = [&[0], &[1], &[2], &[0, 1], &[0, 1, 2]];
    let mut groups: HashMap<String, Vec<&mut Annotated>> = HashMap::new();
    for entry in &mut annotations.recordings {
        groups.entry(entry.name.clone()).or_default().push(entry);
    }
    for group in groups.into_values().filter(|group| group.len() > 1) {
        let names = CHOICES.into_iter().map(|choice| {
            let name = |entry: &Annotated| {
                let parts = [&entry.tier, &entry.subject, &entry.camera];
                choice.iter().map(|&part| parts[part].as_deref().unwrap_or("none")).collect::<Vec<_>>().join("/")
            };
            group.iter().map(|entry| name(entry)).collect::<Vec<_>>()
        });
        let distinct = names.rev().max_by_key(|names| names.iter().collect::<HashSet<_>>().len()).unwrap_or_default();
        group.into_iter().zip(distinct).for_each(|(entry, tier)| entry.tier = Some(tier));
    }
    annotations
}

/// `3` for the `3.0` or `3.000e+00` that a column of floats makes of a class id.
fn class_id(label: &str) -> Option<String> {
    let number = label.contains('.').then(|| label.parse::<f64>().ok())??;
    (number.fract() == 0.0 && number.abs() < 1e15).then(|| (number as i64).to_string())
}

/// Whether a label is a measurement, such as a probability, and so no class.
pub(super) fn is_fraction(label: &str) -> bool {
    label.replace(',', ".").parse::<f64>().is_ok_and(|number| number.is_finite() && number.fract() != 0.0)
}

/// A length or an end of frames, within the limit.
pub(super) fn frame_count(frames: u64, line: usize) -> Result<usize, LabelError> {
    if frames > limits::FRAMES as u64 {
        return Err(LabelError::at(line, format!("a recording can have at most {} frames", limits::FRAMES)));
    }
    Ok(frames as usize)
}

fn mixed_units(line: usize) -> LabelError {
    LabelError::at(line, "one recording has spans both in frames and in seconds")
}
