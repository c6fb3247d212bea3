//! Scores pose estimators against a COCO keypoint truth.

pub use fallscope_formats::keypoints::is_truth;
use fallscope_formats::{Error, Input, Result, keypoints};
pub use fallscope_score::pose_quality::{PCK_THRESHOLD, PoseReport};
use fallscope_score::{
    InputFile, Role,
    pose_quality::{PoseError, score_poses},
};
use sha2::{Digest, Sha256};

/// For files that were dropped together: the report, if the first keypoint truth among them has results beside it.
/// `None` if there is no such truth.
pub fn evaluate_dropped(inputs: &[Input], pck_threshold: f64) -> Option<Result<PoseReport>> {
    let truth = inputs.iter().find(|input| is_truth(input))?;
    let others = inputs.iter().filter(|input| input.path != truth.path && input.extension() == "json");
    Some(evaluate(truth, &others.cloned().collect::<Vec<_>>(), pck_threshold))
}

/// Scores each file of results. A second truth can stand as results, to compare two annotators.
pub fn evaluate(truth: &Input, results: &[Input], pck_threshold: f64) -> Result<PoseReport> {
    if results.is_empty() {
        let error = Error::new("this is a COCO keypoint truth").remedy("give a pose estimator's results with it");
        return Err(error.in_file(&truth.path));
    }
    let (mut notes, mut inputs) = (Vec::new(), Vec::new());
    let mut read = |input: &Input, role| {
        let in_file = |error: Error| error.in_file(&input.path);
        let bytes = input.bytes().map_err(in_file)?;
        let (people, warnings) = keypoints::read(&bytes).map_err(in_file)?;
        notes.extend(warnings.iter().map(|warning| format!("`{}`: {warning}.", input.name())));
        let sha256 = Sha256::digest(&bytes).iter().map(|byte| format!("{byte:02x}")).collect();
        inputs.push(InputFile { role, name: input.name().to_owned(), sha256 });
        Ok::<_, Error>(people)
    };
    let people = read(truth, Role::Truth)?;
    if people.images.is_empty() {
        let error = Error::new("the truth lists no `images`").remedy("are the truth and the results swapped?");
        return Err(error.in_file(&truth.path));
    }
    let score = |input: &Input| {
        // Runs often differ only in their folder.
        let has_namesake = results.iter().filter(|other| other.stem() == input.stem()).count() > 1;
        let folder = input.folder().rsplit('/').next().filter(|_| has_namesake);
        let name = folder.map_or(input.stem().to_owned(), |folder| format!("{folder}/{}", input.stem()));
        score_poses(&name, &people, &read(input, Role::Predictions)?, pck_threshold).map_err(|error| {
            let culprit = if error == PoseError::NothingLabelled { truth } else { input };
            Error::new(error).in_file(&culprit.path)
        })
    };
    let results = results.iter().map(score).collect::<Result<_>>()?;
    Ok(PoseReport {
        software: concat!("Fallscope ", env!("CARGO_PKG_VERSION")).into(),
        pck_threshold,
        results,
        notes,
        inputs,
    })
}
