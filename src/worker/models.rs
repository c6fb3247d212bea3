//! Finds, loads and compiles models, and keeps the processors that they run on.

use std::{cell::RefCell, collections::HashMap, rc::Rc};

use fallscope_pipeline::{
    open::{Input, Library},
    predict::{Architecture, Choice, Engine, EngineOptions, Predictor, Stated, open_checkpoint},
};

use super::pool::Pool;
use crate::messages::{Choices, PageFile};

/// What a checkpoint's network does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Classifier,
    Lifter,
}

/// A model that is ready to run.
pub struct Loaded {
    pub predictor: Predictor,
    /// What its file left unsaid, as that was decided.
    pub settings: Vec<String>,
}

thread_local! {
    /// A GPU is opened once for each (choice, whether software will do).
    static ENGINES: RefCell<HashMap<(Choice, bool), Engine>> = RefCell::default();
    /// By path and length, since telling means reading the whole file.
    static KINDS: RefCell<HashMap<(String, u64), Kind>> = RefCell::default();
}

/// What one of a library's checkpoints is.
pub fn kind(library: &Library, file: &Input) -> Result<Kind, String> {
    let key = (file.path.clone(), file.len());
    if let Some(kind) = KINDS.with_borrow(|kinds| kinds.get(&key).copied()) {
        return Ok(kind);
    }
    let opened = open_checkpoint(file, library.configs(), Stated::default()).map_err(|error| error.to_string())?;
    let kind = if matches!(opened.model.card().architecture, Architecture::MotionAgFormer(_)) {
        Kind::Lifter
    } else {
        Kind::Classifier
    };
    KINDS.with_borrow_mut(|kinds| kinds.insert(key, kind));
    Ok(kind)
}

fn of_kind(library: &Library, wanted: Kind) -> impl Iterator<Item = &Input> {
    library.checkpoints().iter().filter(move |file| kind(library, file) == Ok(wanted))
}

/// The paths of the checkpoints that label frames.
pub fn classifiers(library: &Library) -> Vec<String> {
    of_kind(library, Kind::Classifier).map(|file| file.path.clone()).collect()
}

/// Why each of the other checkpoints cannot be used.
pub fn misfits(library: &Library) -> impl Iterator<Item = String> {
    library.checkpoints().iter().filter_map(|file| kind(library, file).err())
}

/// Forgets the processor of these choices after it has failed, so that the next model opens it afresh.
pub fn forget_engine(choices: &Choices) {
    ENGINES.with_borrow_mut(|engines| engines.remove(&(choices.backend, choices.software)));
}

async fn engine(choices: &Choices) -> Result<Engine, String> {
    let key = (choices.backend, choices.software);
    if let Some(engine) = ENGINES.with_borrow(|engines| engines.get(&key).cloned()) {
        return Ok(engine);
    }
    let options =
        EngineOptions { choice: choices.backend, accept_software: choices.software, ..EngineOptions::default() };
    let engine = Engine::with(options).await.map_err(|error| error.to_string())?.helped_by(&Pool);
    ENGINES.with_borrow_mut(|engines| engines.insert(key, engine.clone()));
    Ok(engine)
}

/// Compiles the library's checkpoint at the path `id`, or else the bundled model of that name among `weights`.
pub async fn load(id: &str, library: &Library, weights: &[PageFile], choices: &Choices) -> Result<Rc<Loaded>, String> {
    let own = library.checkpoints().iter().find(|file| file.path == id).cloned();
    let file = own.or_else(|| weights.iter().find(|file| file.path == id).map(PageFile::input));
    let (file, engine) = (file.ok_or_else(|| format!("the model `{id}` is not open"))?, engine(choices).await?);
    let compile = async {
        let opened = open_checkpoint(&file, library.configs(), choices.stated())?;
        let mut predictor = Predictor::new(&engine, opened.model).await?;
        if let Some(lifter) = of_kind(library, Kind::Lifter).next() {
            predictor = predictor.with_lifter(&open_checkpoint(lifter, &[], Stated::default())?.model).await?;
        }
        let settings = opened.settings.iter().map(ToString::to_string).collect();
        Ok(Rc::new(Loaded { predictor, settings }))
    };
    compile.await.map_err(|error: fallscope_pipeline::predict::Error| error.to_string())
}
