//! Recordings that have a file for each frame, and the frame that an image's name stands for.

use std::{collections::BTreeMap, sync::Arc};

use fallscope_core::limits;

use super::{Clip, Detections, PoseFile, clip::Body};
use crate::{Error, Input};

const DIGIT: fn(char) -> bool = |c| c.is_ascii_digit();

/// What comes before the last number in a name, and that number. An extension is not looked at.
pub(super) fn trailing_number(name: &str) -> Option<(&str, u64)> {
    let is_extension = |end: &str| end.starts_with(|c: char| c.is_ascii_alphabetic());
    let stem = name.rsplit_once('.').filter(|(_, end)| is_extension(end)).map_or(name, |(stem, _)| stem);
    let digits = &stem[..=stem.rfind(DIGIT)?];
    let prefix = digits.trim_end_matches(DIGIT);
    Some((prefix, digits[prefix.len()..].parse().ok()?))
}

/// Whether a number that follows `prefix` in `name` is a time of day or a fraction of a second.
fn is_clock(name: &str, prefix: &str) -> bool {
    let digits = name[prefix.len()..].chars().take_while(|&c| DIGIT(c)).count();
    let mut numbers = prefix.rsplit(|c| !DIGIT(c)).skip(1).map(str::len);
    let before = [(); 3].map(|()| numbers.next().unwrap_or(0));
    let follows_date = matches!(before, [8, ..] | [2, 2, 4]) && digits == 6;
    follows_date || matches!(before, [2, 2, _] | [6, 8, _]) && digits <= 3 || (prefix.ends_with('.') && before[0] > 0)
}

/// The frame of each image. Names that differ only in a frame number keep it; others are consecutive, in order of name.
pub(super) fn frame_numbers(names: &[&str]) -> Vec<u64> {
    let shared = names.first().and_then(|name| trailing_number(name).filter(|(prefix, _)| !is_clock(name, prefix)));
    let number = |name: &&str| {
        let (prefix, number) = trailing_number(name)?;
        (prefix == shared?.0 && number < limits::FRAMES as u64).then_some(number)
    };
    names.iter().map(number).collect::<Option<_>>().unwrap_or_else(|| {
        let mut order: BTreeMap<_, _> = names.iter().map(|name| (natural(name), 0)).collect();
        order.values_mut().zip(0..).for_each(|(frame, number)| *frame = number);
        names.iter().map(|name| order[&natural(name)]).collect()
    })
}

/// A key by which `a9` comes before `a10`, and `1.25` before `1.5`.
fn natural(name: &str) -> Vec<(usize, &[u8])> {
    let mut is_fraction = false;
    let runs = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    runs.map(|run| {
        let length = if run[0].is_ascii_digit() && !is_fraction { run.len() } else { 0 };
        is_fraction = run == b".";
        (length, run)
    })
    .collect()
}

/// Joins the one-frame files of a folder into one recording, or into one for each video that they are named after.
pub fn join(frames: &[(&Input, &PoseFile)]) -> PoseFile {
    let prefix = |input: &Input| {
        trailing_number(input.name())
            .filter(|(prefix, _)| !is_clock(input.name(), prefix))
            .map(|split| split.0.to_owned())
    };
    let mut videos: BTreeMap<_, Vec<_>> = BTreeMap::new();
    frames.iter().for_each(|&frame| videos.entry(prefix(frame.0).unwrap_or_default()).or_default().push(frame));
    if 2 * videos.len() > frames.len() {
        videos = BTreeMap::from([(String::new(), frames.to_vec())]);
    }
    let format = frames
        .iter()
        .find(|(_, file)| detections(file).is_some_and(|found| found.joints > 0))
        .unwrap_or(&frames[0])
        .1
        .format;
    let mut file = PoseFile::new(format, Vec::new());
    let folder = frames[0].0.folder().rsplit('/').next().unwrap_or_default();
    let is_telling =
        !["", ".", "..", "labels", "json", "keypoints", "output", "predictions", "poses"].contains(&folder);
    let count = videos.len();
    for (prefix, frames) in videos {
        let video = prefix.trim_end_matches(['_', '-', ' ', '.']);
        let name = match (count, video, folder.trim_suffix(".zip")) {
            (1, _, folder) if is_telling => folder,
            (_, "", _) => frames[0].0.stem(),
            (_, video, _) => video,
        };
        let counts_from_one = format == "ultralytics-text" && is_of_video(&prefix, &frames);
        file.clips.extend(recording(name, &frames, counts_from_one, &mut file.failures));
    }
    file
}

fn detections(file: &PoseFile) -> Option<&Detections> {
    if let Body::Parsed(detections) = &file.clips.first()?.body { Some(detections) } else { None }
}

/// Ultralytics names a video's frames `<video>_<n>`, from 1 and without padding; an image keeps its own name.
fn is_of_video(prefix: &str, frames: &[(&Input, &PoseFile)]) -> bool {
    let is_image = ["frame_", "img_", "image_"].iter().any(|word| prefix.to_lowercase().ends_with(word));
    prefix.ends_with('_') && !is_image && frames.iter().all(|(input, _)| !input.name()[prefix.len()..].starts_with('0'))
}

fn recording(name: &str, frames: &[(&Input, &PoseFile)], from_one: bool, failures: &mut Vec<Error>) -> Option<Clip> {
    let numbers = frame_numbers(&frames.iter().map(|(input, _)| input.name()).collect::<Vec<_>>());
    let mut order: Vec<_> =
        numbers.into_iter().map(|number| number.saturating_sub(from_one.into())).zip(frames).collect();
    order.sort_by_key(|&(number, _)| number);
    let (mut all, mut stated) = (Detections::default(), None);
    for (number, (input, file)) in order {
        let own = detections(file)?;
        let mut people = own.sightings.iter().zip(own.rows());
        let added = all
            .reach(number)
            .and_then(|_| people.try_for_each(|(person, row)| all.push(number, person.id, own.channels, row)));
        failures.extend(added.err().map(|error| error.in_file(&input.path)));
        stated = stated.or((own.joints > 0).then(|| file.clips[0].stated.clone()));
    }
    Some(Clip {
        name: name.to_owned(),
        stated: stated.unwrap_or_default(),
        body: Body::Parsed(Arc::new(all)),
        lifted: None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_numbered_image_keeps_its_number() {
        assert_eq!(frame_numbers(&["7.jpg", "7.jpg", "10.jpg"]), [7, 7, 10]);
        assert_eq!(frame_numbers(&["take2_000000000005_keypoints.json", "take2_000000000009_keypoints.json"]), [5, 9]);
        assert_eq!(frame_numbers(&["20240101_000000000005_keypoints.json"]), [5]);
    }

    #[test]
    fn images_named_by_time_are_consecutive() {
        for names in [
            ["1700000000133.png", "1700000000100.png"],
            ["20240101_120100.jpg", "20240101_120059.jpg"],
            ["2018-07-04T12_04_17.791.png", "2018-07-04T12_04_17.738.png"],
            ["12-04-20.png", "12-04-17.png"],
            ["10.5.png", "10.25.png"],
            ["b.png", "a.png"],
        ] {
            assert_eq!(frame_numbers(&names), [1, 0], "{names:?}");
        }
    }
}
