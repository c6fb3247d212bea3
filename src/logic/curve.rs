//! A value for each frame, drawn at any zoom without losing its peaks.

use super::viewport::Viewport;

/// Values along a recording; NaN where there is none.
#[derive(Debug)]
pub struct Curve {
    /// Entry `i` of level `k` is the greatest value of frames `i * 2^k..(i + 1) * 2^k`.
    levels: Vec<Vec<f32>>,
}

impl Curve {
    /// From one value a frame.
    pub fn new(values: Vec<f32>) -> Self {
        let halved = |level: &Vec<f32>| {
            (level.len() > 256).then(|| level.chunks(2).map(|pair| pair[0].max(pair[pair.len() - 1])).collect())
        };
        Self { levels: std::iter::successors(Some(values), halved).collect() }
    }

    /// The unbroken stretches in view as (share of the width, value), with at most two points a pixel.
    pub fn lines(&self, view: Viewport, width: f64) -> Vec<Vec<(f64, f32)>> {
        let level = ((view.length / width.max(1.0)).log2() as usize).min(self.levels.len() - 1);
        let (values, frames) = (&self.levels[level], f64::from(1 << level));
        let visible = (view.start / frames) as usize..((view.frame(1.0) / frames).ceil() as usize).min(values.len());
        let points: Vec<_> =
            visible.map(|index| (view.share((index as f64 + 0.5) * frames).clamp(0.0, 1.0), values[index])).collect();
        points.split(|point| point.1.is_nan()).filter(|line| !line.is_empty()).map(<[_]>::to_vec).collect()
    }

    /// The greatest value in each pixel as (left, width, value), in steps of 1/32. Equal neighbours are joined.
    pub fn columns(&self, view: Viewport, width: f64) -> Vec<(f32, f32, f32)> {
        let mut peaks = vec![f32::NAN; width.ceil() as usize + 1];
        for (share, value) in self.lines(view, width).into_iter().flatten() {
            let peak = &mut peaks[(share * width) as usize];
            *peak = peak.max((value * 32.0).round() / 32.0);
        }
        let (mut columns, mut left) = (Vec::new(), 0.0);
        for run in peaks.chunk_by(|a, b| a == b) {
            columns.extend((!run[0].is_nan()).then_some((left, run.len() as f32, run[0])));
            left += run.len() as f32;
        }
        columns
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_peak_of_one_frame_survives_zooming_out() {
        let mut values = vec![0.1; 100_001];
        values[75_000] = 0.9;
        let line = Curve::new(values).lines(Viewport::whole(100_001), 400.0).concat();
        assert!(line.len() <= 800);
        let peak = line.iter().find(|point| point.1 == 0.9).unwrap();
        assert!((peak.0 - 0.75).abs() < 1.0 / 400.0);
    }

    #[test]
    fn columns_keep_peaks_and_gaps() {
        let curve = Curve::new(vec![0.0, 0.5, 0.5, 0.25, f32::NAN, f32::NAN, 1.0, 0.0]);
        assert_eq!(curve.columns(Viewport::whole(8), 4.0), [(0.0, 2.0, 0.5), (3.0, 1.0, 1.0)]);
    }

    #[test]
    fn frames_without_a_value_break_the_line() {
        let lines = Curve::new(vec![0.5, f32::NAN, 0.25, 1.0]).lines(Viewport::whole(4), 400.0);
        assert_eq!(lines, [vec![(0.125, 0.5)], vec![(0.625, 0.25), (0.875, 1.0)]]);
    }
}
