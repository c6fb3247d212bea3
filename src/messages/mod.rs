//! What the page and its worker say to each other. The page states what is wanted; the worker holds the files and
//! sends back only what is on view.

mod activity_map;
mod capture;
mod choices;
mod packed;
mod scene;

pub use activity_map::{Mapped, Matrices, NO_MAP};
pub use capture::{CAMERA, Step, Waiting};
pub use choices::{Choices, ModelSetting};
use fallscope_core::{FrameRate, Span};
use fallscope_pipeline::open::{Assumption, Question};
use fallscope_report::{Block, Cell, Format, Topic};
use fallscope_score::{Alignment, Place, Remedy, Role, Selection};
use js_sys::{Float32Array, Uint8Array};
pub use packed::{Floats, pack};
pub use scene::{Chances, Clip, Lane, LaneKind, Person, Scene};
use serde::{Deserialize, Serialize};
use serde_wasm_bindgen::preserve;
use web_sys::Blob;

/// A file's contents, which the browser keeps, under a path.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PageFile {
    pub path: String,
    #[serde(with = "preserve")]
    pub blob: Blob,
}

impl PageFile {
    /// Its path without its extension, which a video shares with the file of its poses.
    pub fn stem_path(&self) -> &str {
        self.path
            .rsplit_once('.')
            .filter(|(_, extension)| !extension.contains('/'))
            .map_or(&self.path, |(stem, _)| stem)
    }
}

/// From the page to the worker.
#[derive(Debug, Serialize, Deserialize)]
pub enum Command {
    /// Starts work, which ends in [`Event::Done`] with the same number unless newer work overtakes it.
    Work(u32, Work),
    /// Stops the work, keeping the results so far.
    Cancel,
    /// Answers [`Event::NeedsWeights`].
    Weights(PageFile),
    Show(View),
    /// Asks for the frames behind a number of a submission.
    Find(usize, Selection),
    Export(Export),
    /// Asks what the label at a frame of the recording on view rests on.
    Explain(usize),
    Capture(Step),
    Measure(Box<Measure>),
    /// From the worker to one of its helpers: an errand's header and values.
    Help(#[serde(with = "preserve")] Uint8Array, Floats),
}

/// Something that changes the results.
#[derive(Debug, Serialize, Deserialize)]
pub enum Work {
    Open(Vec<PageFile>, Opening),
    /// Closes the file or folder at this path.
    Close(String),
    Choose(Box<Choices>),
    /// Opens what a worker that has stopped had open, under the choices that stand.
    Restore(Kept),
}

/// The open files, which the page holds on to for the next worker.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Kept {
    /// A list of [`PageFile`]s, which the page has no need to unpack.
    #[serde(with = "preserve")]
    pub files: js_sys::Array,
    pub is_sample: bool,
}

/// What becomes of the files that were open before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Opening {
    /// A sample takes their place.
    Sample,
    /// They stay if the new files need them, as labels need their poses.
    Open,
    /// They stay.
    Add,
}

/// What is on view.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct View {
    /// The first, where there is none of this name.
    pub recording: Option<String>,
    pub submission: usize,
    pub topics: Vec<Topic>,
}

/// A file that the worker writes.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Export {
    Report(Format),
    /// As `fallscope predict` prints them.
    Predictions,
    /// The poses of the recording on view, as `fallscope convert` writes them.
    Poses(PoseFormat),
    /// The truth with its edits, as spans of frames.
    Truth,
    /// The truth of the recording on view, as SAFER's annotation CSV.
    SaferTruth,
    /// The activity map of the recording on view, as `.npy`.
    Map,
    /// The confusion matrix as SVG, or else as PNG. The page draws it.
    Confusion {
        svg: bool,
    },
}

/// A format in which poses can be saved.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum PoseFormat {
    Npz,
    Pickle,
    Csv,
}

/// A timed run of a network over every whole window of a recording.
#[derive(Debug, Serialize, Deserialize)]
pub struct Measure {
    /// The poses, and perhaps a checkpoint.
    pub files: Vec<PageFile>,
    /// The weights to run if there is no checkpoint.
    pub weights: Option<PageFile>,
    pub choices: Choices,
    pub repeats: u32,
    /// On the CPU.
    pub threads: u32,
}

/// The result of a [`Measure`].
#[derive(Debug, Serialize, Deserialize)]
pub struct Measured {
    /// `WebGPU` or `CPU`.
    pub backend: String,
    /// With the adapter, or the instructions and threads.
    pub details: String,
    pub windows: u32,
    pub milliseconds: Vec<f64>,
    #[serde(with = "preserve")]
    pub logits: Float32Array,
}

/// From the worker to the page.
#[derive(Debug, Serialize, Deserialize)]
pub enum Event {
    /// Other files are open, with the choices that go with them.
    Opened {
        choices: Box<Choices>,
        is_sample: bool,
        identity: String,
    },
    /// Comes before each [`Event::Opened`].
    Keep(Kept),
    Catalogue(Catalogue),
    Recordings(Vec<RecordingRow>),
    /// The file of a bundled model is needed.
    NeedsWeights(String),
    /// Videos were opened without poses, and nothing has changed yet.
    NeedsPoses(Waiting),
    /// The labels of a capture so far.
    Live(Box<Scene>),
    /// The file of each recording of a capture, or why it has none.
    Captured(Vec<Result<PageFile, String>>),
    Progress(Progress),
    /// `None` while no model runs.
    Processor(Option<Processor>),
    Stage(Box<Stage>),
    Scene(Option<Box<Scene>>),
    Outcome(Box<Outcome>),
    Sheet(Vec<Block>),
    Found(Vec<Place>),
    /// What is wrong with the files and runs as they stand. It replaces the earlier list.
    Problems(Vec<String>),
    /// One request failed, and nothing changed.
    Failed(String),
    File(PageFile),
    Matrix {
        table: Box<fallscope_report::Table>,
        svg: bool,
    },
    Explained(Explanation),
    Measured(Result<Measured, String>),
    /// From a helper to the worker: an errand's outputs.
    Helped(Floats),
    Done(u32),
}

/// What is open.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Catalogue {
    /// The first few hundred.
    pub files: Vec<FileRow>,
    pub more_files: usize,
    pub has_poses: bool,
    /// The checkpoints that can run, by path.
    pub checkpoints: Vec<String>,
    pub splits: Vec<String>,
    pub tiers: Vec<String>,
}

/// One open file or dataset folder.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FileRow {
    pub path: String,
    pub format: String,
    pub recordings: usize,
    pub notes: Vec<String>,
    /// What its labels are used as, if it has any; `Context` where they are left out.
    pub role: Option<Role>,
}

/// One entry of the recording list.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RecordingRow {
    pub name: String,
    pub frames: usize,
    pub macro_f1: Option<f64>,
    /// Its labels from end to end, as a CSS image.
    pub strip: String,
}

/// How far the work is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    pub doing: String,
    /// From 0 to 1, where known.
    pub share: Option<f64>,
}

/// What ran the models.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Processor {
    /// `WebGPU` or `CPU`.
    pub name: String,
    pub details: String,
    /// Why it is not the GPU.
    pub fallback: Option<String>,
    pub frames_a_second: Option<f64>,
    /// What had to be decided about the first model.
    pub settings: Vec<String>,
    /// What its file says of it, by topic.
    pub card: Vec<(String, String)>,
}

/// What the stage shows of a recording.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Stage {
    pub clip: Option<Clip>,
    /// Such as its layout and rate, as its file states them.
    pub facts: Vec<String>,
    pub assumptions: Vec<Assumption>,
    pub question: Option<Question>,
    pub video: Option<PageFile>,
}

/// How scoring went.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Outcome {
    /// The work goes on.
    #[default]
    Pending,
    /// There is nothing to score, for this reason.
    Unscored(String),
    /// A decision is needed. `classes` are the truth's and the predictions', for mapping them by hand.
    Stopped {
        problem: String,
        remedies: Vec<Remedy>,
        classes: [Vec<String>; 2],
    },
    Scored(Scoreboard),
}

/// The scores of the submission on view.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scoreboard {
    pub submissions: Vec<String>,
    /// Each figure under its title.
    pub headline: Vec<(String, Cell)>,
    /// The protocol and what was scored.
    pub conditions: String,
    /// `None` for the scores of pose estimates, which have no classes.
    pub alignment: Option<Alignment>,
}

/// How much a label's probability drops when parts of the poses are withheld.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Explanation {
    pub frame: usize,
    pub fps: FrameRate,
    pub class: String,
    pub chance: f32,
    /// For each part of the body.
    pub parts: Vec<(String, f32)>,
    /// For each stretch of time.
    pub moments: Vec<(Span, f32)>,
}
