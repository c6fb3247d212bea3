//! Ultralytics' `save_txt`: for each person a line of class, box (centre x, centre y, width, height), joints, and perhaps
//! the box's confidence and a track id. All are fractions of the image. It appends, so a file can be one frame or many.

use fallscope_core::Layout;

use super::{Reading, Text, whole};
use crate::poses::{Clip, Detections, PoseFile, Stated, Third, Units};

/// The class and the box.
const LEAD: usize = 5;
/// Non-maximum suppression leaves no two boxes of one frame that overlap by more than this.
const SUPPRESSED: f32 = 0.7;

struct Person {
    bounds: [f32; 4],
    id: Option<u64>,
}

/// The intersection over union of two boxes.
fn overlap(a: &Person, b: &Person) -> f32 {
    let (a, b) = (a.bounds, b.bounds);
    let side = |axis: usize| {
        let reach = (a[axis + 2] + b[axis + 2]) / 2.0 - (a[axis] - b[axis]).abs();
        reach.min(a[axis + 2]).min(b[axis + 2]).max(0.0)
    };
    side(0) * side(1) / (a[2] * a[3] + b[2] * b[3] - side(0) * side(1))
}

/// The joints and channels of a line of `fields`, of which up to two can be a confidence and an id.
fn shape(fields: usize) -> Option<(usize, usize)> {
    let counts = Layout::ALL.into_iter().map(|layout| layout.joints().len()).chain([21]);
    let mut shapes = counts.flat_map(|joints| [(joints, 3), (joints, 2)]);
    shapes.find(|(joints, channels)| (0..=2).any(|extra| LEAD + joints * channels + extra == fields))
}

pub fn read(text: Text) -> Reading {
    let mut numbers = Vec::new();
    let first = text.lines().next().filter(|line| line.words().next().and_then(whole).is_some());
    let is_boxed = first.is_some_and(|line| line.numbers(&mut numbers).is_ok())
        && numbers.get(1..LEAD).is_some_and(|bounds| {
            bounds.iter().all(|value| (0.0..=1.0).contains(value)) && bounds[2] * bounds[3] > 0.0
        })
        && numbers[1..LEAD].iter().any(|value| value.fract() != 0.0);
    let Some((joints, channels)) = shape(numbers.len()).filter(|_| is_boxed) else { return Ok(None) };

    let (mut people, mut detections, end) = (Vec::new(), Detections::default(), LEAD + joints * channels);
    for line in text.lines() {
        line.numbers(&mut numbers)?;
        if !(end..=end + 2).contains(&numbers.len()) {
            return Err(line.error(format!("the line has {} numbers, where {joints} joints need {end}", numbers.len())));
        }
        let id = numbers[end..].last().filter(|id| id.fract() == 0.0).map(|&id| id as u64);
        people.push(Person { bounds: [numbers[1], numbers[2], numbers[3], numbers[4]], id });
        detections.push(0, id, channels, &numbers[LEAD..end]).map_err(|error| line.place(error))?;
    }
    let frames = frames(&people);
    detections.reach(frames.last().copied().unwrap_or(0) as u64)?;
    detections.sightings.iter_mut().zip(frames).for_each(|(sighting, frame)| sighting.frame = frame);

    let (third, units) = ((channels == 3).then_some(Third::Confidence), Some(Units::Normalised));
    let stated = Stated { usual: &[Layout::Coco17], third, units, ..Stated::default() };
    let is_one_frame = detections.frames == 1;
    Ok(Some(PoseFile {
        is_one_frame,
        ..PoseFile::new("ultralytics-text", vec![Clip::new(text.stem, stated, detections)])
    }))
}

/// The frame of each line. Lines are of several frames if most repeat a box or an id from shortly before.
fn frames(people: &[Person]) -> Vec<usize> {
    let is_again = |earlier: &Person, person: &Person, least: f32| match (earlier.id, person.id) {
        (Some(a), Some(b)) => a == b,
        _ => overlap(earlier, person) > least,
    };
    let repeats = |back: usize, least: f32| {
        let before = |line: usize| &people[line.saturating_sub(back)..line];
        (0..people.len())
            .filter(|&line| before(line).iter().any(|earlier| is_again(earlier, &people[line], least)))
            .count()
    };
    if 3 * repeats(16, SUPPRESSED) < people.len() {
        return vec![0; people.len()];
    }
    if 10 * repeats(1, 0.3) >= 9 * (people.len() - 1) {
        return (0..people.len()).collect();
    }
    let next = |(frame, start): &mut (usize, usize), line: usize| {
        if people[(*start).max(line.saturating_sub(64))..line]
            .iter()
            .any(|earlier| is_again(earlier, &people[line], 0.5))
        {
            (*frame, *start) = (*frame + 1, line);
        }
        Some(*frame)
    };
    (0..people.len()).scan((0, 0), next).collect()
}
