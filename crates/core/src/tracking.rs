//! Links the people seen in single frames into tracks, and ranks the tracks.

use serde::{Deserialize, Serialize};

use crate::{
    FrameRate, Track,
    anatomy::{distance, extent, quantile},
    limits,
};

/// One person in one frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sighting {
    /// The frame.
    pub frame: usize,
    /// What the file calls the person. It is a clue only: tools repeat, swap and renew their ids.
    pub id: Option<u64>,
}

/// How long a person can go unseen and still be linked by where they were, in seconds.
const LONGEST_GAP: f64 = 4.0;
/// How far a pose can be from the last, in body sizes: at once, and with each second unseen.
const REACH: (f32, f32) = (0.6, 0.5);
/// Tracks that are tried against each frame, the most recent first.
const CANDIDATES: usize = 3 * limits::PEOPLE;

/// Sightings with their poses: pose `i` of `poses` belongs to sighting `i`.
struct Scene<'a> {
    sightings: &'a [Sighting],
    poses: &'a Track,
    sizes: Vec<f32>,
    fps: FrameRate,
}

/// The sightings of one person so far.
struct Chain {
    rows: Vec<usize>,
    /// The id that all of them have had, if it has never changed.
    id: Option<u64>,
    /// How many of them were alone in their frame.
    alone: usize,
}

/// For each person, the main one first, the indices of their sightings in order of frame.
///
/// `poses` has one pose for each sighting, and those with no joint are left out. The main person is the one who is
/// seen longest, largest and most surely, with a preference for one who moves.
pub fn link(sightings: &[Sighting], poses: &Track, fps: FrameRate) -> Vec<Vec<usize>> {
    let mut rows: Vec<usize> = (0..sightings.len()).filter(|&row| poses.is_seen(row)).collect();
    rows.sort_by_key(|&row| sightings[row].frame);
    let frames = || rows.chunk_by(|&a, &b| sightings[a].frame == sightings[b].frame);
    if frames().all(|frame| frame.len() == 1) {
        return if rows.is_empty() { Vec::new() } else { vec![rows] };
    }
    let sizes = poses.poses().map(|pose| extent(pose, poses.dims)).collect();
    let scene = Scene { sightings, poses, sizes, fps };
    let (mut chains, mut recent) = (Vec::new(), Vec::new());
    frames().for_each(|frame| scene.extend(&mut chains, &mut recent, frame));
    let mut ranked: Vec<_> = scene.join_solos(chains).into_iter().map(|rows| (scene.prominence(&rows), rows)).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    ranked.into_iter().map(|(_, rows)| rows).collect()
}

impl Scene<'_> {
    fn joints(&self, row: usize) -> impl Iterator<Item = &[f32]> {
        self.poses.pose(row).unwrap_or_default().chunks_exact(self.poses.dims)
    }

    /// The mean distance between two poses' joints, in body sizes.
    fn separation(&self, a: usize, b: usize) -> f32 {
        let distances = self.joints(a).zip(self.joints(b)).map(|(a, b)| distance(a, b)).filter(|gap| !gap.is_nan());
        let (sum, count) = distances.fold((0.0, 0.0), |(sum, count), gap| (sum + gap, count + 1.0));
        let any_joint = |row| self.joints(row).find(|joint| !joint[0].is_nan()).unwrap_or_default();
        let mean = if count > 0.0 { sum / count } else { distance(any_joint(a), any_joint(b)) };
        mean / self.sizes[a].max(self.sizes[b]).max(f32::MIN_POSITIVE)
    }

    /// What it costs to add `row` to a chain; `None` if it cannot be the same person.
    fn cost(&self, chain: &Chain, row: usize, id: Option<u64>) -> Option<f32> {
        let last = *chain.rows.last()?;
        let unseen = self.fps.seconds(self.sightings[row].frame - self.sightings[last].frame - 1);
        let same_id = id.is_some() && id == self.sightings[last].id;
        let steady_id = same_id && id == chain.id;
        if unseen > LONGEST_GAP && !steady_id {
            return None;
        }
        let separation = self.separation(last, row);
        // A long track is likelier than a stray detection to go on, and one just seen likelier than one long lost.
        let cost = separation + 0.05 * unseen.min(LONGEST_GAP) as f32 + 0.1 / chain.rows.len() as f32;
        let in_reach = separation <= REACH.0 + REACH.1 * unseen.min(2.0) as f32;
        (in_reach || steady_id).then_some(if same_id { 0.5 * cost } else { cost })
    }

    /// Gives each sighting of one frame to a chain, the cheapest pairs first. `recent` lists the latest chains last.
    fn extend(&self, chains: &mut Vec<Chain>, recent: &mut Vec<usize>, frame: &[usize]) {
        let unique_id = |row: usize| {
            let id = self.sightings[row].id;
            id.filter(|_| frame.iter().filter(|&&other| self.sightings[other].id == id).count() == 1)
        };
        let ids: Vec<_> = frame.iter().map(|&row| unique_id(row)).collect();
        let mut pairs = Vec::new();
        for &chain in recent.iter() {
            let costs = frame.iter().zip(&ids).map(|(&row, &id)| self.cost(&chains[chain], row, id));
            pairs.extend(costs.enumerate().filter_map(|(place, cost)| Some((cost?, chain, place))));
        }
        pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut owners = vec![None; frame.len()];
        for (_, chain, place) in pairs {
            if owners[place].is_none() && !owners.contains(&Some(chain)) {
                owners[place] = Some(chain);
            }
        }
        recent.retain(|&chain| !owners.contains(&Some(chain)));
        for ((&row, id), owner) in frame.iter().zip(ids).zip(owners) {
            let owner = owner.unwrap_or_else(|| {
                chains.push(Chain { rows: Vec::new(), id, alone: 0 });
                chains.len() - 1
            });
            let chain = &mut chains[owner];
            chain.rows.push(row);
            chain.id = chain.id.filter(|_| chain.id == id);
            chain.alone += usize::from(frame.len() == 1);
            recent.push(owner);
        }
        recent.drain(..recent.len().saturating_sub(CANDIDATES));
    }

    /// Joins people who have the scene to themselves one after another: that is someone who left and came back.
    fn join_solos(&self, chains: Vec<Chain>) -> Vec<Vec<usize>> {
        let frame = |row: Option<&usize>| row.map(|&row| self.sightings[row].frame);
        let (mut people, mut solo) = (Vec::new(), Vec::new());
        for chain in chains {
            if chain.alone * 2 > chain.rows.len() && frame(solo.last()) < frame(chain.rows.first()) {
                solo.extend(chain.rows);
            } else {
                people.push(chain.rows);
            }
        }
        people.extend((!solo.is_empty()).then_some(solo));
        people
    }

    fn prominence(&self, rows: &[usize]) -> f32 {
        let sureness = |row: usize| {
            let scores = self.poses.confidence.as_ref().map(|all| &all[row * self.poses.joints..]);
            let seen = self.joints(row).enumerate().filter(|(_, joint)| !joint[0].is_nan());
            seen.map(|(joint, _)| scores.map_or(1.0, |scores| scores[joint].max(0.0)).min(1.0)).sum::<f32>()
        };
        let presence: f32 = rows.iter().map(|&row| self.sizes[row] * sureness(row)).sum();
        let travel = quantile(rows.iter().map(|&row| self.separation(rows[rows.len() / 2], row)), 0.9);
        presence * (0.25 + travel.unwrap_or_default().min(0.75))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Links upright sticks 100 high, given as (frame, x, id), and gives each track's x positions.
    fn linked(people: &[(usize, f32, Option<u64>)]) -> Vec<Vec<f32>> {
        let sightings: Vec<_> = people.iter().map(|&(frame, _, id)| Sighting { frame, id }).collect();
        let coords = people.iter().flat_map(|&(_, x, _)| [x, 0.0, x, 100.0]).collect();
        let poses = Track { start: 0, joints: 2, dims: 2, coords, confidence: None };
        let tracks = link(&sightings, &poses, FrameRate::SAFER);
        tracks.iter().map(|rows| rows.iter().map(|&row| people[row].1).collect()).collect()
    }

    #[test]
    fn people_keep_their_tracks_when_list_order_or_slots_swap() {
        for (first, second) in [(None, None), (Some(0), Some(0)), (Some(0), Some(1))] {
            let people = [(0, 0., first), (0, 500., second), (1, 500., first), (1, 20., second), (2, 40., first)];
            assert_eq!(linked(&people), [vec![0., 20., 40.], vec![500., 500.]]);
        }
    }

    #[test]
    fn a_person_is_found_again_after_a_gap_under_a_new_id() {
        let bystander = (0..30).map(|frame| (frame, 900., Some(9)));
        let people: Vec<_> = bystander.chain([(0, 0., Some(1)), (25, 70., Some(2))]).collect();
        assert_eq!(linked(&people)[1..], [[0., 70.]]);
    }

    #[test]
    fn ids_tell_apart_people_who_cross() {
        let people = [(0, 0., Some(1)), (0, 10., Some(2)), (1, 6., Some(1)), (1, 5., Some(2))];
        assert_eq!(linked(&people), [[0., 6.], [10., 5.]]);
    }

    #[test]
    fn one_who_moves_is_preferred_to_one_who_is_merely_there_longer() {
        let still = (0..40).map(|frame| (frame, 900., None));
        let people: Vec<_> = still.chain((0..20).map(|frame| (frame, 10. * frame as f32, None))).collect();
        assert_eq!(linked(&people)[0].len(), 20);
    }

    #[test]
    fn a_stray_detection_does_not_split_someone_who_leaves_and_returns() {
        let visits = (0..10).map(|frame| (frame, 0., None)).chain((500..510).map(|frame| (frame, 800., None)));
        let people: Vec<_> = visits.chain([(3, 400., None)]).collect();
        assert_eq!(linked(&people).iter().map(Vec::len).collect::<Vec<_>>(), [20, 1]);
    }
}
