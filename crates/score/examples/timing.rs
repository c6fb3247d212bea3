//! Times a whole report, from one class id a frame in memory, for `cargo xtask bench scorer`.
//!
//! Takes the truth and the predictions as files of one byte a frame, and the number of recordings of equal length in
//! them. Prints the scores and the seconds of each run as JSON.

use std::{env, error::Error, fs, time::Instant};

use fallscope_core::{Annotated, Annotations, ClassId, Marks, Vocabulary};
use fallscope_score::{Context, Settings, Source, Submission, evaluate};

fn labels(ids: &[u8], recordings: usize) -> Annotations {
    let recording = |(number, ids): (usize, &[u8])| {
        let runs = ids.chunk_by(|a, b| a == b).map(|run| (Some(ClassId(run[0].into())), run.len()));
        Annotated::new(number.to_string(), Marks::Dense(runs.collect()))
    };
    let recordings = ids.chunks(ids.len() / recordings).enumerate().map(recording).collect();
    Annotations { classes: Vocabulary::Safer.label_set(), recordings, ..Annotations::default() }
}

fn main() -> Result<(), Box<dyn Error>> {
    let [_, truth, predicted, recordings] = &env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: timing TRUTH PREDICTIONS RECORDINGS".into());
    };
    let (truth, predicted, recordings) = (fs::read(truth)?, fs::read(predicted)?, recordings.parse()?);
    let score = || {
        let (truth, predicted) = (labels(&truth, recordings), labels(&predicted, recordings));
        let submission =
            Submission { sources: vec![Source { path: "predicted", labels: &predicted }], ..Submission::default() };
        evaluate(&[Source { path: "truth", labels: &truth }], &[submission], &Context::default(), &Settings::default())
    };
    let scores = score()?.report.submissions.remove(0).scores;
    let timed = |_| {
        let start = Instant::now();
        score().map(|_| start.elapsed().as_secs_f64())
    };
    let seconds: Vec<_> = (0..7).map(timed).collect::<Result<_, _>>()?;
    println!("{}", serde_json::json!({ "accuracy": scores.accuracy, "macro_f1": scores.macro_f1, "seconds": seconds }));
    Ok(())
}
