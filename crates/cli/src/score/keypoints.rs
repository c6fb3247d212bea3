//! `fallscope keypoints`: how well pose estimators find joints.

use std::{
    io::{self, Write},
    path::PathBuf,
    process::ExitCode,
};

use anyhow::Result;
use fallscope_pipeline::{
    open::Input,
    pose_quality::{self, PCK_THRESHOLD},
};
use fallscope_report::{Format, pose_notes, pose_text};

use super::reports::{ReportFlags, note};
use crate::output::write_whole;

/// Score pose estimators on COCO keypoint files: OKS AP, and PCK for each body part
#[derive(clap::Args, Debug)]
#[command(mut_arg("show", |arg| arg.hide(true)), mut_arg("errors", |arg| arg.hide(true)))]
#[command(after_help = "\
Example:
  fallscope keypoints --pred results.json --truth person_keypoints.json")]
pub struct Args {
    /// The estimators' results: JSON files, or folders of them
    #[arg(long, value_name = "PATH", num_args = 1.., required = true)]
    pred: Vec<PathBuf>,
    /// The COCO keypoint annotations
    #[arg(long, value_name = "FILE", conflicts_with_all = ["show", "errors"])]
    truth: PathBuf,
    /// How far off a correct joint can be, as a share of the longer side of its person's box
    #[arg(long, value_name = "SHARE", default_value_t = PCK_THRESHOLD, value_parser = share)]
    threshold: f64,
    #[command(flatten)]
    reports: ReportFlags,
}

fn share(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|&share| share > 0.0 && share <= 1.0).ok_or("give a number above 0 and up to 1")
}

/// Prints the scores and writes the reports.
pub fn run(args: &Args) -> Result<ExitCode> {
    deliver(&Input::open(&args.truth)?, &args.pred, args.threshold, &args.reports)
}

/// What `score` does instead, if its truth is one COCO keypoint file.
pub(super) fn take_over(truth: &[PathBuf], pred: &[PathBuf], reports: &ReportFlags) -> Option<Result<ExitCode>> {
    let [path] = truth else { return None };
    // A pipe can be read only once.
    let truth = path.is_file().then(|| Input::open(path))?.ok().filter(pose_quality::is_truth)?;
    Some(deliver(&truth, pred, PCK_THRESHOLD, reports))
}

fn deliver(truth: &Input, pred: &[PathBuf], threshold: f64, reports: &ReportFlags) -> Result<ExitCode> {
    let (mut results, failures) = fallscope_pipeline::open::gather(pred);
    failures.into_iter().try_for_each(Err)?;
    results.retain(|input| !input.in_folder || (input.extension() == "json" && input.path != truth.path));
    reports.spare(&results.iter().chain([truth]).map(|input| PathBuf::from(&input.path)).collect::<Vec<_>>())?;

    let report = pose_quality::evaluate(truth, &results, threshold)?;
    for (format, path) in reports.files() {
        write_whole(path, |out| out.write_all(format.render_poses(&report).as_bytes()))?;
    }
    pose_notes(&report).for_each(|text| note(&text));
    let text = if reports.json { Format::Json.render_poses(&report) } else { pose_text(&report) };
    io::stdout().write_all(text.as_bytes())?;
    Ok(ExitCode::SUCCESS)
}
