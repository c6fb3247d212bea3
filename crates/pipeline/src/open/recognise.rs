//! Works out by content what each input is, and reads it.

use std::{ops::ControlFlow, sync::OnceLock};

use fallscope_formats::{
    Error, Input, Result,
    archive::{self, Gunzip},
    keypoints,
    labels::{self, LabelFile},
    map::MapFile,
    npy::{self, Contents},
    pickle::{self, Pickle},
    poses::{self, Catalogue, PoseFile},
    shape_text, torch,
};

/// Bytes of a long file between two reports of progress.
const STEP: u64 = 32 << 20;

/// Files that the library keeps for others to read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Other {
    Checkpoint,
    Config,
    Features,
    Video,
}

/// What one file turned out to be.
#[derive(Debug)]
pub(super) enum Content {
    Poses(PoseFile),
    Labels(LabelFile),
    Map(MapFile),
    Catalogue(Catalogue),
    Other(Other),
    /// The truth that pose estimators are scored against, which has no recordings.
    Keypoints,
    /// Something else that was lying in a folder.
    Skipped,
    Failed(Error),
}

/// A file that has been read.
#[derive(Debug)]
pub(super) struct Opened {
    /// The path that is shown: the input's, or a folder's where its files make one whole.
    pub path: String,
    /// The file, or the files that make the whole.
    pub inputs: Vec<Input>,
    pub content: Content,
    /// The hash of the inputs, once it has been asked for.
    pub sha256: OnceLock<String>,
}

impl Opened {
    pub fn new(path: &str, inputs: Vec<Input>, content: Content) -> Self {
        Self { path: if path.is_empty() { "." } else { path }.to_owned(), inputs, content, sha256: OnceLock::new() }
    }

    pub fn failed(error: Error) -> Self {
        Self::new(&error.path.clone().unwrap_or_default(), Vec::new(), Content::Failed(error))
    }
}

/// What came of reading one input.
#[allow(clippy::large_enum_variant, reason = "nearly every input is read")]
pub(super) enum Outcome {
    Read(Content),
    Unpacked(Vec<Result<Input>>),
    Cancelled,
}

/// Whether a path in a folder or archive is one that systems hide.
pub fn is_hidden(path: &str) -> bool {
    path.split('/').any(|part| (part.starts_with('.') && part != "." && part != "..") || part == "__MACOSX")
}

/// Whether a file that came with a folder is plainly not data, whatever a lenient reader might make of it.
fn is_paperwork(input: &Input) -> bool {
    const KINDS: [&str; 14] =
        ["md", "rst", "html", "pdf", "py", "ipynb", "sh", "log", "yaml", "yml", "toml", "ini", "svg", "db"];
    let stem = input.stem().to_lowercase();
    let is_notice = ["readme", "license", "licence", "notice", "copying", "requirements"].contains(&stem.as_str());
    is_notice
        || KINDS.contains(&input.extension().as_str())
        || is_hidden(input.name())
        || input.path.contains("__MACOSX/")
}

/// Reads one input. `at` is told of the position in a long one, and cancels by breaking.
pub(super) async fn read(input: &Input, at: &mut impl AsyncFnMut(u64) -> ControlFlow<()>) -> Result<Outcome> {
    if input.in_folder && is_paperwork(input) {
        return Ok(Outcome::Read(Content::Skipped));
    }
    let head = input.head(1024)?;
    if archive::is_gzip(&head) {
        let mut gunzip = Gunzip::new(input)?;
        let mut reported = 0;
        loop {
            if let Some(contents) = gunzip.advance()? {
                return Ok(Outcome::Unpacked(vec![Ok(contents)]));
            }
            if gunzip.position() >= reported + STEP {
                reported = gunzip.position();
                if at(reported).await.is_break() {
                    return Ok(Outcome::Cancelled);
                }
            }
        }
    }
    if archive::is_zip(&head) {
        return unzip(input);
    }
    if pickle::is_pickle(&head) && !is_checkpoint(&head) {
        let mut reader = pickle::Reader::new(input)?;
        loop {
            if let Some(pickle) = reader.advance(STEP)? {
                return from_pickle(&pickle, input).map(Outcome::Read);
            }
            if at(reader.position()).await.is_break() {
                return Ok(Outcome::Cancelled);
            }
        }
    }
    read_at_once(input, &head).map(Outcome::Read)
}

fn unzip(input: &Input) -> Result<Outcome> {
    let mut entries = archive::entries(input)?;
    if torch::top_folder(&entries).is_some() {
        return Ok(Outcome::Read(Content::Other(Other::Checkpoint)));
    }
    if entries.iter().any(|entry| entry.name == "[Content_Types].xml" || entry.name == "mimetype") {
        return unknown(input, Error::new("this is an office document").remedy("save the table as CSV"))
            .map(Outcome::Read);
    }
    entries.retain(|entry| !is_hidden(&entry.name));
    if entries.is_empty() {
        return Err(Error::new("the archive holds no files"));
    }
    if input.extension() != "zip" && entries.iter().all(|entry| entry.name.ends_with(".npy")) {
        return poses::read_npz(entries, input).map(|file| Outcome::Read(Content::Poses(file)));
    }
    entries.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(Outcome::Unpacked(entries.into_iter().map(|entry| entry.input).collect()))
}

/// Safetensors, or the pickled magic number with which `torch.save` began before PyTorch 1.6.
fn is_checkpoint(head: &[u8]) -> bool {
    matches!(head, [_, _, _, _, 0, 0, 0, 0, b'{', ..] | [0x80, 2, 0x8a, 10, 0x6c, 0xfc, 0x9c, 0x46, ..])
}

/// MP4 and QuickTime, Matroska and WebM, AVI, or Ogg.
fn is_video(head: &[u8]) -> bool {
    let has = |offset: usize, magic: &[u8]| head.get(offset..).is_some_and(|rest| rest.starts_with(magic));
    has(4, b"ftyp") || has(0, b"\x1a\x45\xdf\xa3") || has(8, b"AVI ") || has(0, b"OggS")
}

fn read_at_once(input: &Input, head: &[u8]) -> Result<Content> {
    match head {
        [] => Err(Error::new("the file is empty")),
        _ if npy::MAGIC.starts_with(&head[..head.len().min(npy::MAGIC.len())]) => from_npy(input),
        _ if is_checkpoint(head) => Ok(Content::Other(Other::Checkpoint)),
        _ if is_video(head) => Ok(Content::Other(Other::Video)),
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => Err(Error::new("the text is UTF-16").remedy("save the file as UTF-8")),
        [0x89, b'H', b'D', b'F', ..] => {
            unknown(input, Error::new("HDF5 files are not read").remedy("export it as CSV"))
        }
        _ if head.iter().any(|&byte| byte < b'\t') => unknown(input, unrecognised()),
        _ if input.name() == "config.json" => Ok(Content::Other(Other::Config)),
        _ if keypoints::is_truth(input) => Ok(Content::Keypoints),
        _ => from_text(input),
    }
}

fn from_npy(input: &Input) -> Result<Content> {
    let array = match npy::contents(input)? {
        Contents::Array(array) => array,
        Contents::Pickle(objects) => return from_pickle(&pickle::read(&objects)?, &objects),
    };
    if let Some(map) = MapFile::open(input)? {
        return Ok(Content::Map(map));
    }
    if let Some(labels) = labels::from_array(input.stem(), &array)? {
        return Ok(Content::Labels(labels));
    }
    if let Some(poses) = poses::read_array(array.clone(), input) {
        return Ok(Content::Poses(poses));
    }
    // No backbone's embedding is narrower than this, and few label sets are wider.
    if matches!(array.shape[..], [_, (256..)]) && array.dtype.is_number() {
        return Ok(Content::Other(Other::Features));
    }
    let cause =
        format!("an array of {} shaped {} is not poses, labels or features", array.dtype, shape_text(&array.shape));
    let labels = labels::from_logits(input.stem(), &array)?;
    labels.map(Content::Labels).ok_or_else(|| Error::new(cause).remedy("save poses shaped (frame, joint, channel)"))
}

fn from_pickle(pickle: &Pickle, input: &Input) -> Result<Content> {
    let root = pickle.root();
    if let Some(poses) = poses::read_pickle(root, input)? {
        return Ok(Content::Poses(poses));
    }
    let neither =
        || Error::new("the pickle holds neither poses nor predictions").remedy("put the poses under `keypoint`");
    labels::from_pickle(root)?.map(Content::Labels).ok_or_else(neither)
}

fn from_text(input: &Input) -> Result<Content> {
    // The name decides nothing but what is tried first, which spares a large table being held in memory.
    if ["csv", "tsv"].contains(&input.extension().as_str())
        && let Some(poses) = poses::read_table(input)?
    {
        return Ok(Content::Poses(poses));
    }
    let bytes = input.bytes()?;
    if let Some(poses) = poses::read_text(input, &bytes)? {
        return Ok(Content::Poses(poses));
    }
    if let Some(catalogue) = Catalogue::read(&bytes)? {
        return Ok(Content::Catalogue(catalogue));
    }
    match labels::read(&input.path, &bytes) {
        Ok(Some(_)) | Err(_) if promises_binary(input) => Err(unrecognised()),
        Ok(Some(labels)) => Ok(Content::Labels(labels)),
        Ok(None) => unknown(input, unrecognised()),
        Err(error) => Err(error.into()),
    }
}

/// Whether the name is that of a binary format. Any few lines of text can pass for labels, but under such a name they
/// are a failed download.
fn promises_binary(input: &Input) -> bool {
    const BINARY: [&str; 9] = ["npy", "npz", "pkl", "pickle", "zip", "gz", "pt", "pth", "safetensors"];
    BINARY.contains(&input.extension().as_str())
}

fn unrecognised() -> Error {
    Error::new("the content is not that of any pose, label or model format that Fallscope reads")
        .remedy("see docs/pose-formats.md and docs/label-formats.md")
}

/// Passes over a stranger in a folder, unless its name says that it is data.
fn unknown(input: &Input, error: Error) -> Result<Content> {
    let is_data = promises_binary(input) || ["csv", "tsv", "bvh", "skeleton"].contains(&input.extension().as_str());
    if input.in_folder && !is_data { Ok(Content::Skipped) } else { Err(error) }
}
