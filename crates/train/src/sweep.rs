//! `sweep`: the activity-map paper's search for the width, squeeze-and-excitation and the learning rate.

use std::{
    io::{Write, stdout},
    num::NonZeroU64,
    path::PathBuf,
};

use anyhow::{Result, anyhow, bail, ensure};
use clap::Args;
use fallscope_models::{Architecture, activity_map::ActivityMap};

use crate::{
    crossval::{Folds, Outcome, Score},
    fit::Plan,
    recipe::Recipe,
};

/// Cross-validate an activity-map recipe at each width, with and without squeeze-and-excitation, and then the best
/// of those at each learning rate
#[derive(Args)]
pub struct Sweep {
    #[command(flatten)]
    plan: Plan,
    /// Where each model is kept. A sweep that was cut short, or a larger one, trains only those that are not there
    #[arg(long, value_name = "DIR")]
    work: PathBuf,
    /// The starting filters
    #[arg(long, value_name = "A,B", value_delimiter = ',', default_value = "8,16,32,64")]
    widths: Vec<usize>,
    /// The learning rates. The widths are tried at the recipe's
    #[arg(long, value_name = "A,B", value_delimiter = ',', default_value = "0.1,0.01,0.001,0.0001")]
    rates: Vec<f32>,
    /// Runs of each setting, with seeds counted up from the recipe's
    #[arg(long, value_name = "N", default_value = "5")]
    repeats: NonZeroU64,
    /// The people to leave out in turn [default: everybody]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    subjects: Vec<String>,
}

/// The mean, the median and the sample standard deviation, which one value does not have.
fn summary(mut values: Vec<f64>) -> [Option<f64>; 3] {
    values.sort_by(f64::total_cmp);
    let count = values.len();
    let mean = values.iter().sum::<f64>() / count as f64;
    let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
    let median = values[(count - 1) / 2].midpoint(values[count / 2]);
    [Some(mean), Some(median), (count > 1).then(|| (squares / (count - 1) as f64).sqrt())]
}

impl Sweep {
    /// Prints a Markdown table, a row as each setting is done.
    pub fn run(&self) -> Result<()> {
        let base = self.plan.recipe()?;
        let Architecture::ActivityMap(network) = base.architecture else {
            bail!("the sweep is over the sizes of an activity-map model, and the recipe is of {}", base.architecture);
        };
        let grid = self.widths.iter().flat_map(|&width| [true, false].map(|se| ActivityMap { width, se, ..network }));
        for sizes in grid.clone() {
            Architecture::ActivityMap(sizes).check().map_err(|cause| anyhow!("--widths cannot be built: {cause}"))?;
        }
        ensure!(self.rates.iter().all(|rate| *rate > 0.0 && rate.is_finite()), "each of --rates must be above 0");
        let folds = Folds::new(&self.plan, &base, &self.subjects, &self.work)?;

        writeln!(stdout(), "| Width | SE | Rate | Accuracy: mean | median | s.d. | Macro F1: mean | median | s.d. |")?;
        writeln!(stdout(), "|--:|---|--:|--:|--:|--:|--:|--:|--:|")?;
        let mut best = (f64::NEG_INFINITY, network);
        for sizes in grid {
            let accuracy = self.row(&folds, &base, sizes, base.optimiser.rate)?;
            best = if accuracy > best.0 { (accuracy, sizes) } else { best };
        }
        let mut others = self.rates.iter().filter(|&&rate| rate != base.optimiser.rate);
        others.try_for_each(|&rate| self.row(&folds, &base, best.1, rate).map(drop))
    }

    /// Runs one setting, prints its row, and gives its mean accuracy.
    fn row(&self, folds: &Folds, base: &Recipe, sizes: ActivityMap, rate: f32) -> Result<f64> {
        let mut recipe = Recipe { architecture: Architecture::ActivityMap(sizes), ..base.clone() };
        recipe.optimiser.rate = rate;
        let run = |repeat| {
            Outcome::pooled(folds.run(&Recipe { seed: base.seed.wrapping_add(repeat), ..recipe.clone() })?).score()
        };
        let scores = (0..self.repeats.get()).map(run).collect::<Result<Vec<Score>>>()?;
        let accuracy = summary(scores.iter().map(|score| score.accuracy).collect());
        let figures = accuracy.into_iter().chain(summary(scores.iter().map(|score| score.macro_f1).collect()));
        let figures: Vec<_> = figures.map(|figure| figure.map_or(String::new(), |own| format!("{own:.3}"))).collect();
        writeln!(
            stdout(),
            "| {} | {} | {rate} | {} |",
            sizes.width,
            if sizes.se { "yes" } else { "no" },
            figures.join(" | ")
        )?;
        Ok(accuracy[0].unwrap_or_default())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_are_summed_up_by_mean_median_and_sample_deviation() {
        assert_eq!(summary(vec![9.0, 1.0, 1.0, 1.0]), [Some(3.0), Some(1.0), Some(4.0)]);
        assert_eq!(summary(vec![4.0, 2.0])[1], Some(3.0));
        assert_eq!(summary(vec![0.5]), [Some(0.5), Some(0.5), None]);
    }
}
