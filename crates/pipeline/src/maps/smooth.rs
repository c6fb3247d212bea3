//! Steadies an activity-map model's labels.

use fallscope_core::{FrameRate, Probabilities};
use fallscope_models::{Architecture, Card};

/// Averages each frame's probabilities with its neighbours', as far as the model asks for that.
pub fn smooth(rows: &mut Probabilities, card: &Card, fps: FrameRate) {
    if let Architecture::ActivityMap(network) = card.architecture {
        average(rows, fps.frames(card.fps.seconds(network.smooth.into())));
    }
}

/// Over `reach` rows on each side, or as many as there are.
fn average(rows: &mut Probabilities, reach: usize) {
    let (classes, count) = (rows.classes, rows.rows().len());
    for class in (0..classes).filter(|_| reach > 0) {
        let column = rows.values.iter().skip(class).step_by(classes);
        let running = column.scan(0.0, |sum, &value| {
            *sum += f64::from(value);
            Some(*sum)
        });
        let sums: Vec<f64> = [0.0].into_iter().chain(running).collect();
        for row in 0..count {
            let (first, end) = (row.saturating_sub(reach), count.min(row + reach + 1));
            rows.values[row * classes + class] = ((sums[end] - sums[first]) / (end - first) as f64) as f32;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flicker_gives_way_to_its_neighbours() {
        let mut rows = Probabilities { classes: 2, values: vec![1., 0., 0.25, 0.75, 1., 0., 1., 0.] };
        average(&mut rows, 1);
        assert_eq!(rows.values, [0.625, 0.375, 0.75, 0.25, 0.75, 0.25, 1., 0.]);
    }
}
