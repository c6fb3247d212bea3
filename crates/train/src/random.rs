//! Seeded chance. Every draw in training comes from here, so a seed fixes a run.

use std::ops::Range;

use glam::{Vec2, Vec3};
use rand::{prelude::*, rngs::Xoshiro256PlusPlus};

/// A stream of random numbers.
pub struct Random(Xoshiro256PlusPlus);

/// What a stream is for. Each step has its own, so that a resumed run draws what an unbroken one would.
#[derive(Clone, Copy)]
pub enum Purpose {
    /// The starting weights.
    Start,
    /// The order of an epoch's samples.
    Epoch(usize),
    /// A step's samples and their augmentation.
    Batch(usize),
    /// A step's dropout and gradient noise.
    Step(usize),
}

impl Random {
    /// The stream of a run's seed for one purpose.
    pub fn new(seed: u64, purpose: Purpose) -> Self {
        let stream = match purpose {
            Purpose::Start => 0,
            Purpose::Epoch(epoch) => 4 * epoch + 1,
            Purpose::Batch(step) => 4 * step + 2,
            Purpose::Step(step) => 4 * step + 3,
        };
        let run = Xoshiro256PlusPlus::seed_from_u64(seed).next_u64();
        Self(Xoshiro256PlusPlus::seed_from_u64(run ^ stream as u64))
    }

    /// True with this probability.
    pub fn chance(&mut self, probability: f32) -> bool {
        self.0.random::<f32>() < probability
    }

    /// Uniform in the range.
    pub fn within(&mut self, range: Range<f32>) -> f32 {
        range.start + self.0.random::<f32>() * (range.end - range.start)
    }

    /// Uniform between minus and plus `bound`.
    pub fn around(&mut self, bound: f32) -> f32 {
        self.within(-bound..bound)
    }

    /// Log-uniform in the range, for sizes and speeds.
    pub fn scale(&mut self, range: Range<f32>) -> f32 {
        self.within(range.start.ln()..range.end.ln()).exp()
    }

    /// A whole number below `count`, or 0 if there is none.
    pub fn below(&mut self, count: usize) -> usize {
        self.0.random_range(0..count.max(1))
    }

    /// Standard normal.
    pub fn normal(&mut self) -> f32 {
        self.0.sample(rand_distr::StandardNormal)
    }

    /// Standard normal in the plane.
    pub fn normal2(&mut self) -> Vec2 {
        Vec2::new(self.normal(), self.normal())
    }

    /// Standard normal in space.
    pub fn normal3(&mut self) -> Vec3 {
        self.normal2().extend(self.normal())
    }

    /// One of the items, if there are any.
    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T> {
        items.choose(&mut self.0)
    }

    /// One of the items, each as likely as its weight.
    pub fn weighted<'a, T>(&mut self, items: &'a [T], weight: impl Fn(&T) -> f32) -> Option<&'a T> {
        items.choose_weighted(&mut self.0, weight).ok()
    }

    /// Puts the items in a random order.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        items.shuffle(&mut self.0);
    }
}
