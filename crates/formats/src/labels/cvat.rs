//! CVAT's XML, for video and for images. CVAT has no spans, so people mark an action with a track or with tags.

use std::collections::{BTreeMap, HashMap};

use super::{
    Format, LabelError, Reading,
    builder::{Builder, Key, frame_count},
    file::{File, stem},
    xml::{self, Element, Step},
};

/// One video. Frame numbers are the video's own, whatever part of it was annotated.
#[derive(Default)]
struct Task {
    id: String,
    name: String,
    source: String,
    subset: String,
    size: u64,
    start: u64,
    stop: Option<u64>,
    step: u64,
}

struct Shape {
    frame: u64,
    is_visible: bool,
    is_keyframe: bool,
    attributes: Vec<(String, String)>,
    line: usize,
}

/// A track; a tag is one that lasts a frame.
struct Track {
    task: String,
    label: String,
    is_tag: bool,
    shapes: Vec<Shape>,
}

#[derive(Default)]
struct Document {
    tasks: Vec<Task>,
    tracks: Vec<Track>,
    /// The frame and the task of the `<image>` that is open.
    image: (u64, String),
}

pub(super) fn read(file: &File) -> Reading {
    if !xml::has_root(file, "annotations") || !file.contains("<version>") {
        return Ok(None);
    }
    let mut document = Document::default();
    xml::walk(file, |parent, step| match step {
        Step::Open(element) => document.open(parent, element),
        Step::Close(element, text) => document.close(parent, element, text),
    })?;
    let Document { mut tasks, tracks, .. } = document;
    if tasks.is_empty() {
        tasks.push(Task::default());
    }
    // Where every track is, say, `person`, the action is in an attribute.
    let by_attribute = tracks.iter().all(|track| !track.is_tag && track.label == tracks[0].label)
        && tracks.iter().flat_map(|track| &track.shapes).any(|shape| !shape.attributes.is_empty());
    let mut tracks_of: HashMap<&str, Vec<&Track>> = HashMap::new();
    for track in &tracks {
        tracks_of.entry(if tasks.len() == 1 { &tasks[0].id } else { &track.task }).or_default().push(track);
    }

    let mut builder = Builder::default();
    let mut offset = 0_u64;
    for (position, task) in tasks.iter().enumerate() {
        // A project numbers the frames of a subset's tasks one after another.
        if position > 0 && tasks[position - 1].subset != task.subset {
            offset = 0;
        }
        let name =
            [stem(&task.source), stem(&task.name)].into_iter().find(|name| !name.is_empty()).unwrap_or(file.stem());
        let first_entry = builder.annotations.recordings.len();
        task.add(&mut builder, name, &tracks_of.remove(task.id.as_str()).unwrap_or_default(), offset, by_attribute)?;
        if builder.annotations.recordings.len() == first_entry {
            builder.entry(Key::named(name));
        }
        let frames =
            task.stop.filter(|_| task.start == 0 && task.step <= 1).map(|stop| frame_count(stop + 1, 1)).transpose()?;
        builder.annotations.recordings[first_entry..].iter_mut().for_each(|entry| entry.frames = frames);
        offset = offset.saturating_add(task.start.saturating_add(task.step.max(1) * task.size));
    }
    match tracks_of.into_values().flatten().filter_map(|track| track.shapes.first()).map(|shape| shape.line).min() {
        Some(line) => Err(LabelError::at(line, "the track belongs to no task that the file describes")),
        None => Ok(Some(builder.finish(Format::Cvat))),
    }
}

/// A label that holds from one frame up to another, and the line that begins it.
type Stretch<'a> = (&'a str, [u64; 2], usize);

fn extend<'a>(stretches: &mut Vec<Stretch<'a>>, (label, [start, end], line): Stretch<'a>) {
    match stretches.last_mut() {
        Some((last, [_, last_end], _)) if *last == label && *last_end == start => *last_end = end,
        _ => stretches.push((label, [start, end], line)),
    }
}

impl Task {
    fn add(
        &self,
        builder: &mut Builder,
        name: &str,
        tracks: &[&Track],
        offset: u64,
        by_attribute: bool,
    ) -> Result<(), LabelError> {
        let end_of_task = self.stop.map(|stop| offset.saturating_add(stop + 1));
        let after = |frame: u64| (frame + self.step.max(1)).min(end_of_task.unwrap_or(u64::MAX)).max(frame + 1);
        let mut add = |tier: &str, stretches: Vec<Stretch>| {
            let entry = builder.entry(Key { tier, ..Key::named(name) });
            let own = |frames: [u64; 2]| frames.map(|frame| frame.saturating_sub(offset));
            stretches.into_iter().try_for_each(|(label, frames, line)| builder.frames(entry, label, own(frames), line))
        };
        let mut tags: BTreeMap<&str, Vec<Stretch>> = BTreeMap::new();
        for track in tracks {
            let mut shapes: Vec<&Shape> = track.shapes.iter().collect();
            shapes.sort_by_key(|shape| shape.frame);
            let mut tiers: BTreeMap<&str, Vec<Stretch>> = BTreeMap::new();
            for (position, shape) in shapes.iter().enumerate().filter(|(_, shape)| shape.is_visible) {
                let end = match shapes.get(position + 1) {
                    Some(next) => next.frame,
                    // Nothing ends the track, so it stays to the end of the task.
                    None if shape.is_keyframe && !track.is_tag => after(shape.frame).max(end_of_task.unwrap_or(0)),
                    None => after(shape.frame),
                };
                let stretch = |label| (label, [shape.frame, end], shape.line);
                if track.is_tag {
                    extend(tags.entry(&track.label).or_default(), stretch(track.label.as_str()));
                } else if by_attribute {
                    shape
                        .attributes
                        .iter()
                        .for_each(|(name, value)| extend(tiers.entry(name).or_default(), stretch(value.as_str())));
                } else {
                    extend(tiers.entry("").or_default(), stretch(track.label.as_str()));
                }
            }
            tiers.into_iter().try_for_each(|(tier, stretches)| add(tier, stretches))?;
        }
        let tier = if tracks.iter().all(|track| track.is_tag) { "" } else { "tags" };
        tags.into_values().try_for_each(|stretches| add(tier, stretches))
    }
}

impl Document {
    fn open(&mut self, parent: &str, element: &Element) -> Result<(), LabelError> {
        let frame = |name| element.number::<u32>(&element.required(name)?).map(u64::from);
        let is_set = |name| Ok::<_, LabelError>(element.attribute(name)?.map(|value| value == "1"));
        let task = || Ok::<_, LabelError>(element.attribute("task_id")?.unwrap_or_default().into_owned());
        let shape = |frame, is_visible, is_keyframe| Shape {
            frame,
            is_visible,
            is_keyframe,
            attributes: Vec::new(),
            line: element.line,
        };
        match (parent, element.name()) {
            ("meta" | "tasks", "task" | "job") => self.tasks.push(Task::default()),
            ("annotations", "image") => self.image = (frame("id")?, task()?),
            ("annotations", "track") => {
                let label = element.required("label")?.into();
                self.tracks.push(Track { task: task()?, label, is_tag: false, shapes: Vec::new() });
            }
            // Whatever is drawn on an image labels that frame, as a tag does.
            ("annotations", "tag") | ("image", _) => {
                let (frame, task) = if parent == "image" { self.image.clone() } else { (frame("frame")?, task()?) };
                let label = element.required("label")?.into();
                self.tracks.push(Track { task, label, is_tag: true, shapes: vec![shape(frame, true, true)] });
            }
            ("track", name) if name != "attribute" => {
                // A skeleton says nothing itself, and is visible once one of its points is.
                let is_visible = is_set("outside")?.map_or(name != "skeleton", |outside| !outside);
                let shape = shape(frame("frame")?, is_visible, is_set("keyframe")?.unwrap_or(false));
                self.tracks.last_mut().ok_or_else(|| element.error("the shape is in no track"))?.shapes.push(shape);
            }
            ("skeleton", "points") if is_set("outside")? != Some(true) => {
                self.last_shape().into_iter().for_each(|shape| shape.is_visible = true);
            }
            _ => {}
        }
        Ok(())
    }

    fn close(&mut self, parent: &str, element: &Element, text: &str) -> Result<(), LabelError> {
        let number = |text: &str| element.number::<u32>(text).map(u64::from);
        if element.name() == "attribute"
            && let Some(name) = element.attribute("name")?
            && let Some(shape) = self.last_shape()
        {
            shape.attributes.push((name.into(), text.to_owned()));
        }
        let is_only_task = self.tasks.len() == 1;
        let Some(task) = self.tasks.last_mut() else { return Ok(()) };
        match (parent, element.name()) {
            ("task" | "job", "id") => task.id = text.to_owned(),
            ("task", "name") => task.name = text.to_owned(),
            ("task", "source") => task.source = text.to_owned(),
            ("meta", "source") if is_only_task => task.source = text.to_owned(),
            ("task", "subset") => task.subset = text.to_owned(),
            ("task" | "job", "size") => task.size = number(text)?,
            ("task" | "job", "start_frame") => task.start = number(text)?,
            ("task" | "job", "stop_frame") => task.stop = Some(number(text)?),
            ("task" | "job", "frame_filter") => task.step = text.strip_prefix("step=").map_or(Ok(1), number)?,
            _ => {}
        }
        Ok(())
    }

    fn last_shape(&mut self) -> Option<&mut Shape> {
        self.tracks.last_mut()?.shapes.last_mut()
    }
}
