//! Everything that a user has decided: the page's counterpart of the command line's flags.

use std::{num::NonZeroUsize, str::FromStr};

use fallscope_pipeline::{
    open::{Hints, Setting},
    predict::{Choice, Stated, bundled},
};
use fallscope_score::{Role, Settings};
use serde::{Deserialize, Serialize};

use crate::logic::{damage::Damage, edit::Stroke};

/// What the results depend on, apart from the files.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Choices {
    /// Which set of open files they are about, so that a late change cannot reach the next set.
    pub generation: u32,
    pub backend: Choice,
    /// Whether `auto` may take a software adapter.
    pub software: bool,
    /// Bundled models by name and checkpoints by path. The first is the main one.
    pub models: Vec<String>,
    pub hop: NonZeroUsize,
    /// What is stated about checkpoints and pose files, as it was typed.
    stated: Vec<(ModelSetting, String)>,
    hints: Vec<(Setting, String)>,
    /// The label files whose use the user has chosen. `Context` leaves one out.
    pub roles: Vec<(String, Role)>,
    pub scoring: Settings,
    pub damage: Damage,
    pub strokes: Vec<Stroke>,
}

impl Default for Choices {
    fn default() -> Self {
        Self {
            generation: 0,
            backend: Choice::Auto,
            software: false,
            models: Self::default_models(),
            hop: NonZeroUsize::MIN,
            stated: Vec::new(),
            hints: Vec::new(),
            roles: Vec::new(),
            scoring: Settings::default(),
            damage: Damage::default(),
            strokes: Vec::new(),
        }
    }
}

/// A setting of a checkpoint that its weights do not reveal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ModelSetting {
    Dims,
    Stride,
    Labels,
    FeatureRows,
    Channels,
}

fn find<K: PartialEq>(pairs: &[(K, String)], key: &K) -> String {
    pairs.iter().find(|pair| pair.0 == *key).map_or_default(|pair| pair.1.clone())
}

fn replace<K: PartialEq>(pairs: &mut Vec<(K, String)>, key: K, text: &str) {
    pairs.retain(|pair| pair.0 != key);
    pairs.extend((!text.is_empty()).then(|| (key, text.to_owned())));
}

impl Choices {
    /// The first bundled model.
    pub fn default_models() -> Vec<String> {
        bundled::ALL.iter().take(1).map(|model| model.name.into()).collect()
    }

    /// Only what is not about the files that were open.
    pub fn for_other_files(&self) -> Self {
        Self {
            generation: self.generation + 1,
            backend: self.backend,
            software: self.software,
            models: self.models.clone(),
            ..Self::default()
        }
    }

    /// What was typed for a hint.
    pub fn hint(&self, setting: Setting) -> String {
        find(&self.hints, &setting)
    }

    /// States a hint as its flag takes it. Empty text leaves it to the files.
    pub fn set_hint(&mut self, setting: Setting, text: &str) -> Result<(), String> {
        Hints::default().set(setting, text).map_err(|error| error.to_string())?;
        replace(&mut self.hints, setting, text);
        Ok(())
    }

    /// The hints, as the library takes them.
    pub fn hints(&self) -> Hints {
        let mut hints = Hints::default();
        for (setting, text) in &self.hints {
            hints.set(*setting, text).expect("checked when it was set");
        }
        hints
    }

    /// What was typed for a checkpoint's setting.
    pub fn model_setting(&self, setting: ModelSetting) -> String {
        find(&self.stated, &setting)
    }

    /// States a checkpoint's setting as its flag takes it. Empty text leaves it to the file.
    pub fn set_model_setting(&mut self, setting: ModelSetting, text: &str) -> Result<(), String> {
        setting.state(&mut Stated::default(), text)?;
        replace(&mut self.stated, setting, text);
        Ok(())
    }

    /// The checkpoints' settings, as the models take them.
    pub fn stated(&self) -> Stated {
        let mut stated = Stated::default();
        for (setting, text) in &self.stated {
            setting.state(&mut stated, text).expect("checked when it was set");
        }
        stated
    }

    /// Decides what a label file is used as.
    pub fn set_role(&mut self, path: &str, role: Role) {
        self.roles.retain(|(own, _)| own != path);
        self.roles.push((path.into(), role));
    }

    /// A typed value; `None` if nothing was typed.
    pub fn optional<T: FromStr<Err: ToString>>(text: &str) -> Result<Option<T>, String> {
        Some(text)
            .filter(|text| !text.is_empty())
            .map(str::parse)
            .transpose()
            .map_err(|error: T::Err| error.to_string())
    }
}

impl ModelSetting {
    fn state(self, stated: &mut Stated, text: &str) -> Result<(), String> {
        match self {
            Self::Dims => stated.dims = Choices::optional(text)?,
            Self::Stride => stated.stride = Choices::optional::<NonZeroUsize>(text)?.map(NonZeroUsize::get),
            Self::Labels => stated.labels = Choices::optional(text)?,
            Self::FeatureRows => stated.feature_rows = Choices::optional(text)?,
            Self::Channels => stated.channels = Choices::optional(text)?,
        }
        Ok(())
    }
}
