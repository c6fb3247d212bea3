//! Opens files, and decides which of the earlier ones stay.

use std::{ops::ControlFlow, rc::Rc};

use fallscope_pipeline::{
    evaluate::Roles,
    open::{Hints, Input, Library},
    pose_quality::{PCK_THRESHOLD, PoseReport, evaluate_dropped},
};
use sha2::{Digest, Sha256};

use super::{activity_map, is_overtaken, models, pause, post, session, session::Session, source::inputs, stage::shows};
use crate::messages::{CAMERA, Choices, Event, Kept, Opening, PageFile, Progress, Waiting, Work};

/// Whether `path` is `place` or lies in that folder or archive.
fn lies_in(path: &str, place: &str) -> bool {
    path.strip_prefix(place).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// `None` if it was cancelled.
async fn read(inputs: Vec<Input>, hints: Hints) -> Option<Library> {
    Library::open_with(inputs, hints, async |progress| {
        if pause().await {
            let share = Some(progress.done as f64 / progress.total.max(1) as f64);
            post(Event::Progress(Progress { doing: format!("Reading {}", progress.path), share }));
        }
        if is_overtaken(|work| matches!(work, Work::Open(_, Opening::Sample))) {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    })
    .await
}

/// `new`, and those of `old` that it does not have another version of.
fn joined(old: &[PageFile], new: &[PageFile]) -> Vec<PageFile> {
    let paths: std::collections::HashSet<_> = new.iter().map(|file| &file.path).collect();
    old.iter().filter(|file| !paths.contains(&file.path)).chain(new).cloned().collect()
}

/// Opens files. If none of them can be used, it says why and changes nothing.
pub async fn open(mut new: Vec<PageFile>, how: Opening) {
    // Browsers list a folder in any order. Reports hash it in the order in which the command line walks it.
    new.sort_by_cached_key(|file| {
        file.path.contains('/').then(|| file.path.split('/').map(String::from).collect::<Vec<_>>())
    });
    let fresh = inputs(&new).await;
    match evaluate_dropped(&fresh, PCK_THRESHOLD) {
        Some(Ok(report)) => return session(|session| session.replace(new, Library::default(), Some(report), false)),
        Some(Err(error)) => return post(Event::Failed(error.to_string())),
        None => {}
    }
    // Checkpoints outlast the data that they ran on.
    let kept: Vec<_> = session(|session| {
        let models = [session.library.checkpoints(), session.library.configs()].concat();
        session.files.iter().filter(|file| models.iter().any(|model| model.path == file.path)).cloned().collect()
    });
    let files = joined(&kept, &new);
    let all = files[..files.len() - new.len()].iter().map(PageFile::input).chain(fresh).collect();
    let Some(library) = read(all, Hints::default()).await else { return };

    let is_old = |path: &str| kept.iter().any(|file| file.path == path) && !new.iter().any(|file| file.path == path);
    let usable = library.files().iter().filter(|file| !is_old(&file.path)).any(|file| match &*file.format {
        "unknown" | "skipped" => false,
        "checkpoint" => {
            library.checkpoints().iter().any(|own| own.path == file.path && models::kind(&library, own).is_ok())
        }
        _ => file.errors.is_empty() || !file.recordings.is_empty(),
    });
    if !usable {
        let errors: Vec<_> =
            library.errors().map(ToString::to_string).chain(models::misfits(&library)).take(20).collect();
        let nothing = "None of these files holds poses, labels or a model.";
        return post(Event::Failed(if errors.is_empty() { nothing.into() } else { errors.join("\n") }));
    }

    let videos = session(|session| session.unposed(&library, &new));
    if !videos.is_empty() {
        return post(Event::NeedsPoses(Waiting { files: new, how, videos }));
    }
    if session(|session| session.gives_way(&library, how)) {
        return session(|session| session.replace(files, library, None, how == Opening::Sample));
    }
    drop(library);
    reopen(session(|session| joined(&session.files, &new))).await;
}

/// Closes a file, or the folder or archive that holds it.
pub async fn close(path: &str) {
    let mut files = session(|session| session.files.clone());
    files.retain(|file| !lies_in(&file.path, path) && !lies_in(path, &file.path));
    reopen(files).await;
}

/// Opens again what an earlier worker had open. The page keeps its view and its edits.
pub async fn restore(Kept { files, is_sample }: Kept) {
    let files: Vec<PageFile> = serde_wasm_bindgen::from_value(files.into()).expect("a list that a worker made");
    let inputs = inputs(&files).await;
    let pose_report = evaluate_dropped(&inputs, PCK_THRESHOLD).and_then(Result::ok);
    let inputs = if pose_report.is_some() { Vec::new() } else { inputs };
    let Some(library) = read(inputs, session(|session| session.choices.hints())).await else { return };
    session(|session| {
        (session.files, session.library) = (files, Rc::new(library));
        (session.pose_report, session.is_sample) = (pose_report, is_sample);
    });
}

/// Has other files open under the same choices.
async fn reopen(files: Vec<PageFile>) {
    let Some(library) = read(inputs(&files).await, session(|session| session.choices.hints())).await else { return };
    session(|session| {
        let had_models = !session.library.recordings().is_empty();
        let mut choices = session.choices.clone();
        choices.models = session.models_for(&library, had_models);
        session.install(files, library, choices);
    });
}

impl Session {
    /// The new videos whose poses have to be estimated: none came with them, and the open ones are not theirs.
    fn unposed(&self, new: &Library, files: &[PageFile]) -> Vec<PageFile> {
        if !new.recordings().is_empty() || new.videos().is_empty() || !Roles::guess(new).predictions.is_empty() {
            return Vec::new();
        }
        let open = if self.is_sample { &[] } else { self.library.recordings() };
        let is_pair = matches!(open, [only] if only.name != CAMERA)
            && new.videos().len() == 1
            && self.library.videos().is_empty();
        if is_pair || new.videos().iter().any(|video| open.iter().any(|poses| shows(video, poses))) {
            return Vec::new();
        }
        let mut videos: Vec<_> =
            files.iter().filter(|file| new.videos().iter().any(|video| video.path == file.path)).cloned().collect();
        // The same video in two formats would give two files of one name.
        let mut stems = std::collections::HashSet::new();
        videos.retain(|video| stems.insert(video.stem_path().to_owned()));
        videos
    }

    /// Whether newly opened files stand on their own, so that the earlier ones go.
    fn gives_way(&self, new: &Library, how: Opening) -> bool {
        let (poses, labels) = (!new.recordings().is_empty(), !new.labels().is_empty());
        let roles = Roles::guess(new);
        let scorable = new.labels().iter().any(|file| file.truth.is_some())
            || !(roles.truth.is_empty() || roles.predictions.is_empty());
        match how {
            Opening::Sample => true,
            _ if self.pose_report.is_some() => true,
            Opening::Add => false,
            Opening::Open if self.is_sample => poses || labels,
            Opening::Open if poses => labels || !self.library.recordings().is_empty(),
            Opening::Open => scorable,
        }
    }

    /// The models to run on a library: a new checkpoint, else none if there are predictions to score, else as before.
    fn models_for(&self, library: &Library, keeps_poses: bool) -> Vec<String> {
        let (before, now) = (models::classifiers(&self.library), models::classifiers(library));
        let new: Vec<_> = now.iter().filter(|path| !before.contains(path)).cloned().collect();
        let mut chosen = self.choices.models.clone();
        chosen.retain(|id| now.contains(id) || !before.contains(id));
        match () {
            () if !new.is_empty() => new,
            () if keeps_poses && self.choices.models.is_empty() => chosen,
            () if !keeps_poses && !Roles::guess(library).predictions.is_empty() => Vec::new(),
            () if chosen.is_empty() => activity_map::suited(Choices::default_models(), library),
            () => activity_map::suited(chosen, library),
        }
    }

    fn replace(&mut self, files: Vec<PageFile>, library: Library, pose_report: Option<PoseReport>, is_sample: bool) {
        let mut choices = self.choices.for_other_files();
        choices.models = self.models_for(&library, false);
        (self.pose_report, self.is_sample) = (pose_report, is_sample);
        self.install(files, library, choices);
    }

    fn install(&mut self, files: Vec<PageFile>, library: Library, choices: Choices) {
        (self.files, self.library, self.choices) = (files, Rc::new(library), choices);
        self.runs.clear();
        (self.evaluation, self.truth, self.staged, self.unscored) = Default::default();
        self.entries.clear();
        self.view.submission = 0;
        let files = serde_wasm_bindgen::to_value(&self.files).expect("paths and blobs").into();
        post(Event::Keep(Kept { files, is_sample: self.is_sample }));
        post(Event::Opened {
            choices: Box::new(self.choices.clone()),
            is_sample: self.is_sample,
            identity: self.identity(),
        });
        post(Event::Problems(Vec::new()));
        post(Event::Catalogue(self.catalogue()));
        post(Event::Outcome(Box::default()));
        post(Event::Sheet(Vec::new()));
    }

    /// What the edits of these files are stored under: their names and sizes, which can be had without reading them.
    fn identity(&self) -> String {
        let holds_data = |file: &&PageFile| {
            !self.library.checkpoints().iter().chain(self.library.videos()).any(|other| other.path == file.path)
        };
        let mut files: Vec<_> =
            self.files.iter().filter(holds_data).map(|file| format!("{} {}\n", file.path, file.blob.size())).collect();
        files.sort_unstable();
        Sha256::digest(files.concat()).iter().take(12).map(|byte| format!("{byte:02x}")).collect()
    }
}
