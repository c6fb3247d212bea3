//! Opens whatever the user gives, works out what each file is, and loads recordings on demand.

mod ahead;
mod dataset;
#[cfg(not(target_family = "wasm"))]
mod disk;
#[cfg(not(target_family = "wasm"))]
mod flags;
mod frames;
mod listing;
mod maps;
mod queue;
mod recognise;
mod summary;

use std::{
    ops::ControlFlow,
    pin::pin,
    task::{Context, Poll, Waker},
};

use fallscope_core::{Annotations, Recording};
pub use fallscope_formats::{
    Error, Input, Source, Warning,
    labels::Split,
    poses::{Answer, Assumption, Axes, Hints, Person, Preview, Question, Setting, Third, Units, Up},
};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

#[cfg(not(target_family = "wasm"))]
pub use self::{disk::gather, flags::HintFlags};
use self::{
    listing::Listing,
    recognise::{Opened, Other},
};
pub use self::{
    maps::OpenMap,
    recognise::is_hidden,
    summary::{FileSummary, RecordingSummary},
};

/// How far opening has come.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Progress {
    /// The file that is being read.
    pub path: String,
    /// Bytes of the inputs that are behind.
    pub done: u64,
    /// Bytes in all the inputs.
    pub total: u64,
}

/// The labels of one file.
#[derive(Clone, Debug, PartialEq)]
pub struct Labels {
    /// The file, or the dataset folder.
    pub path: String,
    /// Its format.
    pub format: &'static str,
    /// The labels; the predictions, in a file that has its truth too.
    pub annotations: Annotations,
    /// The truth that a file of predictions carries beside them.
    pub truth: Option<Annotations>,
    /// Whether they come with the poses, in a pickle or a dataset folder, and so are their truth.
    pub embedded: bool,
}

/// Everything that was opened. A file that cannot be read is listed with its error and costs nothing else.
#[derive(Debug, Default)]
pub struct Library {
    opened: Vec<Opened>,
    hints: Hints,
    listing: Listing,
}

/// The result of opening something with a progress callback that never waits.
fn at_once<T>(opening: impl Future<Output = T>) -> T {
    match pin!(opening).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(result) => result,
        Poll::Pending => unreachable!("only the progress callback can wait"),
    }
}

impl Library {
    /// Opens files, the files of folders, and archives.
    pub fn open(inputs: Vec<Input>, hints: Hints) -> Self {
        at_once(Self::open_with(inputs, hints, async |_| ControlFlow::Continue(()))).expect("nothing cancels")
    }

    /// Opens with a call to `report` before each file and every 32 MiB of a long one. `None` if that says to stop.
    pub async fn open_with(
        inputs: Vec<Input>,
        hints: Hints,
        report: impl AsyncFnMut(Progress) -> ControlFlow<()>,
    ) -> Option<Self> {
        let mut opened = frames::gather(queue::read_all(inputs, report).await?);
        dataset::gather(&mut opened);
        Some(Self { listing: Listing::new(&opened, &hints), opened, hints })
    }

    /// Lists files that could not even be made into inputs, such as paths that do not exist.
    pub fn add_failures(&mut self, errors: impl IntoIterator<Item = Error>) {
        for error in errors {
            self.opened.push(Opened::failed(error));
            self.listing.files.extend(Listing::new(&self.opened[self.opened.len() - 1..], &self.hints).files);
        }
    }

    /// What the user has stated.
    pub fn hints(&self) -> &Hints {
        &self.hints
    }

    /// Settles everything again under other hints. No file is parsed again.
    pub fn set_hints(&mut self, hints: Hints) {
        self.listing = Listing::new(&self.opened, &hints);
        self.hints = hints;
    }

    /// Every file, with what it holds or why it cannot be read.
    pub fn files(&self) -> &[FileSummary] {
        &self.listing.files
    }

    /// The path of every input that was read, those in folders and archives too.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.opened.iter().flat_map(|file| &file.inputs).map(|input| input.path.as_str())
    }

    /// Why files, or some of their recordings, cannot be read.
    pub fn errors(&self) -> impl Iterator<Item = &Error> {
        self.files().iter().flat_map(|file| &file.errors)
    }

    /// The recordings that have poses, in the order of their files.
    pub fn recordings(&self) -> &[RecordingSummary] {
        &self.listing.recordings
    }

    /// The index of a recording.
    pub fn find(&self, name: &str) -> Option<usize> {
        self.recordings().iter().position(|recording| recording.name == name)
    }

    /// Reads one of [`Library::recordings`], with the chosen person first. Fails while a question about it is open.
    pub fn load(&self, index: usize) -> Result<Recording, Error> {
        let summary = &self.recordings()[index];
        let Some(Question { setting, text, answers }) = &summary.question else { return self.load_unsettled(index) };
        let values: Vec<_> = answers.iter().map(|answer| answer.value.as_str()).collect();
        let remedy = match values[..] {
            [] => format!("the models read people in one of {}", Setting::Layout.choices().join(", ")),
            _ => format!("state it with --{setting} {}", values.join(&format!(" or --{setting} "))),
        };
        Err(Error::new(text).at(format!("recording `{}`", summary.name)).remedy(remedy).in_file(&summary.path))
    }

    /// Reads a recording even though its layout may be open.
    pub fn load_unsettled(&self, index: usize) -> Result<Recording, Error> {
        let summary = &self.recordings()[index];
        let Some((plan, rank)) = &self.listing.plans[index] else { return Ok(maps::without_poses(summary)) };
        let context = |error: Error| error.at(format!("recording `{}`", summary.name)).in_file(&summary.path);
        let mut recording = plan.load().map_err(context)?;
        recording.name.clone_from(&summary.name);
        for poses in [&mut recording.poses].into_iter().chain(&mut recording.lifted).filter(|_| *rank > 0) {
            let absent = || context(Error::new(format!("person {} is never seen", rank + 1)));
            poses.tracks.get_mut(..=*rank).ok_or_else(absent)?.rotate_right(1);
        }
        Ok(recording)
    }

    /// The label files, and the truth that pose files carry.
    pub fn labels(&self) -> &[Labels] {
        &self.listing.labels
    }

    /// Every subset that any file defines. Two files can define one name.
    pub fn splits(&self) -> &[Split] {
        &self.listing.splits
    }

    /// The class ids and names of any `mapping.txt`.
    pub fn class_names(&self) -> &[(String, String)] {
        &self.listing.class_names
    }

    /// PyTorch and safetensors files.
    pub fn checkpoints(&self) -> &[Input] {
        &self.listing.others[Other::Checkpoint as usize]
    }

    /// The files named `config.json`.
    pub fn configs(&self) -> &[Input] {
        &self.listing.others[Other::Config as usize]
    }

    /// Arrays of image features, shaped (frame, feature).
    pub fn features(&self) -> &[Input] {
        &self.listing.others[Other::Features as usize]
    }

    /// Video files.
    pub fn videos(&self) -> &[Input] {
        &self.listing.others[Other::Video as usize]
    }

    /// The SHA-256 of one of [`Library::files`], in hexadecimal: for a folder, of its files one after another.
    pub fn sha256(&self, path: &str) -> Result<String, Error> {
        const BLOCK: u64 = 1 << 20;
        let file = self.opened.iter().find(|file| file.path == path);
        let file = file.ok_or_else(|| Error::new("the file is not open").in_file(path))?;
        if let Some(known) = file.sha256.get() {
            return Ok(known.clone());
        }
        let mut hash = Sha256::new();
        for input in &file.inputs {
            for offset in (0..input.len()).step_by(BLOCK as usize) {
                hash.update(input.slice(offset, BLOCK.min(input.len() - offset))?.bytes()?);
            }
        }
        Ok(file.sha256.get_or_init(|| hash.finalize().iter().map(|byte| format!("{byte:02x}")).collect()).clone())
    }
}
