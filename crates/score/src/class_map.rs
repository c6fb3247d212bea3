//! Named lists of classes to rename.

use fallscope_core::{Vocabulary, vocabulary::NO_LABEL};
use serde::{Deserialize, Serialize};

/// Renames classes. A class renamed to `no_label` is unlabelled.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ClassMap {
    /// What the report calls it.
    pub name: String,
    /// Each old name with its new one. Of two pairs for one class, the later counts.
    pub pairs: Vec<(String, String)>,
}

impl ClassMap {
    /// The name of the map under which classes meet by name alone.
    pub const NONE: &str = "none";
    /// The name of a map that the user wrote.
    pub const CUSTOM: &str = "custom";

    fn new<S: ToString>(name: String, pairs: impl IntoIterator<Item = (S, &'static str)>) -> Self {
        Self { name, pairs: pairs.into_iter().map(|(old, new)| (old.to_string(), new.to_owned())).collect() }
    }

    /// Every built-in map.
    pub fn built_in() -> Vec<Self> {
        let mut maps = vec![Self::none(), Self::wheelchair_by_id()];
        for from in Vocabulary::ALL {
            maps.extend(Vocabulary::ALL.into_iter().filter(|&to| to != from).map(|to| Self::between(from, to)));
            maps.push(Self::new(format!("{from}-outputs"), from.classes().iter().copied().enumerate()));
            if !from.micro_classes().is_empty() {
                let ids = (0..=from.classes().len()).map(|id| (id, from.class_of_id(id).unwrap_or(NO_LABEL)));
                maps.extend([Self::new(format!("{from}-ids"), ids), Self::between(from, from)]);
            }
        }
        maps
    }

    /// A built-in map by its name.
    pub fn named(name: &str) -> Option<Self> {
        Self::built_in().into_iter().find(|map| map.name == name)
    }

    /// Renames nothing, and keeps the built-in maps from doing so.
    pub fn none() -> Self {
        Self { name: Self::NONE.into(), pairs: Vec::new() }
    }

    /// From one vocabulary, its micro classes included, to another by meaning.
    pub(crate) fn between(from: Vocabulary, to: Vocabulary) -> Self {
        let name = if from == to { format!("{from}-micro") } else { format!("{from}-to-{to}") };
        let micro = from.micro_classes().iter().map(|&(micro, _)| micro).filter(|name| !from.classes().contains(name));
        let slips = from.macro_class("mistake").map(|_| "mistake");
        let pairs = from.classes().iter().copied().chain(micro).chain(slips).filter_map(|old| {
            let unlabelled = from.macro_class(old).filter(|&class| class == NO_LABEL);
            Some((old, unlabelled.or(from.translate(old, to))?))
        });
        Self::new(name, pairs)
    }

    /// Undoes a slip of SAFER's CNN1D scorer, which names wheelchair classes from the other subset's list.
    pub(crate) fn wheelchair_by_id() -> Self {
        let pairs = Vocabulary::Safer.classes().iter().zip(Vocabulary::Wheelchair.classes().iter().copied());
        Self::new("wheelchair-by-id".into(), pairs)
    }

    /// Adds the pairs and the name of another map.
    pub fn extend(&mut self, other: Self) {
        self.pairs.extend(other.pairs);
        if self.name.is_empty() {
            self.name = other.name;
        } else if !self.name.split(" + ").any(|name| name == other.name) {
            self.name = format!("{} + {}", self.name, other.name);
        }
    }

    /// Whether the built-in maps are to be left out.
    pub(crate) fn is_by_name(&self) -> bool {
        self.name.split(" + ").any(|name| name == Self::NONE)
    }
}
