//! Labels frames as they arrive. A file goes through the same code in larger pieces, so the two agree exactly.

use std::collections::VecDeque;

use fallscope_core::{ClassId, FrameRate, LabelSet, vocabulary::is_fall};

use super::{
    CHANNELS, Features, NOBODY, Pose, RATE, Tcn, VIEWS, between,
    decoder::{Decoder, LAG},
    features::has_size,
};

/// The network is not asked about steps longer than this after the last pose.
pub const PATIENCE: usize = 15;

/// Frames in a row whose labels are final.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Labelled {
    /// One for each frame.
    pub labels: Vec<ClassId>,
    /// Shaped (frame, class), before decoding.
    pub probabilities: Vec<f32>,
}

/// One person's way through the model. [`Self::push`] frames, run the network on [`Self::inputs`], and hand the result
/// to [`Self::accept`], as often as is wanted.
#[derive(Clone, Debug)]
pub struct Stream {
    network: Tcn,
    classes: LabelSet,
    /// Frames for each step.
    pace: f64,
    /// Frames pushed, and the last of them.
    frames: usize,
    latest: [Pose; VIEWS],
    ended: bool,
    /// Steps whose input was made.
    steps: usize,
    features: [Features; VIEWS],
    /// For each view, (step, channel), from the start of the first window that has not been run.
    rows: [Vec<f32>; VIEWS],
    /// For each step that has not been run, whether somebody is seen.
    seen: VecDeque<bool>,
    /// Steps since somebody was, and the last step's probabilities.
    lost: usize,
    belief: Vec<f32>,
    decoder: Decoder,
    /// The probabilities of the steps that the decoder holds.
    undecided: VecDeque<f32>,
    /// Steps and frames that have their labels.
    steps_done: usize,
    frames_done: usize,
}

impl Stream {
    /// A stream of frames at `rate`. Rates below one frame a second are taken as one.
    pub fn new(network: &Tcn, classes: &LabelSet, rate: FrameRate) -> Self {
        let before = network.window() - 1 - network.look_ahead();
        Self {
            network: network.clone(),
            classes: classes.clone(),
            pace: rate.get().max(1.0) / RATE.get(),
            frames: 0,
            latest: [NOBODY; VIEWS],
            ended: false,
            steps: 0,
            features: Default::default(),
            rows: std::array::from_fn(|_| vec![0.0; before * CHANNELS]),
            seen: VecDeque::new(),
            lost: PATIENCE,
            belief: vec![1.0 / classes.len() as f32; classes.len()],
            decoder: Decoder::new(classes),
            undecided: VecDeque::new(),
            steps_done: 0,
            frames_done: 0,
        }
    }

    /// The most seconds by which a label trails its frame, apart from the wait for the next frame.
    pub fn delay(&self) -> f64 {
        ((self.network.look_ahead() + LAG) as f64 + 0.5) / RATE.get()
    }

    /// Takes the next frame's [`views`](super::views).
    pub fn push(&mut self, views: [Pose; VIEWS]) {
        assert!(!self.ended, "no frame follows the end");
        while self.steps as f64 * self.pace <= self.frames as f64 {
            let share = (self.steps as f64 * self.pace + 1.0 - self.frames as f64) as f32;
            self.step(std::array::from_fn(|view| between(&self.latest[view], &views[view], share)));
        }
        (self.frames, self.latest) = (self.frames + 1, views);
    }

    /// Says that no frame follows, which lets the last ones be labelled.
    pub fn end(&mut self) {
        if !std::mem::replace(&mut self.ended, true) && self.frames > 0 {
            while self.steps <= self.step_of(self.frames - 1) {
                self.step(self.latest);
            }
            self.rows.iter_mut().for_each(|rows| rows.resize(rows.len() + self.network.look_ahead() * CHANNELS, 0.0));
        }
    }

    fn step(&mut self, views: [Pose; VIEWS]) {
        for ((rows, features), pose) in self.rows.iter_mut().zip(&mut self.features).zip(&views) {
            rows.extend_from_slice(&features.next(pose));
        }
        self.seen.push_back(has_size(&views[0]));
        self.steps += 1;
    }

    fn step_of(&self, frame: usize) -> usize {
        (frame as f64 / self.pace + 0.499) as usize
    }

    /// The number of windows that can be run, one step apart, and each view's rows for them.
    pub fn inputs(&self) -> (usize, [&[f32]; VIEWS]) {
        let windows = (self.rows[0].len() / CHANNELS + 1).saturating_sub(self.network.window());
        (windows, self.rows.each_ref().map(Vec::as_slice))
    }

    /// Takes each view's probabilities for all those windows, and gives the frames that they make final.
    pub fn accept(&mut self, outputs: [&[f32]; VIEWS]) -> Labelled {
        let (windows, classes) = (self.inputs().0, self.classes.len());
        assert!(outputs.iter().all(|output| output.len() == windows * classes), "a row for each window");
        let mut labelled = Labelled::default();
        for window in 0..windows {
            let seen = self.seen.pop_front().expect("a step for each window");
            self.lost = if seen { 0 } else { self.lost + 1 };
            if self.lost < PATIENCE {
                for (class, belief) in self.belief.iter_mut().enumerate() {
                    *belief = outputs.iter().map(|output| output[window * classes + class]).sum::<f32>() / VIEWS as f32;
                }
            } else if self.lost <= PATIENCE + 1 {
                self.come_to_rest();
            }
            self.undecided.extend(&self.belief);
            if let Some(label) = self.decoder.push(&self.belief, seen) {
                self.settle(label, &mut labelled);
            }
        }
        self.rows.iter_mut().for_each(|rows| drop(rows.drain(..windows * CHANNELS)));
        if self.ended && !self.undecided.is_empty() {
            self.decoder.finish().into_iter().for_each(|label| self.settle(label, &mut labelled));
        }
        labelled
    }

    /// Somebody long out of sight is taken to go on as before, but no fall lasts: it ends in lying.
    fn come_to_rest(&mut self) {
        let falls = || self.classes.iter().filter(|(_, name)| is_fall(name)).map(|(class, _)| class.index());
        let falling: f32 = falls().map(|class| std::mem::take(&mut self.belief[class])).sum();
        let others = self.classes.iter().find(|(_, name)| !is_fall(name)).map(|(class, _)| class);
        self.belief[self.classes.find("lie_down").or(others).map_or(0, ClassId::index)] += falling;
    }

    /// Gives the oldest undecided step's label to the frames that are nearest to it.
    fn settle(&mut self, label: ClassId, labelled: &mut Labelled) {
        let classes = self.classes.len();
        while self.frames_done < self.frames && self.step_of(self.frames_done) <= self.steps_done {
            labelled.labels.push(label);
            labelled.probabilities.extend(self.undecided.range(..classes));
            self.frames_done += 1;
        }
        self.undecided.drain(..classes);
        self.steps_done += 1;
    }
}
