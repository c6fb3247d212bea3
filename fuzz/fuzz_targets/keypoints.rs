//! COCO keypoint files, each scored against itself.
#![no_main]

use fallscope_formats::keypoints;
use fallscope_score::pose_quality::{PCK_THRESHOLD, score_poses};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok((people, _)) = keypoints::read(bytes) else { return };
    let Ok(scores) = score_poses("", &people, &people, PCK_THRESHOLD) else { return };
    let mut figures = scores.oks.in_order().into_iter().chain([scores.pck.pck]).flatten();
    assert!(figures.all(|figure| (0.0..=1.0).contains(&figure)));
});
