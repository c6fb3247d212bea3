//! Puts the joints of a long table, which come in any order, into their poses.

use std::collections::HashMap;

use fallscope_core::tracking::Sighting;

use super::sheet::Place;
use crate::poses::Detections;

/// The NaN of a joint that no row has given, as against one whose row is empty.
const NOT_GIVEN: f32 = f32::from_bits(0x7fc0_0001);

/// Finds the poses of one recording.
#[derive(Default)]
pub struct Grid {
    /// The latest pose at each frame and person, among the first `indexed`. A file in order never needs it.
    latest: HashMap<(usize, Option<u64>), usize>,
    indexed: usize,
    /// One more than the highest frame that has a pose.
    frames: usize,
    current: usize,
}

impl Grid {
    /// Gives a joint its numbers. One that comes again is a repeated row if it is the same, and otherwise another
    /// person's.
    #[inline(always)]
    pub fn put(&mut self, detections: &mut Detections, place: Place, joint: usize, values: &[f32]) {
        let (sighting, channels) = (Sighting { frame: place.frame as usize, id: place.person }, values.len());
        if joint >= detections.joints {
            detections.channels = channels;
            let room = if detections.sightings.len() > 1 { 2 * detections.joints } else { 0 };
            keep_joints(detections, 0, room.max(joint + 1));
        }
        if detections.sightings.get(self.current) != Some(&sighting) {
            self.current = self.find(&detections.sightings, sighting).unwrap_or_else(|| self.add(detections, sighting));
        }
        let held = &detections.values[(self.current * detections.joints + joint) * channels..][..2];
        if held[0].to_bits() != NOT_GIVEN.to_bits() {
            if held.iter().zip(values).all(|(a, b)| a == b && *a != 0.0) {
                return;
            }
            self.current = self.add(detections, sighting);
        }
        let own = &mut detections.values[(self.current * detections.joints + joint) * channels..][..channels];
        // Two to four numbers are copied sooner than `memcpy` is called.
        (own[0], own[1]) = (values[0], values[1]);
        (own[channels - 2], own[channels - 1]) = (values[channels - 2], values[channels - 1]);
    }

    fn find(&mut self, sightings: &[Sighting], wanted: Sighting) -> Option<usize> {
        if wanted.frame >= self.frames {
            return None;
        }
        let unindexed = sightings[self.indexed..].iter().zip(self.indexed..);
        self.latest.extend(unindexed.map(|(sighting, pose)| ((sighting.frame, sighting.id), pose)));
        self.indexed = sightings.len();
        self.latest.get(&(wanted.frame, wanted.id)).copied()
    }

    fn add(&mut self, detections: &mut Detections, sighting: Sighting) -> usize {
        self.frames = self.frames.max(sighting.frame + 1);
        detections.sightings.push(sighting);
        detections.values.resize(detections.values.len() + detections.joints * detections.channels, NOT_GIVEN);
        detections.sightings.len() - 1
    }
}

/// Leaves each pose with `count` joints from `first` on, adding missing ones as needed.
pub fn keep_joints(detections: &mut Detections, first: usize, count: usize) {
    if (first, count) == (0, detections.joints) {
        return;
    }
    let (skipped, width) = (first * detections.channels, count * detections.channels);
    let mut values = Vec::with_capacity(detections.sightings.len() * width);
    for pose in detections.rows() {
        values.extend(pose.iter().skip(skipped).copied().chain(std::iter::repeat(NOT_GIVEN)).take(width));
    }
    (detections.values, detections.joints) = (values, count);
}
