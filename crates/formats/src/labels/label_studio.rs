//! Label Studio's JSON and JSON-MIN exports and its webhook payload: timeline labels and box tracks in frames counted
//! from 1, and the regions of an audio track in seconds.

use fallscope_core::{FrameRate, Marks};
use serde_json::Value;

use super::{
    Format, LabelError, Reading,
    builder::{Builder, Key},
    file::{File, url_stem},
    json::{items, number, text},
};
use crate::table::excerpt;

/// Each label gets every span of its region, so this bounds how many marks a byte can make.
const LABELS_A_REGION: usize = 16;

/// One person's, or one model's, regions in one task.
struct Labelling<'a> {
    author: String,
    /// Each region's control tag and value.
    regions: Vec<(&'a str, &'a Value)>,
}

pub(super) fn read(file: &File) -> Reading {
    let has = |keys: &[&str]| keys.iter().all(|key| file.contains(&format!("\"{key}\"")));
    let has_regions = || has(&["sequence", "enabled"]) || has(&["start", "end", "labels"]);
    if !(has(&["timelinelabels"]) || ((has(&["from_name"]) || has(&["annotation_id"])) && has_regions())) {
        return Ok(None);
    }
    let document: Value = serde_json::from_slice(file.bytes)?;
    let tasks = document.as_array().map_or(std::slice::from_ref(&document), Vec::as_slice);
    let (mut builder, mut place) = (Builder::default(), 0);
    for task in tasks {
        let data = [&task["data"], &task["task"]["data"]].into_iter().find(|data| data.is_object()).unwrap_or(task);
        let name = media_name(data).unwrap_or_else(|| match text(&task["id"]) {
            id if tasks.len() > 1 => format!("task-{id}"),
            _ => file.stem().to_owned(),
        });
        let fps = configured_rate(&text(&task["project"]["label_config"]), data);
        for Labelling { author, regions } in labellings(task) {
            let has_several_tags = regions.iter().any(|(tag, _)| *tag != regions[0].0);
            for (tag, region) in regions {
                place += 1;
                let tier = if has_several_tags { format!("{author}/{tag}") } else { author.clone() };
                let entry = builder.entry(Key { tier: &tier, ..Key::named(&name) });
                builder.at(entry).fps = fps.or(builder.at(entry).fps).or_else(|| rate_of_track(region));
                add(&mut builder, entry, region, place).map_err(|error| {
                    LabelError::new(format!("`{}`, region {place}: {}", excerpt(&name), error.problem))
                })?;
            }
        }
    }
    if builder.annotations.recordings.iter().any(|entry| entry.fps.is_none() && matches!(entry.marks, Marks::Frames(_)))
    {
        let rule = "Label Studio counts frames at the project's `frameRate`, 24 by default, whatever the video's rate";
        builder.warnings.push(format!("the export states no frame rate; {rule}"));
    }
    Ok((place > 0).then(|| builder.finish(Format::LabelStudio)))
}

fn is_timed(value: &Value) -> bool {
    value["ranges"].is_array()
        || value["sequence"].is_array()
        || (value["start"].is_number() && value["text"].is_null())
}

fn labellings(task: &Value) -> Vec<Labelling<'_>> {
    fn of_results<'a>(author: String, labelling: &'a Value) -> Labelling<'a> {
        let regions = items(&labelling["result"]).iter().filter(|result| is_timed(&result["value"]));
        Labelling {
            author,
            regions: regions.map(|r| (r["from_name"].as_str().unwrap_or_default(), &r["value"])).collect(),
        }
    }
    let annotator = |who: &Value| format!("annotator {}", text(who.get("id").unwrap_or(who))).trim_end().to_owned();
    let annotations = items(&task["annotations"]).iter().chain([&task["annotation"], task]);
    let done = annotations.filter(|annotation| annotation["result"].is_array() && annotation["was_cancelled"] != true);
    let mut found: Vec<_> =
        done.map(|annotation| of_results(annotator(&annotation["completed_by"]), annotation)).collect();
    // Beside an annotation, a prediction is only the draft that it began from.
    if found.is_empty() {
        let model = |prediction: &Value| format!("model {}", text(&prediction["model_version"])).trim_end().to_owned();
        found.extend(items(&task["predictions"]).iter().map(|prediction| of_results(model(prediction), prediction)));
    }
    // JSON-MIN has a list of values under each control tag's name.
    if found.is_empty()
        && let Some(fields) = task.as_object()
    {
        let values =
            fields.iter().flat_map(|(tag, values)| items(values).iter().map(move |value| (tag.as_str(), value)));
        found.push(Labelling {
            author: annotator(&task["annotator"]),
            regions: values.filter(|(_, value)| is_timed(value)).collect(),
        });
    }
    found
}

fn add(builder: &mut Builder, entry: usize, region: &Value, place: usize) -> Result<(), LabelError> {
    let field = |value: &Value, name: &str| {
        number(&value[name]).ok_or_else(|| LabelError::new(format!("`{name}` should be a number")))
    };
    let frame = |value: &Value, name: &str| match field(value, name)? {
        frame if frame >= 0.0 && frame.fract() == 0.0 => Ok(frame as u64),
        _ => Err(LabelError::new(format!("`{name}` should be a frame, counted from 1"))),
    };
    let mut spans: Vec<[u64; 2]> = Vec::new();
    for range in items(&region["ranges"]) {
        spans.push([frame(range, "start")?.saturating_sub(1), frame(range, "end")?]);
    }
    // A box stays from an enabled keyframe to the next keyframe, or to the end of the video.
    let keyframes = items(&region["sequence"]);
    let mut is_open = false;
    for keyframe in keyframes {
        let at = frame(keyframe, "frame")?;
        match spans.last_mut().filter(|_| is_open) {
            Some(span) => span[1] = at,
            None => spans.push([at.saturating_sub(1), at]),
        }
        is_open = keyframe["enabled"] == true;
    }
    if let Some(span) = spans.last_mut().filter(|_| is_open) {
        span[1] = span[1].max(frame(region, "framesCount")?);
    }

    let labels = ["timelinelabels", "labels"].into_iter().flat_map(|key| items(&region[key]));
    let mut labels: Vec<_> = labels.map(text).collect();
    if labels.len() > LABELS_A_REGION {
        return Err(LabelError::new(format!("a region can have at most {LABELS_A_REGION} labels")));
    }
    labels.resize(labels.len().max(1), "".into());
    for label in labels {
        spans.iter().try_for_each(|&span| builder.frames(entry, &label, span, place))?;
        if region["start"].is_number() {
            builder.seconds(entry, &label, [field(region, "start")?, field(region, "end")?], place)?;
        }
    }
    Ok(())
}

/// The stem of the task's video, without the eight hex digits that an upload puts before it.
fn media_name(data: &Value) -> Option<String> {
    let url = ["video", "video_url", "audio", "audio_url", "url"].into_iter().find_map(|key| data[key].as_str())?;
    // Files in local storage are served as `/data/local-files/?d=PATH`.
    let path = url.split_once("?d=").map_or(url, |(_, path)| path);
    let name = url_stem(path.split(['?', '#']).next()?);
    let is_upload_id =
        |id: &str| url.contains("/upload/") && id.len() == 8 && id.bytes().all(|byte| byte.is_ascii_hexdigit());
    let name = name.split_once('-').filter(|(id, _)| is_upload_id(id)).map_or(name.as_str(), |(_, name)| name);
    (!name.is_empty()).then(|| name.to_owned())
}

/// The `frameRate` of the project's `<Video>` tag, which may name a field of the task.
fn configured_rate(config: &str, data: &Value) -> Option<FrameRate> {
    let lower = config.to_ascii_lowercase();
    lower.find("<video ")?;
    let Some(at) = lower.find("framerate=") else { return FrameRate::new(24.0) };
    let value = config[at..].split(['"', '\'']).nth(1)?;
    value.strip_prefix('$').map_or(value.into(), |field| text(&data[field])).parse().ok()
}

/// A box track gives each keyframe's time as its frame over the rate.
fn rate_of_track(region: &Value) -> Option<FrameRate> {
    let last = items(&region["sequence"]).last()?;
    FrameRate::new((number(&last["frame"])? / number(&last["time"])? * 1000.0).round() / 1000.0)
}
