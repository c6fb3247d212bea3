//! BORIS: its tabular and aggregated exports, and its project files. A state is a START and a STOP of one behaviour by
//! one subject.

use std::collections::{HashMap, HashSet};

use fallscope_core::FrameRate;
use serde_json::Value;

use super::{
    Format, LabelError, Reading,
    builder::{Builder, Key},
    columns::Unit,
    file::{File, stem},
    json::{items, number, text},
};
use crate::table::{Row, Rows, excerpt, key};

/// When something happened, in the media's own time. Since BORIS 8 there is a frame too.
#[derive(Clone, Copy)]
struct Moment {
    seconds: Option<f64>,
    frame: Option<u64>,
}

/// What a START and its STOP have in common.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Doing {
    observation: String,
    subject: String,
    behaviour: String,
    modifiers: String,
}

#[derive(Clone)]
struct Event {
    doing: Doing,
    /// Empty where the observation has no media, or several files one after another.
    media: String,
    fps: Option<FrameRate>,
    at: Moment,
    line: usize,
}

#[derive(Default)]
struct States {
    open: HashMap<Doing, Event>,
    /// Each start with its end.
    closed: Vec<(Event, Moment)>,
}

impl Event {
    fn unpaired(&self, has: &str, lacks: &str) -> LabelError {
        let Doing { behaviour, subject, .. } = &self.doing;
        let by = if subject.is_empty() { String::new() } else { format!(" by `{}`", excerpt(subject)) };
        let at = self.at.seconds.map_or(String::new(), |seconds| format!(" at {seconds} s"));
        let problem =
            format!("`{}`{by} has a {has}{at} but no {lacks}; fix the unpaired event in BORIS", excerpt(behaviour));
        LabelError::at(self.line, problem)
    }
}

impl States {
    fn start(&mut self, event: Event) -> Result<(), LabelError> {
        self.open.insert(event.doing.clone(), event).map_or(Ok(()), |earlier| Err(earlier.unpaired("START", "STOP")))
    }

    fn stop(&mut self, event: &Event) -> Result<(), LabelError> {
        let start = self.open.remove(&event.doing).ok_or_else(|| event.unpaired("STOP", "START"))?;
        self.closed.push((start, event.at));
        Ok(())
    }

    fn finish(mut self, file: &File, format: Format) -> Reading {
        if let Some(event) = self.open.values().min_by_key(|event| event.line) {
            return Err(event.unpaired("START", "STOP"));
        }
        self.closed.sort_by_key(|(start, _)| start.line);
        // Time runs on across an observation's files while frames start again, so such a one is read by time, as a whole.
        let mut media: HashMap<&str, &str> = HashMap::new();
        let (mut has_several_files, mut lacks_frames) = (HashSet::new(), HashSet::new());
        for (start, end) in &self.closed {
            let observation = start.doing.observation.as_str();
            if *media.entry(observation).or_insert(&start.media) != start.media || start.media.is_empty() {
                has_several_files.insert(observation);
            }
            if start.at.frame.and(end.frame).is_none() {
                lacks_frames.insert(observation);
            }
        }
        let mut builder = Builder::default();
        for (Event { doing, media, fps, at, line }, end) in &self.closed {
            let observation = doing.observation.as_str();
            let is_whole = has_several_files.contains(observation);
            let names = [if is_whole { "" } else { stem(media) }, observation];
            let name = names.into_iter().find(|name| !name.is_empty()).unwrap_or(file.stem());
            let entry = builder.entry(Key { name, tier: observation, subject: &doing.subject, camera: "" });
            builder.at(entry).fps = *fps;
            let frames = at.frame.zip(end.frame).filter(|_| !lacks_frames.contains(observation));
            match (frames, at.seconds.zip(end.seconds)) {
                (Some(frames), seconds) if !is_whole || seconds.is_none() => {
                    builder.frames(entry, &doing.behaviour, frames.into(), *line)?
                }
                (_, Some(seconds)) => _ = builder.seconds(entry, &doing.behaviour, seconds.into(), *line)?,
                _ => return Err(LabelError::at(*line, "the event has neither a time nor a frame")),
            }
        }
        Ok(Some(builder.finish(format)))
    }
}

/// The first of a list such as `25.000;30.000`.
fn rate(text: &str) -> Option<FrameRate> {
    text.split([';', '|']).next()?.replace(',', ".").parse().ok()
}

pub(super) fn read_table(file: &File) -> Reading {
    let columns = |row: &Row| {
        let (behaviour, kind) = (row.column(&["behavior", "behaviour"])?, row.column(&["status", "behaviortype"])?);
        Some((behaviour, kind, row.column(&["time", "starts"])?, row.column(&["stops"])))
    };
    let Some((header, (behaviour, kind, time, stop_time))) = file.preview().find(columns) else { return Ok(None) };
    // Up to BORIS 7 the observation is described in rows above the header.
    let preamble = file.preview().above(&header);
    let above = |name: &str| preamble.iter().filter(|row| key(row.cell(0)) == name).collect::<Vec<_>>();
    let (observation_above, offset_above) =
        (above("observationid").first().map_or("", |row| row.name(1)), above("timeoffsets"));
    let offset_above = offset_above.first().map(|row| row.number(1)).transpose()?.flatten();
    let has_playlist = above("player1").len() > 1;
    let [observation, subject, media, source, fps, offset, of_images, frame, stop_frame] = [
        &["observationid"][..],
        &["subject"],
        &["mediafilename", "mediafilepath", "mediafile"],
        &["source", "mediafile"],
        &["fps", "fpsframes"],
        &["timeoffsets"],
        &["observationtype"],
        &["imageindex", "imageindexstart"],
        &["imageindexstop"],
    ]
    .map(|keys| header.column(keys));
    let modifiers: Vec<usize> =
        (0..header.width()).filter(|&column| key(header.cell(column)).starts_with("modifier")).collect();

    let mut states = States::default();
    let mut rows = Rows::below(file.bytes, &header);
    while let Some(row) = rows.next_row()? {
        let cell = |column: Option<usize>| {
            column.map(|column| row.name(column)).filter(|&cell| cell != "NA").unwrap_or_default()
        };
        let filled = |column: Option<usize>| column.filter(|_| !cell(column).is_empty());
        let offset =
            filled(offset).map(|column| row.number(column)).transpose()?.flatten().or(offset_above).unwrap_or(0.0);
        // A video's frames count from 0, and the pictures of a folder from 1.
        let first_frame = u64::from(key(cell(of_images)).contains("image"));
        let moment = |time: usize, frame: Option<usize>| {
            let seconds = filled(Some(time)).map(|column| Unit::Seconds.seconds(row, column)).transpose()?;
            let frame = filled(frame).map(|column| row.whole(column)).transpose()?;
            Ok::<_, LabelError>(Moment {
                seconds: seconds.map(|s| s - offset),
                frame: frame.map(|f| f.saturating_sub(first_frame)),
            })
        };
        let doing = Doing {
            observation: observation.map_or(observation_above, |column| row.name(column)).to_owned(),
            subject: Some(cell(subject))
                .filter(|&subject| subject != "No focal subject")
                .unwrap_or_default()
                .to_owned(),
            behaviour: row.name(behaviour).to_owned(),
            modifiers: modifiers.iter().map(|&column| row.cell(column)).collect(),
        };
        let media = if has_playlist || cell(source).contains(';') { "" } else { cell(media) };
        let event =
            Event { doing, media: media.to_owned(), fps: rate(cell(fps)), at: moment(time, frame)?, line: row.line() };
        match (key(row.cell(kind)).as_str(), stop_time) {
            ("start", _) => states.start(event)?,
            ("stop", _) => states.stop(&event)?,
            ("point", _) => states.closed.push((event.clone(), event.at)),
            ("state", Some(stop_time)) => states.closed.push((event, moment(stop_time, stop_frame)?)),
            _ => return Err(row.expected(kind, "START, STOP, STATE or POINT").into()),
        }
    }
    states.finish(file, Format::Boris)
}

/// In a project an event is `[time, subject, behaviour, modifiers, comment, frame]`, and a state's events alternate.
pub(super) fn read_project(file: &File) -> Reading {
    if !file.contains("\"behaviors_conf\"") || !file.contains("\"observations\"") {
        return Ok(None);
    }
    let project: Value = serde_json::from_slice(file.bytes)?;
    let fields = |name: &str| project[name].as_object().into_iter().flatten();
    let is_point = |behaviour: &&Value| text(&behaviour["type"]).to_lowercase().starts_with("point");
    let points: HashSet<_> =
        fields("behaviors_conf").map(|(_, behaviour)| behaviour).filter(is_point).map(|b| text(&b["code"])).collect();
    let mut states = States::default();
    let mut place = 0;
    for (id, observation) in fields("observations") {
        let within = |error: LabelError| LabelError::new(format!("observation `{}`: {}", excerpt(id), error.problem));
        let media = match items(&observation["file"]["1"]) {
            [only] => text(only),
            _ => "".into(),
        };
        let fps = number(&observation["media_info"]["fps"][media.as_ref()]).and_then(FrameRate::new);
        let offset = number(&observation["time offset"]).unwrap_or(0.0);
        let first_frame = u64::from(observation["type"] == "IMAGES");
        for event in items(&observation["events"]) {
            place += 1;
            let [subject, behaviour, modifiers] = [1, 2, 3].map(|field| text(&event[field]).into_owned());
            let is_point = points.contains(behaviour.as_str());
            let frame = event[5].as_u64().map(|frame| frame.saturating_sub(first_frame));
            let at = Moment { seconds: number(&event[0]).map(|seconds| seconds - offset), frame };
            let doing = Doing { observation: id.clone(), subject, behaviour, modifiers };
            let event = Event { doing, media: media.to_string(), fps, at, line: place };
            match states.open.contains_key(&event.doing) {
                _ if is_point => states.closed.push((event, at)),
                true => states.stop(&event).map_err(within)?,
                false => states.start(event).map_err(within)?,
            }
        }
        if let Some(event) = states.open.values().min_by_key(|event| event.line) {
            return Err(within(event.unpaired("START", "STOP")));
        }
    }
    states
        .finish(file, Format::BorisProject)
        .map_err(|error| LabelError::new(format!("event {}: {}", error.line.unwrap_or(1), error.problem)))
}
