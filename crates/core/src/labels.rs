//! Class names.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use crate::limits;

/// A class's position in its [`LabelSet`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ClassId(pub u16);

impl ClassId {
    /// The position, for indexing.
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// More distinct labels than [`limits::CLASSES`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("there are more than {} different labels", limits::CLASSES)]
pub struct TooManyClasses;

/// Class names in a fixed order. Names that differ only in case, spaces, hyphens and underscores are one class, shown
/// as it was first spelled.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Vec<String>", into = "Vec<String>")]
pub struct LabelSet {
    names: Vec<String>,
    ids: HashMap<String, ClassId>,
}

impl LabelSet {
    /// The classes in order of first appearance.
    pub fn from_names<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> Result<Self, TooManyClasses> {
        let mut set = Self::default();
        for name in names {
            set.insert(name.as_ref())?;
        }
        Ok(set)
    }

    /// What two spellings of one class have in common. A code keeps its signs: `-1` is not `1`, nor `1-2` `12`.
    pub fn key(name: &str) -> String {
        // macOS stores an accent apart from its letter, and word processors have their own minus sign.
        let name = crate::accents::apart(name.trim()).replace('\u{2212}', "-");
        if name.parse::<f64>().is_ok() || !name.contains(char::is_alphabetic) {
            return name.to_lowercase();
        }
        name.chars().filter(|&c| !c.is_whitespace() && c != '-' && c != '_').flat_map(char::to_lowercase).collect()
    }

    /// Finds the class, adding it if it is new.
    pub fn insert(&mut self, name: &str) -> Result<ClassId, TooManyClasses> {
        let key = Self::key(name);
        if let Some(&id) = self.ids.get(&key) {
            return Ok(id);
        }
        if self.names.len() == limits::CLASSES {
            return Err(TooManyClasses);
        }
        let id = ClassId(self.names.len() as u16);
        self.names.push(name.trim().to_owned());
        self.ids.insert(key, id);
        Ok(id)
    }

    /// Finds the class under any of its spellings.
    pub fn find(&self, name: &str) -> Option<ClassId> {
        self.ids.get(&Self::key(name)).copied()
    }

    /// The name of a class of this set.
    pub fn name(&self, id: ClassId) -> &str {
        &self.names[id.index()]
    }

    /// Every name, by id.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// Every class with its name.
    pub fn iter(&self) -> impl Iterator<Item = (ClassId, &str)> {
        (0..).map(ClassId).zip(self.names.iter().map(String::as_str))
    }

    /// The number of classes.
    pub fn len(&self) -> usize {
        self.names.len()
    }

    /// Whether there is no class.
    pub fn is_empty(&self) -> bool {
        self.names.is_empty()
    }
}

impl TryFrom<Vec<String>> for LabelSet {
    type Error = TooManyClasses;

    fn try_from(names: Vec<String>) -> Result<Self, TooManyClasses> {
        Self::from_names(names)
    }
}

impl From<LabelSet> for Vec<String> {
    fn from(set: LabelSet) -> Self {
        set.names
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_name_are_one_class() {
        let set = LabelSet::from_names(["Lie down", "lie_down", "LIE-DOWN ", "lying_down"]).unwrap();
        assert_eq!(set.names(), ["Lie down", "lying_down"]);
        assert_eq!(LabelSet::from_names(["couché", "couche\u{301}", "-1", "\u{2212}1"]).unwrap().len(), 2);
    }

    #[test]
    fn a_negative_code_is_not_its_positive() {
        assert_eq!(LabelSet::from_names(["-1", "0", "1", "1-2", "12"]).unwrap().len(), 5);
    }

    #[test]
    fn the_class_after_the_limit_is_refused() {
        let names = |count| (0..count).map(|i| format!("c{i}"));
        assert!(LabelSet::from_names(names(1000)).is_ok());
        assert_eq!(LabelSet::from_names(names(1001)), Err(TooManyClasses));
    }
}
