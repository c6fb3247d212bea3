//! What the network sees: a body's shape and motion in units of its own size, so that neither the image's size nor
//! the camera's distance matters. Each step depends only on earlier ones.

use fallscope_core::{
    Joint::{self, *},
    Side::{Left as L, Right as R},
};

/// The joints that every layout has or can stand in for. After the nose they come in pairs, left then right.
#[rustfmt::skip]
pub const JOINTS: [Joint; 13] = [
    Nose, Shoulder(L), Shoulder(R), Elbow(L), Elbow(R), Wrist(L), Wrist(R),
    Hip(L), Hip(R), Knee(L), Knee(R), Ankle(L), Ankle(R),
];

/// The [`JOINTS`] in an image, with y down. A missing joint is NaN.
pub type Pose = [[f32; 2]; JOINTS.len()];

/// The pose where nobody is in view.
pub const NOBODY: Pose = [[f32::NAN; 2]; JOINTS.len()];

/// For each joint: x and y from the trunk's centre, their velocities, and 1 if it is seen. Then the centre's offset
/// from three of its running means (x and y each), and the body's size against its running mean.
pub const CHANNELS: usize = 5 * JOINTS.len() + 2 * MEMORY.len() + 1;

/// The shares by which the running means of the centre follow it at each step: at once, in 0.5 s and in 2 s.
const MEMORY: [f32; 3] = [1.0, 0.125, 0.03];
/// The steps over which the body's size is averaged.
const SIZE_STEPS: usize = 20;
/// After this many steps with nobody in view, whoever appears is taken to be somebody new.
const FORGET_STEPS: usize = 30;

const TRUNK: [usize; 4] = [1, 2, 7, 8];

/// Pairs of joints, with their usual distance in trunk lengths.
#[rustfmt::skip]
const LIMBS: [(usize, usize, f32); 11] = [
    (1, 7, 1.0), (2, 8, 1.0), (1, 2, 0.7), (1, 3, 0.58), (2, 4, 0.58), (3, 5, 0.5), (4, 6, 0.5),
    (7, 9, 0.8), (8, 10, 0.8), (9, 11, 0.8), (10, 12, 0.8),
];

/// The pose as a mirror shows it.
pub fn mirrored(pose: &Pose) -> Pose {
    let mut other = *pose;
    other[1..].as_chunks_mut().0.iter_mut().for_each(|[left, right]| std::mem::swap(left, right));
    other.iter_mut().for_each(|[x, _]| *x = -*x);
    other
}

/// The length of the trunk that each limb in view suggests.
fn trunk_lengths(pose: &Pose) -> impl Iterator<Item = f32> {
    let length = |&(a, b, usual): &(usize, usize, f32)| {
        let (dx, dy) = (pose[a][0] - pose[b][0], pose[a][1] - pose[b][1]);
        (dx * dx + dy * dy).sqrt() / usual
    };
    LIMBS.iter().map(length).filter(|length| length.is_normal())
}

/// Whether there is a [`body_size`], which is much quicker to tell.
pub fn has_size(pose: &Pose) -> bool {
    trunk_lengths(pose).next().is_some()
}

/// The length of the body's trunk, judged from all limbs in view. `None` if there is none.
pub fn body_size(pose: &Pose) -> Option<f32> {
    // An insertion sort without branches, on bits: those of positive floats order as the floats do.
    let (mut sizes, mut count) = ([0; LIMBS.len()], 0);
    for mut size in trunk_lengths(pose).map(f32::to_bits) {
        sizes[..count].iter_mut().for_each(|own| (*own, size) = (size.min(*own), size.max(*own)));
        (sizes[count], count) = (size, count + 1);
    }
    // Limbs that point at the camera look short, and the longest may be an estimator's mistake.
    let longer = &sizes[count / 2..count - count / 6];
    (count > 0).then(|| longer.iter().map(|&bits| f32::from_bits(bits)).sum::<f32>() / longer.len() as f32)
}

fn is_seen(point: &[f32; 2]) -> bool {
    point[0].is_finite() && point[1].is_finite()
}

fn mean(points: impl Iterator<Item = [f32; 2]>) -> Option<[f32; 2]> {
    let (x, y, count) = points.filter(is_seen).fold((0.0, 0.0, 0.0), |(x, y, n), p| (x + p[0], y + p[1], n + 1.0));
    (count > 0.0).then(|| [x / count, y / count])
}

/// Nearly `value` while it is small, and never past ±4, so that one wild joint cannot drown the rest.
fn bounded(value: f32) -> f32 {
    if value.is_finite() { value / (1.0 + value.abs() / 4.0) } else { 0.0 }
}

/// Turns one person's poses, one step after another, into the network's input.
#[derive(Clone, Debug, Default)]
pub struct Features {
    person: Option<Person>,
}

#[derive(Clone, Debug)]
struct Person {
    previous: Pose,
    centres: [[f32; 2]; MEMORY.len()],
    size: f32,
    steps_seen: usize,
    steps_lost: usize,
}

impl Features {
    /// The input for the next step. It is all zeros where nobody is in view.
    pub fn next(&mut self, pose: &Pose) -> [f32; CHANNELS] {
        let mut row = [0.0; CHANNELS];
        let centre = mean(TRUNK.iter().map(|&joint| pose[joint])).or_else(|| mean(pose.iter().copied()));
        let Some((centre, size)) = centre.zip(body_size(pose)) else {
            self.person = self.person.take().filter(|person| person.steps_lost < FORGET_STEPS);
            self.person.iter_mut().for_each(|person| person.steps_lost += 1);
            return row;
        };
        let centres = [centre; MEMORY.len()];
        let person = self.person.get_or_insert(Person { previous: *pose, centres, size, steps_seen: 0, steps_lost: 0 });
        person.steps_seen += 1;
        // One wild pose moves the size by no more than one of twice or half the size would.
        let tamed = size.max(person.size / 2.0).min(person.size * 2.0);
        person.size += (tamed - person.size) / person.steps_seen.min(SIZE_STEPS) as f32;

        // The factors bring each kind of channel to about the same spread.
        let per_size = 1.0 / person.size;
        let per_step = 8.0 * per_size / (person.steps_lost + 1) as f32;
        let (joints, whole) = row.split_at_mut(5 * JOINTS.len());
        for ((out, point), before) in joints.as_chunks_mut::<5>().0.iter_mut().zip(pose).zip(&person.previous) {
            if is_seen(point) {
                for axis in 0..2 {
                    out[axis] = bounded(1.5 * (point[axis] - centre[axis]) * per_size);
                    out[2 + axis] = bounded((point[axis] - before[axis]) * per_step);
                }
                out[4] = 1.0;
            }
        }
        for ((out, running), share) in whole.as_chunks_mut::<2>().0.iter_mut().zip(&mut person.centres).zip(MEMORY) {
            for axis in 0..2 {
                let offset = centre[axis] - running[axis];
                out[axis] = bounded(offset * per_size * (2.0 + 6.0 * share));
                running[axis] += share * offset;
            }
        }
        row[CHANNELS - 1] = bounded(4.0 * (size * per_size - 1.0));
        (person.previous, person.steps_lost) = (*pose, 0);
        row
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn walker(step: usize) -> Pose {
        std::array::from_fn(|joint| [(joint % 2 * 9 + 3 * step) as f32, (joint * 11 + joint * step % 5) as f32])
    }

    #[test]
    fn the_input_is_the_same_at_any_image_size_and_place() {
        let (mut near, mut far) = (Features::default(), Features::default());
        for pose in (0..40).map(walker) {
            let moved = pose.map(|[x, y]| [x * 6.0 + 500.0, y * 6.0 - 70.0]);
            fallscope_testkit::assert_close(&near.next(&moved), &far.next(&pose), 1e-3, "input");
        }
    }

    #[test]
    fn a_mirror_swaps_the_sides() {
        let pose = walker(1);
        for (joint, [x, y]) in JOINTS.iter().zip(mirrored(&pose)) {
            assert_eq!([-x, y], pose[JOINTS.iter().position(|&other| other == joint.mirrored()).unwrap()]);
        }
    }

    #[test]
    fn absurd_coordinates_give_bounded_input() {
        let mut features = Features::default();
        for scale in [1.0, 1e-30, 1e17, f32::MAX, f32::INFINITY, 0.0, 1.0] {
            let row = features.next(&walker(0).map(|point| point.map(|value| value * scale)));
            assert!(row.iter().all(|value| value.abs() <= 4.0), "{scale}");
        }
    }
}
