//! Writes what a [`Library`] holds in another format.

use std::{
    collections::HashMap,
    io::{self, Write},
};

use fallscope_core::{JointMap, LabelSet, Layout, Span, Timeline, vocabulary::Vocabulary};
pub use fallscope_formats::poses::write::Format;
use fallscope_formats::poses::write::{Labelled, write, write_dataset};

use crate::{
    evaluate::{EvaluateError, Roles, Settings, describe_truth},
    open::{Error, Library},
};

/// A library's recordings with their labels, ready to be written.
pub struct Conversion<'a> {
    library: &'a Library,
    joints: Option<Layout>,
    classes: LabelSet,
    /// By the name of the poses.
    labels: HashMap<String, Timeline>,
}

impl<'a> Conversion<'a> {
    /// Brings the truth to the poses' frames, by the rules of scoring. `joints` is a layout to carry the poses to.
    pub fn new(library: &'a Library, joints: Option<Layout>, settings: &Settings) -> Result<Self, EvaluateError> {
        if library.recordings().is_empty() {
            return Err(Error::new("there are no poses to convert").into());
        }
        let mut conversion = Self { library, joints, classes: LabelSet::default(), labels: HashMap::new() };
        let mut annotated = library.labels().iter().flat_map(|labels| &labels.annotations.recordings);
        if !annotated.any(|labels| labels.marks.segments() > 0) {
            return Ok(conversion);
        }
        let truth = describe_truth(library, &Roles::default(), settings)?;
        let count = truth.report.submissions[0].recordings.len();
        let timelines: Vec<_> = (0..count).map(|recording| truth.timelines(0, recording)).collect();
        let used = timelines.iter().flat_map(|timelines| timelines.truth.segments());
        let used = LabelSet::from_names(used.map(|segment| truth.classes.name(segment.class))).map_err(Error::from)?;
        // SAFER's own ids are kept wherever its classes cover the labels, so that its code reads the result.
        let stated = library.labels().iter().filter_map(|labels| labels.annotations.vocabulary);
        let mut safers = stated.chain([Vocabulary::Safer, Vocabulary::Wheelchair]).map(Vocabulary::label_set);
        conversion.classes =
            safers.find(|all| used.names().iter().all(|name| all.names().contains(name))).unwrap_or(used);
        for timelines in timelines {
            let labels = timelines.truth.map(|class| conversion.classes.find(truth.classes.name(class?)));
            let only = library.recordings().first().filter(|_| count == 1 && library.recordings().len() == 1);
            conversion.labels.insert(only.map_or(timelines.predicted_name, |only| only.name.clone()), labels);
        }
        Ok(conversion)
    }

    /// How many recordings have labels.
    pub fn labelled(&self) -> usize {
        self.library.recordings().iter().filter(|recording| self.labels_of(&recording.name).is_some()).count()
    }

    /// Writes one file.
    pub fn write(&self, format: Format, out: impl Write) -> io::Result<()> {
        write(format, self.recordings(), &self.classes, self.library.splits(), out)
    }

    /// Gives each file of a dataset folder to `put`, with its path in the folder.
    pub fn write_dataset(&self, put: impl FnMut(&str, &[u8]) -> io::Result<()>) -> io::Result<()> {
        write_dataset(self.recordings(), &self.classes, self.library.splits(), put)
    }

    fn labels_of(&self, name: &str) -> Option<&Timeline> {
        self.labels.get(name).or_else(|| self.labels.get(name.rsplit_once('.')?.0))
    }

    fn recordings(&self) -> impl ExactSizeIterator<Item = io::Result<Labelled>> {
        (0..self.library.recordings().len()).map(|index| Ok(self.load(index)?))
    }

    fn load(&self, index: usize) -> Result<Labelled, Error> {
        // Joints can be copied in an unknown order, but not through unknown axes.
        let question = self.library.recordings()[index].question.as_ref();
        let is_copy = self.joints.is_none() && question.is_none_or(|open| open.setting == crate::open::Setting::Layout);
        let mut recording = if is_copy { self.library.load_unsettled(index) } else { self.library.load(index) }?;
        if let Some((from, to)) = recording.poses.layout.zip(self.joints).filter(|(from, to)| from != to) {
            let map = JointMap::new(from, to.joints());
            recording.poses.tracks.iter_mut().for_each(|track| *track = map.apply(track));
            recording.poses.layout = Some(to);
        }
        let labels = self.labels_of(&recording.name);
        // Poses can end at the last detection, before their labels do.
        let labelled = labels.and_then(|labels| labels.segments().last()).map_or(0, |last| last.span.end);
        recording.frames = recording.frames.max(labelled);
        Ok(Labelled { labels: labels.map(|labels| labels.slice(Span::new(0, recording.frames))), recording })
    }
}
