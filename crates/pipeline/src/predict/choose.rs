//! Finds the model that is to run.

use fallscope_formats::Input;
use fallscope_models::{Architecture, Model, checkpoint};

use super::{Error, Opened, Stated};
use crate::open::Library;

/// The bundled model of this name, or the default one.
#[cfg(not(target_arch = "wasm32"))]
pub fn bundled_model(name: Option<&str>) -> Result<Model, Error> {
    use fallscope_models::bundled;
    let Some(entry) = name.map_or(bundled::ALL.first(), bundled::find) else {
        let names: Vec<_> = bundled::ALL.iter().map(|entry| entry.name).collect();
        let name = name.unwrap_or_default();
        return Err(Error::Request(format!("`{name}` is neither a file nor a bundled model ({})", names.join(", "))));
    };
    Ok(Model::from_bytes(entry.bytes)?)
}

/// Opens a model file or a checkpoint, with that of `configs` which lies in its folder.
pub fn open_checkpoint(file: &Input, configs: &[Input], stated: Stated) -> Result<Opened, Error> {
    let config = configs.iter().find(|config| config.folder() == file.folder());
    checkpoint::open(file, config, stated).map_err(|problem| match problem {
        fallscope_models::Error::File(problem) if problem.path.is_some() => problem.into(),
        problem => Error::File { path: file.path.clone(), problem: Box::new(problem) },
    })
}

/// The models among the files that were opened.
#[derive(Debug, Default)]
pub struct Models {
    /// Those that label frames.
    pub classifiers: Vec<Opened>,
    /// Those that lift poses to 3D.
    pub lifters: Vec<Model>,
    /// Why the others cannot be used.
    pub errors: Vec<Error>,
}

impl Models {
    /// Opens each of the library's checkpoints.
    pub fn of(library: &Library, stated: Stated) -> Self {
        let mut models = Self::default();
        for file in library.checkpoints() {
            match open_checkpoint(file, library.configs(), stated) {
                Ok(Opened { model, .. }) if matches!(model.card().architecture, Architecture::MotionAgFormer(_)) => {
                    models.lifters.push(model);
                }
                Ok(opened) => models.classifiers.push(opened),
                Err(error) => models.errors.push(error),
            }
        }
        models
    }
}
