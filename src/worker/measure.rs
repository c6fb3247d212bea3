//! Times a network on a recording, apart from whatever the page has open.

use fallscope_pipeline::open::Library;

use super::{models, now, pool};
use crate::messages::{Measure, Measured, PageFile};

/// Runs the network over every whole window of the first recording. Preprocessing is timed; loading is not.
pub async fn measure(request: Measure) -> Result<Measured, String> {
    pool::fix_threads(Some(request.threads as usize));
    let measured = timed(request).await;
    pool::fix_threads(None);
    measured
}

async fn timed(Measure { files, weights, choices, repeats, .. }: Measure) -> Result<Measured, String> {
    let library = Library::open(files.iter().map(PageFile::input).collect(), choices.hints());
    if let Some(error) = library.errors().next() {
        return Err(error.to_string());
    } else if library.recordings().is_empty() {
        return Err("none of the files holds poses".into());
    }
    let recording = library.load(0).map_err(|error| error.to_string())?;
    let id = models::classifiers(&library)
        .pop()
        .or(weights.as_ref().map(|file| file.path.clone()))
        .ok_or("there is no model")?;
    let loaded = models::load(&id, &library, weights.as_slice(), &choices).await?;
    let predictor = &loaded.predictor;
    let program = predictor.logits_program().await.map_err(|error| error.to_string())?;

    let (mut milliseconds, mut outputs) = (Vec::new(), Default::default());
    for _ in 0..repeats.max(1) {
        let start = now();
        outputs =
            predictor.raw(&program, &recording, library.features().first()).await.map_err(|error| error.to_string())?;
        milliseconds.push(now() - start);
    }
    let (windows, logits) = outputs;
    Ok(Measured {
        backend: predictor.backend().name().into(),
        details: predictor.backend().to_string(),
        windows: windows as u32,
        milliseconds,
        logits: logits[..].into(),
    })
}
