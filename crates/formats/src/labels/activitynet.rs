//! ActivityNet's JSON, which THUMOS and most temporal detectors use too: spans in seconds, as truth or as scored results.

use fallscope_core::{FrameRate, Gaps};
use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::Value;

use super::{
    Format, LabelError, Reading,
    builder::{Builder, Key},
    file::File,
    json::{number, text},
};
use crate::table::excerpt;

#[derive(Deserialize)]
struct Document {
    database: Option<IndexMap<String, Video>>,
    results: Option<IndexMap<String, Vec<Action>>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Video {
    annotations: Vec<Action>,
    #[serde(alias = "duration_second")]
    duration: Value,
    fps: Value,
    subset: Option<String>,
}

#[derive(Deserialize)]
struct Action {
    segment: [Value; 2],
    label: Value,
    #[serde(default)]
    score: Value,
}

pub(super) fn read(file: &File) -> Reading {
    let has_its_keys =
        file.contains("\"segment\"") && (file.contains("\"annotations\"") || file.contains("\"results\""));
    if !has_its_keys || !file.bytes.trim_ascii_start().starts_with(b"{") {
        return Ok(None);
    }
    let videos: IndexMap<String, Video> = match serde_json::from_slice(file.bytes)? {
        Document { database: Some(videos), .. } => videos,
        Document { results: Some(results), .. } => {
            results.into_iter().map(|(name, annotations)| (name, Video { annotations, ..Video::default() })).collect()
        }
        _ => serde_json::from_slice(file.bytes)?,
    };
    let mut builder = Builder::default();
    // Every action is marked, so the rest is background.
    builder.annotations.gaps = Some(Gaps::Other);
    let mut place = 0;
    for (name, video) in &videos {
        let entry = builder.entry(Key::named(name));
        builder.at(entry).seconds = number(&video.duration).filter(|&seconds| seconds > 0.0);
        builder.at(entry).fps = number(&video.fps).and_then(FrameRate::new);
        if let Some(subset) = &video.subset {
            builder.add_to_split(subset, name);
        }
        let is_scored = video.annotations.iter().all(|action| number(&action.score).is_some());
        for (position, action) in video.annotations.iter().enumerate() {
            place += 1;
            let fault =
                |problem: &str| LabelError::new(format!("`{}`, span {}: {problem}", excerpt(name), position + 1));
            let [Some(start), Some(end)] = action.segment.each_ref().map(number) else {
                return Err(fault("`segment` should be two numbers of seconds"));
            };
            // Detectors regress a start to just before 0, and the published truth has a few reversed spans.
            let span = [start.max(0.0), end];
            if end < span[0] {
                builder.leave_out("spans that end before they start", place);
            } else if builder
                .seconds(entry, &text(&action.label), span, place)
                .map_err(|error| fault(&error.problem))?
            {
                builder
                    .at(entry)
                    .priorities
                    .extend(number(&action.score).filter(|_| is_scored).map(|score| score as f32));
            }
        }
    }
    Ok(Some(builder.finish(Format::ActivityNet)))
}
