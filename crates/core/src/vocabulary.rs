//! The class vocabularies that Fallscope knows, and the maps between them.
//!
//! One name can mean two things: SAFER's `lie_down` is lying, and OmniFall's is the way there.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::{LabelSet, ParseError};

/// The class of a fall, in every vocabulary but the activity maps'.
pub const FALL: &str = "fall";
/// The class of whatever is none of the marked classes.
pub const OTHER: &str = "other";
/// SAFER's name for a frame without a label. It is id 0, and no model predicts it.
pub const NO_LABEL: &str = "no_label";

/// Whether a [`LabelSet::key`] is that of a built-in name, which is in lower case and ASCII.
fn spells(key: &str, known: &str) -> bool {
    key.bytes().eq(known.bytes().filter(|byte| !b"-_".contains(byte)))
}

fn is_one_of(name: &str, names: &[&str]) -> bool {
    let key = LabelSet::key(name);
    names.iter().any(|known| spells(&key, known))
}

/// Whether a class is the act of falling. Lying after a fall (`fallen`) is not.
pub fn is_fall(name: &str) -> bool {
    is_one_of(name, &[FALL, "falling", "fall_down", "falling_down"])
}

/// Whether a class says only that there is no fall.
pub fn is_other(name: &str) -> bool {
    is_one_of(name, &[OTHER, "non_fall", "no_fall", "not_fall"])
}

/// Whether a name stands for the absence of a label.
pub fn is_no_label(name: &str) -> bool {
    is_one_of(name, &[NO_LABEL])
}

/// A published set of classes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Vocabulary {
    /// The 15 macro classes of SAFER-Activities' in-lab and non-lab subsets, which its files call `normal`.
    Safer,
    /// The 15 macro classes of SAFER-Activities' wheelchair subset.
    Wheelchair,
    /// OmniFall's 16 classes.
    #[serde(rename = "omnifall")]
    OmniFall,
    /// The nine classes of the activity-map paper.
    ActivityMap,
}

impl Vocabulary {
    /// Every vocabulary.
    pub const ALL: [Self; 4] = [Self::Safer, Self::Wheelchair, Self::OmniFall, Self::ActivityMap];

    /// Its name on the command line and in reports.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Safer => "safer",
            Self::Wheelchair => "wheelchair",
            Self::OmniFall => "omnifall",
            Self::ActivityMap => "activity-map",
        }
    }

    /// The classes, in the order of a model's outputs.
    pub const fn classes(self) -> &'static [&'static str] {
        match self {
            Self::Safer => SAFER,
            Self::Wheelchair => WHEELCHAIR,
            Self::OmniFall => OMNIFALL,
            Self::ActivityMap => ACTIVITY_MAP,
        }
    }

    /// The classes as a set whose ids are output positions.
    pub fn label_set(self) -> LabelSet {
        LabelSet::from_names(self.classes()).expect("a vocabulary is far below the limit of classes")
    }

    /// The output position of the id that the vocabulary's own files use. SAFER's ids count from 1, as 0 is
    /// [`NO_LABEL`]; the others count from 0.
    pub fn output_of_id(self, id: usize) -> Option<usize> {
        let first = usize::from(matches!(self, Self::Safer | Self::Wheelchair));
        id.checked_sub(first).filter(|&output| output < self.classes().len())
    }

    /// The class that the vocabulary's own files mean by an id.
    pub fn class_of_id(self, id: usize) -> Option<&'static str> {
        self.output_of_id(id).map(|output| self.classes()[output])
    }

    /// SAFER's micro classes by micro id, each with its macro class, which can be [`NO_LABEL`]. Empty for the others.
    pub const fn micro_classes(self) -> &'static [(&'static str, &'static str)] {
        match self {
            Self::Safer => SAFER_MICRO,
            Self::Wheelchair => WHEELCHAIR_MICRO,
            Self::OmniFall | Self::ActivityMap => &[],
        }
    }

    /// The class that a micro or macro name belongs to, under any spelling. It can be [`NO_LABEL`].
    pub fn macro_class(self, name: &str) -> Option<&'static str> {
        let micro = self.micro_classes();
        // SAFER's annotators marked their slips `mistake`, which has no id.
        let mistake = (!micro.is_empty()).then_some(("mistake", NO_LABEL));
        let pairs = self.classes().iter().map(|&class| (class, class)).chain(micro.iter().copied()).chain(mistake);
        let key = LabelSet::key(name);
        pairs.into_iter().find(|(known, _)| spells(&key, known)).map(|(_, class)| class)
    }

    /// What `to` calls one of this vocabulary's classes. `None` if it has nothing that the class falls under.
    pub fn translate(self, name: &str, to: Self) -> Option<&'static str> {
        let class = self.macro_class(name)?;
        if self == to {
            return Some(class);
        }
        let row = MEANINGS.iter().find(|row| row[self as usize] == class)?;
        Some(row[to as usize]).filter(|class| !class.is_empty())
    }
}

impl FromStr for Vocabulary {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let name = if is_one_of(text, &["normal"]) { Self::Safer.name() } else { text };
        let found = Self::ALL.into_iter().find(|vocabulary| is_one_of(name, &[vocabulary.name()]));
        found.ok_or_else(|| ParseError::new(text, "one of safer, wheelchair, omnifall and activity-map"))
    }
}

impl fmt::Display for Vocabulary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

#[rustfmt::skip]
const SAFER: &[&str] = &[
    "stand", "stand_activity", "walk", "sit", "sit_activity", "sitting_down", "getting_up", "bend", "unstable", "fall",
    "lie_down", "lying_down", "reach", "run", "jump",
];

#[rustfmt::skip]
const WHEELCHAIR: &[&str] = &[
    "sit", "propel", "pick_place", "sit_activity", "bend", "getting_up", "exercise", "sitting_down", "prepare_transfer",
    "transfer", "fall", "lie_down", "lying_down", "get_propelled", "stand",
];

#[rustfmt::skip]
const OMNIFALL: &[&str] = &[
    "walk", "fall", "fallen", "sit_down", "sitting", "lie_down", "lying", "stand_up", "standing", "other", "kneel_down",
    "kneeling", "squat_down", "squatting", "crawl", "jump",
];

const ACTIVITY_MAP: &[&str] =
    &["standing", "walking", "grasp", "ungrasp", "sitting", "lying", "falling", "post-fall-lying", "no_class"];

#[rustfmt::skip]
const SAFER_MICRO: &[(&str, &str)] = &[
    (NO_LABEL, NO_LABEL), ("stand", "stand"), ("stand_complex", "stand"), ("stand_mop", "stand_activity"),
    ("stand_clap", "stand_activity"), ("stand_checktime", "stand_activity"), ("stand_call", "stand_activity"),
    ("stand_point", "stand_activity"), ("stand_wave", "stand_activity"), ("stand_exercise", "stand_activity"),
    ("walk", "walk"), ("walk_abnormal", "walk"), ("walk_walker", "walk"), ("walk_cane", "walk"),
    ("walk_walker_tremor", "walk"), ("walk_cane_tremor", "walk"), ("sit", "sit"), ("sit_floor", "sit"),
    ("sit_complex", "sit"), ("sit_exercise", "sit_activity"), ("sit_clap", "sit_activity"),
    ("sit_checktime", "sit_activity"), ("sit_call", "sit_activity"), ("sit_point", "sit_activity"),
    ("sit_wave", "sit_activity"), ("sitting_down", "sitting_down"), ("getting_up", "getting_up"), ("bend", "bend"),
    ("bend_exercise", "bend"), ("bend_getting_up", "getting_up"), ("unstable", "unstable"), ("fall", "fall"),
    ("lie_down", "lie_down"), ("lying_down", "lying_down"), ("lie_down_exercise", "lie_down"), ("reach", "reach"),
    ("run", "run"), ("jump", "jump"),
];

#[rustfmt::skip]
const WHEELCHAIR_MICRO: &[(&str, &str)] = &[
    (NO_LABEL, NO_LABEL), ("sit", "sit"), ("sit_floor", "sit"), ("adjust_posture", "sit"), ("adjust_wheelchair", "sit"),
    ("propel", "propel"), ("pick", "pick_place"), ("place", "pick_place"), ("reach", "pick_place"),
    ("deskwork", "sit_activity"), ("eat", "sit_activity"), ("call", "sit_activity"), ("drink", "sit_activity"),
    ("bend", "bend"), ("exercise", "exercise"), ("prepare_transfer", "prepare_transfer"), ("transfer", "transfer"),
    ("lying_down", "lying_down"), ("lie_down", "lie_down"), ("getting_up", "getting_up"), ("fall", "fall"),
    ("sitting_down", "sitting_down"), ("p_sit_stand", NO_LABEL), ("p_sit_propel", "get_propelled"),
    ("p_sit_walk", NO_LABEL), ("stand", "stand"),
];

/// One row for each thing that a person does, under its name in each of [`Vocabulary::ALL`]; empty where there is
/// none. A class that covers several rows is translated by its first, so the first row of the catch-all classes
/// translates them to nothing specific.
const MEANINGS: &[[&str; 4]] = &[
    ["", "", "other", "no_class"],
    ["stand", "stand", "standing", "standing"],
    ["stand_activity", "stand", "standing", "standing"],
    ["walk", "", "walk", "walking"],
    ["run", "", "walk", "walking"],
    ["sit", "sit", "sitting", "sitting"],
    ["sit_activity", "sit_activity", "sitting", "sitting"],
    ["sit_activity", "pick_place", "sitting", "sitting"],
    ["sit_activity", "exercise", "sitting", "sitting"],
    ["sit", "propel", "sitting", "sitting"],
    ["sit", "get_propelled", "sitting", "sitting"],
    ["sit", "prepare_transfer", "sitting", "sitting"],
    ["", "transfer", "other", "no_class"],
    ["sitting_down", "sitting_down", "sit_down", "no_class"],
    ["getting_up", "getting_up", "stand_up", "no_class"],
    ["getting_up", "getting_up", "stand_up", "ungrasp"],
    ["bend", "bend", "other", "grasp"],
    ["unstable", "", "other", "no_class"],
    ["fall", "fall", "fall", "falling"],
    ["lie_down", "lie_down", "lying", "lying"],
    ["lie_down", "lie_down", "fallen", "post-fall-lying"],
    ["lying_down", "lying_down", "lie_down", "no_class"],
    ["reach", "pick_place", "other", "no_class"],
    ["jump", "", "jump", "no_class"],
    ["", "", "kneel_down", "no_class"],
    ["", "", "kneeling", "no_class"],
    ["", "", "squat_down", "no_class"],
    ["", "", "squatting", "no_class"],
    ["", "", "crawl", "no_class"],
];

#[cfg(test)]
mod tests {
    use super::{Vocabulary::*, *};

    #[test]
    fn ids_are_those_of_the_published_files() {
        assert_eq!([0, 10, 15, 16].map(|id| Safer.class_of_id(id)), [None, Some("fall"), Some("jump"), None]);
        assert_eq!(Wheelchair.class_of_id(11), Some("fall"));
        assert_eq!(OmniFall.class_of_id(1), Some("fall"));
        assert_eq!((Safer.micro_classes()[31].0, Safer.micro_classes().len()), ("fall", 38));
        assert_eq!((Wheelchair.micro_classes()[20].0, Wheelchair.micro_classes().len()), ("fall", 26));
    }

    #[test]
    fn a_micro_name_depends_on_its_subset() {
        assert_eq!(Safer.macro_class("Reach"), Some("reach"));
        assert_eq!(Wheelchair.macro_class("Reach"), Some("pick_place"));
        assert_eq!(Safer.macro_class("mistake"), Some(NO_LABEL));
        assert_eq!(OmniFall.macro_class("mistake"), None);
    }

    #[test]
    fn lie_down_is_translated_by_meaning() {
        assert_eq!(Safer.translate("lie_down", OmniFall), Some("lying"));
        assert_eq!(OmniFall.translate("lie_down", Safer), Some("lying_down"));
        assert_eq!(ActivityMap.translate("post-fall-lying", Safer), Some("lie_down"));
        assert_eq!(ActivityMap.translate("no_class", Safer), None);
    }

    #[test]
    fn the_meanings_hold_every_class_and_nothing_else() {
        for vocabulary in Vocabulary::ALL {
            let column: Vec<_> = MEANINGS.iter().map(|row| row[vocabulary as usize]).collect();
            assert!(vocabulary.classes().iter().all(|class| column.contains(class)), "{vocabulary}");
            assert!(column.iter().all(|name| name.is_empty() || vocabulary.classes().contains(name)), "{vocabulary}");
            assert_eq!(vocabulary.classes().iter().filter(|class| is_fall(class)).count(), 1, "{vocabulary}");
        }
    }
}
