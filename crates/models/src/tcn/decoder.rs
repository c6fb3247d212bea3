//! Turns each step's probabilities into labels that do not flicker and follow each other as activities do.
//!
//! This is Viterbi's algorithm with a fixed lag: a label is final [`LAG`] steps later, live and on a file alike.

use fallscope_core::{ClassId, LabelSet, vocabulary::is_fall};

/// The steps by which a label trails its probabilities.
pub const LAG: usize = 7;

/// What a change of label costs, in nats.
const CHANGE: f32 = 2.5;
/// The same where the body would have to jump from one posture to another.
const JUMP: f32 = 6.0;
/// The same for the start of a fall, which raises an alarm.
const ALARM: f32 = 5.0;
/// The fewest steps that a fall lasts.
const SHORTEST_FALL: usize = 5;

/// The postures, as bits, in which an activity can start and end.
fn postures(class: &str) -> (u8, u8) {
    const UPRIGHT: u8 = 1;
    const BENT: u8 = 2;
    const SEATED: u8 = 4;
    const LYING: u8 = 8;
    /// Where a fall leaves somebody, lying or sitting.
    const FALLEN: u8 = 16;
    const ANY: u8 = u8::MAX;
    match LabelSet::key(class).as_str() {
        "stand" | "standactivity" | "walk" | "run" | "jump" | "reach" | "unstable" => (UPRIGHT, UPRIGHT),
        "sit" | "sitactivity" => (SEATED | FALLEN, SEATED),
        "liedown" => (LYING | FALLEN, LYING),
        "bend" => (UPRIGHT | SEATED, BENT),
        "sittingdown" => (UPRIGHT | BENT, SEATED),
        "lyingdown" => (UPRIGHT | BENT | SEATED, LYING),
        "gettingup" => (BENT | SEATED | LYING | FALLEN, UPRIGHT | SEATED),
        "fall" => (ANY, FALLEN),
        _ => (ANY, ANY),
    }
}

/// A class, and for a fall how long it has lasted.
#[derive(Clone, Debug)]
struct State {
    class: ClassId,
    /// Whether a fall starts here.
    alarm: bool,
    /// The states that can come just before, with what the move costs.
    ways_in: Vec<(usize, f32)>,
}

/// The cheapest sequence of states that ends in some state.
#[derive(Clone, Copy, Debug)]
struct Path {
    cost: f32,
    /// Its latest states, the newest first.
    recent: [u16; LAG + 1],
}

/// Decodes one person's steps, one after another.
#[derive(Clone, Debug)]
pub struct Decoder {
    states: Vec<State>,
    paths: Vec<Path>,
    /// The paths of the step before, whose memory the next step takes.
    earlier: Vec<Path>,
    /// Steps taken whose label is still open.
    open: usize,
}

impl Decoder {
    /// A decoder for a model with these outputs.
    pub fn new(classes: &LabelSet) -> Self {
        // A fall passes through one state for each of its first steps, and can only be left from the last.
        let stages = |class| if is_fall(classes.name(class)) { SHORTEST_FALL } else { 1 };
        let all: Vec<_> = classes.iter().flat_map(|(id, _)| (0..stages(id)).map(move |stage| (id, stage))).collect();
        let cost = |(from, done): (ClassId, usize), (to, stage): (ClassId, usize)| {
            if from == to {
                return (stage == (done + 1).min(stages(to) - 1)).then_some(0.0);
            }
            let follows = postures(classes.name(from)).1 & postures(classes.name(to)).0 != 0;
            let cost = match (stages(to) > 1, follows) {
                (true, _) => ALARM,
                (false, true) => CHANGE,
                (false, false) => JUMP,
            };
            (done + 1 == stages(from) && stage == 0).then_some(cost)
        };
        let state = |&(class, stage): &(ClassId, usize)| State {
            class,
            alarm: stage == 0 && stages(class) > 1,
            ways_in: (0..).zip(&all).filter_map(|(index, &from)| Some((index, cost(from, (class, stage))?))).collect(),
        };
        // No path starts inside a fall, so each one pays for its alarm.
        let start = |&(class, _): &(ClassId, usize)| Path {
            cost: if stages(class) > 1 && classes.len() > 1 { f32::INFINITY } else { 0.0 },
            recent: [0; LAG + 1],
        };
        let paths: Vec<Path> = all.iter().map(start).collect();
        Self { states: all.iter().map(state).collect(), earlier: paths.clone(), paths, open: 0 }
    }

    /// Takes a step, and returns the label of the one [`LAG`] steps back. A fall starts only where a pose is `seen`.
    pub fn push(&mut self, probabilities: &[f32], seen: bool) -> Option<ClassId> {
        std::mem::swap(&mut self.paths, &mut self.earlier);
        for (index, (state, path)) in (0..).zip(self.states.iter().zip(&mut self.paths)) {
            let (mut from, mut cost) = (state.ways_in.first().map_or(0, |way| way.0), f32::INFINITY);
            for &(way, toll) in &state.ways_in {
                let total = self.earlier[way].cost + toll;
                (from, cost) = if total < cost { (way, total) } else { (from, cost) };
            }
            path.recent[0] = index;
            path.recent[1..].copy_from_slice(&self.earlier[from].recent[..LAG]);
            let surprise = -probabilities[state.class.index()].max(1e-4).ln();
            path.cost = if state.alarm && !seen { f32::INFINITY } else { cost + surprise };
        }
        let best = self.best();
        self.paths.iter_mut().for_each(|path| path.cost -= best.cost);
        if self.open < LAG {
            self.open += 1;
            return None;
        }
        // Dropping the paths that disagree with a final label keeps the labels one possible sequence.
        let label = self.states[usize::from(best.recent[LAG])].class;
        for path in &mut self.paths {
            if self.states[usize::from(path.recent[LAG])].class != label {
                path.cost = f32::INFINITY;
            }
        }
        Some(label)
    }

    /// The labels that are still open, as they stand.
    pub fn finish(&self) -> Vec<ClassId> {
        self.best().recent[..self.open].iter().rev().map(|&state| self.states[usize::from(state)].class).collect()
    }

    fn best(&self) -> Path {
        *self.paths.iter().min_by(|a, b| a.cost.total_cmp(&b.cost)).expect("a model has at least one class")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Decodes steps that each give 0.98 to the class with that initial. A capital means that nobody is seen.
    fn decode(steps: &str) -> String {
        let classes = LabelSet::from_names(["walk", "fall", "lie_down"]).unwrap();
        let mut decoder = Decoder::new(&classes);
        let mut labels = Vec::new();
        for step in steps.chars() {
            let row = ['w', 'f', 'l'].map(|class| if class == step.to_ascii_lowercase() { 0.98 } else { 0.01 });
            labels.extend(decoder.push(&row, step.is_lowercase()));
        }
        labels.extend(decoder.finish());
        labels.into_iter().map(|class| &classes.name(class)[..1]).collect()
    }

    #[test]
    fn a_clear_fall_keeps_its_boundaries() {
        assert_eq!(decode("wwwwwffffffffllllllllllll"), "wwwwwffffffffllllllllllll");
    }

    #[test]
    fn a_flicker_is_no_fall() {
        assert_eq!(decode("wwwwwffwwwwwwwwwwlwwww"), "w".repeat(22));
    }

    #[test]
    fn a_fall_goes_on_when_the_pose_is_lost() {
        assert_eq!(decode("wwwwwffFFFFFFLLLL"), "wwwwwffffffffllll");
    }

    #[test]
    fn a_fall_never_starts_while_nobody_is_seen() {
        assert!(!decode("wwwwwWWWWWWWWWFFFFFFFFFFFF").contains('f'));
    }

    #[test]
    fn fewer_steps_than_the_lag_all_get_labels() {
        assert_eq!(decode("lll"), "lll");
    }
}
