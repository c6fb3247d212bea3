//! What the targets do with whatever a reader accepts. An error is always a fine answer; a panic never is.

use fallscope_core::{Annotations, Marks, limits};
use fallscope_formats::{
    labels::{Content, LabelFile},
    poses::{self, Hints, PoseFile},
};

/// Checks what the scorer relies on.
pub fn check_labels(file: &LabelFile) {
    if let Content::Labels { annotations, truth, .. } = &file.content {
        [annotations].into_iter().chain(truth).for_each(check_annotations);
    }
}

fn check_annotations(annotations: &Annotations) {
    let classes = annotations.classes.len();
    for entry in &annotations.recordings {
        assert!(entry.priorities.is_empty() || entry.priorities.len() == entry.marks.segments());
        match &entry.marks {
            Marks::Dense(rows) | Marks::Windows { rows, .. } => {
                assert!(
                    rows.frames() <= limits::FRAMES && rows.segments().iter().all(|run| run.class.index() < classes)
                );
                assert!(entry.probabilities.iter().all(|given| given.values.len() == rows.frames() * classes));
            }
            Marks::Frames(marks) => {
                assert!(marks.iter().all(|m| m.start <= m.end && m.end <= limits::FRAMES && m.class.index() < classes));
            }
            Marks::Seconds(marks) => {
                assert!(marks.iter().all(|m| 0.0 <= m.start && m.start <= m.end && m.class.index() < classes));
            }
        }
    }
}

/// Settles and loads the recordings, as `inspect` and `predict` do.
pub fn load_poses(file: &PoseFile) {
    file.truth.iter().for_each(check_annotations);
    for plan in poses::plan(&file.clips, &Hints::default()).plans {
        assert!(plan.frames <= limits::FRAMES);
        // A few bytes can fairly name frame 9,999,999, and filling that in would be all that the fuzzer did.
        if plan.frames < 10_000 {
            plan.load().ok();
        }
    }
}
