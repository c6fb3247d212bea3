//! `check`: the figures by which models are compared.

use std::{
    ops::ControlFlow,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use clap::Args;
use fallscope_core::{Annotations, FrameRate, Recording, Space, Timeline};
use fallscope_models::{Model, Precision, bundled};
use fallscope_pipeline::{
    evaluate::{ModelRun, Roles, Settings, preview},
    open::Hints,
    predict::{Choice, Engine, Options, Prediction, Predictor},
};
use pollster::block_on;

use crate::{data, fit::open_model, resume::write_whole, sampling::mirror};

/// Score models on datasets that they were not trained on, and see how steady their labels are
#[derive(Args)]
pub struct Check {
    /// Dataset folders or SAFER pickles
    #[arg(required = true)]
    data: Vec<PathBuf>,
    /// Bundled models, model files or SAFER checkpoints
    #[arg(long, required = true, value_name = "NAME|FILE", value_delimiter = ',')]
    model: Vec<String>,
    /// Also write the scores, with each class's F1, into each model file's card, which the page shows
    #[arg(long)]
    record: bool,
}

fn mirrored(mut recording: Recording) -> Result<Recording> {
    let poses = &mut recording.poses;
    let layout = poses.layout.context("the order of the joints is not known")?;
    let width = if let Space::Pixels(Some(size)) = poses.space { size.width as f32 } else { 0.0 };
    poses.tracks.iter_mut().for_each(|track| mirror(track, layout, width));
    Ok(recording)
}

/// The even frames alone.
fn halved(mut recording: Recording) -> Result<Recording> {
    for track in &mut recording.poses.tracks {
        let even =
            |values: &[f32], width| values.chunks(width).skip(track.start % 2).step_by(2).flatten().copied().collect();
        track.confidence = track.confidence.as_deref().map(|scores| even(scores, track.joints));
        track.coords = even(&track.coords, track.joints * track.dims);
        track.start = track.start.div_ceil(2);
    }
    let fps = FrameRate::new(recording.rate().get() / 2.0);
    Ok(Recording { frames: recording.frames.div_ceil(2), fps, lifted: None, ..recording })
}

/// The share of labelled frames that keep their label in a changed recording, which has every `step`-th frame.
fn unchanged(before: &[Prediction], after: &[Prediction], step: usize) -> Option<f64> {
    fn pairs<'a>(before: &'a Timeline, after: &'a Timeline, step: usize) -> impl Iterator<Item = bool> + 'a {
        before.labels().step_by(step).zip(after.labels()).filter(|(a, b)| a.or(*b).is_some()).map(|(a, b)| a == b)
    }
    let all = before.iter().zip(after).flat_map(|(before, after)| pairs(&before.rows, &after.rows, step));
    let (same, count) = all.fold((0.0, 0.0), |(same, count), is_same| (same + f64::from(is_same), count + 1.0));
    (count > 0.0).then(|| same / count)
}

fn percent(share: Option<f64>) -> String {
    share.map_or(String::new(), |share| format!("{:.1}", 100.0 * share))
}

/// A model file of ours, as against a bundled model or a checkpoint, which cannot be written to.
fn own_file(name: &str) -> Result<Model> {
    ensure!(bundled::find(name).is_none(), "it is a bundled model; name a model file");
    Ok(Model::from_bytes(&std::fs::read(name)?)?)
}

/// Sets one topic of a model file's card. The weights stay exactly as they are.
fn record(name: &str, topic: String, text: String) -> Result<()> {
    let old = own_file(name)?;
    let mut card = old.card().clone();
    card.about.insert(topic, text);
    let model = Model::new(card, old.weights().clone())?;
    let half = model.to_bytes(Precision::F16)?;
    let bytes = if Model::from_bytes(&half)? == model { half } else { model.to_bytes(Precision::F32)? };
    write_whole(Path::new(name), &bytes)
}

impl Check {
    /// Prints a Markdown table, with a row for each dataset and model.
    pub fn run(&self) -> Result<()> {
        for name in self.model.iter().filter(|_| self.record) {
            own_file(name).with_context(|| format!("cannot record scores in {name}"))?;
        }
        let engine = block_on(Engine::new(Choice::Auto))?;
        println!(
            "| Data | Model | Falls found | False alarms | Event F1 | Accuracy | Macro F1 | Same mirrored | Same at half rate |"
        );
        println!("|---|---|--:|--:|--:|--:|--:|--:|--:|");
        for path in &self.data {
            let library =
                data::open(path, Hints::default()).with_context(|| format!("cannot check on {}", path.display()))?;
            for name in &self.model {
                let predictor = block_on(Predictor::new(&engine, open_model(name)?))?;
                let predict = |change: fn(Recording) -> Result<Recording>| -> Result<Vec<_>> {
                    let one =
                        |index| {
                            let recording = change(library.load(index)?)?;
                            Ok(block_on(
                                predictor
                                    .predict(&recording, None, Options::default(), async |_| ControlFlow::Continue(())),
                            )?)
                        };
                    (0..library.recordings().len()).map(one).collect()
                };
                let plain = predict(Ok)?;
                let steady = [unchanged(&plain, &predict(mirrored)?, 1), unchanged(&plain, &predict(halved)?, 2)];

                let card = predictor.card();
                let recordings = plain.into_iter().map(Prediction::into_annotated).collect();
                let predictions = Annotations { classes: card.classes.clone(), recordings, ..Annotations::default() };
                let run = ModelRun { name: card.name.clone(), description: None, predictions };
                let evaluation =
                    preview(&library, &Roles::default(), [run], &Settings { common: true, ..Settings::default() })?;
                let scores = &evaluation.report.submissions[0].scores;
                let falls = &scores.fall_events.events;
                let shares = [falls.f1, scores.accuracy, scores.macro_f1, steady[0], steady[1]];
                let shares = shares.map(percent);
                let dataset = path.file_name().unwrap_or(path.as_os_str()).display();
                let (found, all) = (falls.tp, falls.tp + falls.fn_);
                println!("| {dataset} | {} | {found} of {all} | {} | {} |", card.name, falls.fp, shares.join(" | "));
                if self.record {
                    let classes = evaluation.report.submissions[0].classes.iter().filter(|class| class.support > 0);
                    let classes: Vec<_> =
                        classes.map(|class| format!("{} {}", class.name, percent(class.frames.f1))).collect();
                    let text = format!(
                        "Falls found: {found} of {all}. False alarms: {}. Accuracy on {} frames: {}%. Frame F1: {}.",
                        falls.fp,
                        scores.frames,
                        shares[1],
                        classes.join(", ")
                    );
                    record(name, format!("scores on {dataset}"), text)?;
                }
            }
        }
        Ok(())
    }
}
