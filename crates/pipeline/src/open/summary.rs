//! What was found in each file: what `inspect` prints and the page lists.

use fallscope_core::{Annotations, FrameRate, ImageSize, Layout, Marks};
use fallscope_formats::{
    Error, Warning,
    poses::{Assumption, Plan, Question, Third},
};
use serde::{Deserialize, Serialize};

/// One file, or one folder whose files make a whole.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FileSummary {
    /// Where it is.
    pub path: String,
    /// Its format; `unknown` if it could not be read, and `skipped` for something else that was lying in a folder.
    pub format: String,
    /// What is worth knowing, though it can be used.
    pub warnings: Vec<Warning>,
    /// Why it, or some of its recordings, cannot be used.
    pub errors: Vec<Error>,
    /// Its recordings, of poses or of labels.
    pub recordings: Vec<RecordingSummary>,
    /// The subsets that it defines, with the number of names in each.
    pub splits: Vec<(String, usize)>,
}

/// One recording. For one that has only labels, what concerns poses is 0 or `None`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RecordingSummary {
    /// The file's own id for it, else the file's stem.
    pub name: String,
    /// The file that holds it.
    pub path: String,
    /// Its length; 0 for labels in seconds.
    pub frames: usize,
    /// Joints in the file's own poses.
    pub joints: usize,
    /// Coordinates for each joint.
    pub dims: usize,
    /// `None` while it is open.
    pub layout: Option<Layout>,
    /// People.
    pub tracks: usize,
    /// Labelled spans, as the file writes them.
    pub segments: usize,
    /// The rate that the file or the user states.
    pub fps: Option<FrameRate>,
    /// The size of the image, for 2D poses.
    pub size: Option<ImageSize>,
    /// Who is shown.
    pub subject: Option<String>,
    /// What a joint's third number in the file is.
    pub third: Option<Third>,
    /// Whether it comes with lifted 3D poses.
    pub lifted: bool,
    /// What nobody stated.
    pub assumptions: Vec<Assumption>,
    /// What must be settled before it can be loaded.
    pub question: Option<Question>,
}

impl RecordingSummary {
    pub(super) fn of_poses(plan: &Plan, path: &str) -> Self {
        Self {
            name: plan.name.clone(),
            path: path.to_owned(),
            frames: plan.frames,
            joints: plan.joints,
            dims: plan.dims(),
            layout: plan.layout(),
            tracks: plan.tracks,
            segments: 0,
            fps: plan.fps,
            size: plan.size,
            subject: plan.subject.clone(),
            third: plan.third(),
            lifted: plan.has_lifted(),
            assumptions: plan.assumptions.clone(),
            question: plan.question.clone(),
        }
    }

    /// One for each name, with the tiers of a recording added up.
    pub(super) fn of_labels(annotations: &Annotations, path: &str) -> Vec<Self> {
        let mut places = std::collections::HashMap::new();
        let mut summaries = Vec::new();
        for labels in &annotations.recordings {
            let place = *places.entry(&labels.name).or_insert_with(|| {
                let (name, subject) = (labels.name.clone(), labels.subject.clone());
                summaries.push(Self { name, path: path.to_owned(), fps: labels.fps, subject, ..Self::default() });
                summaries.len() - 1
            });
            let marked = match &labels.marks {
                Marks::Dense(rows) | Marks::Windows { rows, .. } => rows.frames(),
                Marks::Frames(marks) => marks.iter().map(|mark| mark.end).max().unwrap_or(0),
                Marks::Seconds(_) => 0,
            };
            let summary = &mut summaries[place];
            summary.frames = summary.frames.max(labels.frames.unwrap_or(marked));
            summary.segments += labels.marks.segments();
        }
        summaries
    }
}
