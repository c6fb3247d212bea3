//! The one rule that gives a class its colour.

use std::fmt;

use fallscope_core::{
    LabelSet,
    vocabulary::{is_fall, is_no_label, is_other},
};
use serde::{Deserialize, Serialize};

/// Red, green and blue in sRGB. It is displayed as CSS writes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Colour(pub [u8; 3]);

impl Colour {
    /// The only red.
    pub const FALL: Self = Self::hex(0xd7191c);
    /// For whatever is none of the classes of interest.
    pub const OTHER: Self = Self::hex(0xc4c7cc);
    /// For marks that stand for no class.
    pub const ACCENT: Self = Self::hex(0x3783f8);

    const fn hex(rgb: u32) -> Self {
        let [_, red, green, blue] = rgb.to_be_bytes();
        Self([red, green, blue])
    }

    /// Whether white text reads better on it than black.
    pub fn is_dark(self) -> bool {
        let [red, green, blue] = self.0.map(u32::from);
        299 * red + 587 * green + 114 * blue < 135_000
    }
}

impl fmt::Display for Colour {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{:02x}{:02x}{:02x}", self.0[0], self.0[1], self.0[2])
    }
}

/// Upright is blue, seated green, bent or rising yellow, and on the floor purple. No two classes of one vocabulary
/// share a row. With the red and the grey, any two colours are at least 16 CIE76 units apart, also under Machado's
/// (2009) simulation of protanopia, deuteranopia and tritanopia, and the red is at least 27 from each.
const PALETTE: [(u32, &[&str]); 15] = [
    (0x3747d8, &["walk", "walking", "propel"]),
    (0xf0c069, &["bend", "grasp", "kneeldown"]),
    (0x17a465, &["sitactivity", "squatting"]),
    (0xcb98fa, &["lyingdown", "lying"]),
    (0x76e0fa, &["stand", "standing"]),
    (0x174037, &["sittingdown", "sitdown"]),
    (0xfaf848, &["gettingup", "standup", "ungrasp"]),
    (0x7c55a7, &["liedown"]),
    (0x95c79c, &["sit", "sitting"]),
    (0x3783f8, &["standactivity", "exercise"]),
    (0xfa9100, &["unstable", "transfer", "kneeling"]),
    (0x441251, &["fallen", "postfalllying"]),
    (0xacfab3, &["reach", "pickplace", "squatdown"]),
    (0x557a88, &["jump", "preparetransfer"]),
    (0x3e1886, &["run", "getpropelled", "crawl"]),
];

/// A class's colour, which follows from its name alone and so is the same in every view, file and report.
pub fn class_colour(name: &str) -> Colour {
    let key = LabelSet::key(name);
    if is_fall(name) {
        return Colour::FALL;
    }
    if is_other(name) || is_no_label(name) || ["background", "noclass"].contains(&key.as_str()) {
        return Colour::OTHER;
    }
    if let Some(&(rgb, _)) = PALETTE.iter().find(|(_, names)| names.contains(&key.as_str())) {
        return Colour::hex(rgb);
    }
    // Numbered classes take the palette in turn; other names are spread over it and its tints by FNV-1a.
    let hash = || key.bytes().fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    let position = key.parse::<u32>().unwrap_or_else(|_| hash() >> 8) as usize;
    let tint = [0, 50, 25, 65][position / PALETTE.len() % 4];
    let Colour(rgb) = Colour::hex(PALETTE[position % PALETTE.len()].0);
    Colour(rgb.map(|channel| channel + (u16::from(255 - channel) * tint / 100) as u8))
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use fallscope_core::Vocabulary;

    use super::*;

    #[test]
    fn the_classes_of_a_vocabulary_differ_in_colour() {
        for vocabulary in Vocabulary::ALL {
            let colours: BTreeSet<_> = vocabulary.classes().iter().map(|class| class_colour(class)).collect();
            assert_eq!(colours.len(), vocabulary.classes().len(), "{vocabulary}");
        }
    }

    #[test]
    fn only_a_fall_is_red() {
        let is_red = |Colour([red, green, blue]): Colour| red / 2 > green && red / 2 > blue;
        assert!(is_red(class_colour("Fall")) && is_red(class_colour("falling")));
        let names = (0..200).flat_map(|number| [number.to_string(), format!("class {number}")]);
        assert!(!names.chain(["fallen".into()]).any(|name| is_red(class_colour(&name))));
    }

    #[test]
    fn spellings_of_a_class_share_its_colour() {
        assert_eq!(class_colour("Pour Milk"), class_colour("pour_milk"));
    }
}
