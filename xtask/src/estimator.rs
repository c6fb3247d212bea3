//! Puts MediaPipe Pose and Mediabunny, from npm, beside the worker that runs them. Git ignores the copies.

use std::fs;

use anyhow::{Context, Result};

use crate::{shell::root, tools::Tools};

/// The runtime for SIMD, which the page needs anyway, with the person detector and the middle one of the three models.
const MEDIAPIPE: [&str; 7] = [
    "pose.js",
    "pose_landmark_full.tflite",
    "pose_solution_packed_assets.data",
    "pose_solution_packed_assets_loader.js",
    "pose_solution_simd_wasm_bin.js",
    "pose_solution_simd_wasm_bin.wasm",
    "pose_web.binarypb",
];

/// Fills `www/estimator/`, which Trunk copies.
pub fn gather() -> Result<()> {
    Tools::node(root())?;
    let own = MEDIAPIPE.map(|name| (format!("@mediapipe/pose/{name}"), name));
    // Few servers know that `.cjs` is a script.
    let demuxer = ("mediabunny/dist/bundles/mediabunny.min.cjs".into(), "mediabunny.js");
    for (from, to) in own.into_iter().chain([demuxer]) {
        let copied = fs::copy(root().join("node_modules").join(&from), root().join("www/estimator").join(to));
        copied.with_context(|| format!("copying {from} from node_modules"))?;
    }
    Ok(())
}
