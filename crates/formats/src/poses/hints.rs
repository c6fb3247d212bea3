//! What a user can state about pose files, what was assumed where nobody did, and what is left to ask.

use std::{fmt, str::FromStr};

use fallscope_core::{FrameRate, ImageSize, Layout, ParseError, Space, anatomy::Direction, vocabulary::Vocabulary};
use serde::{Deserialize, Serialize};

use super::Axes;

/// Defines an enum whose variants are written as fixed words, in flags and in JSON alike.
macro_rules! words {
    ($(#[$doc:meta])* $name:ident { $($(#[$variant_doc:meta])* $variant:ident = $word:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        pub enum $name {
            $($(#[$variant_doc])* #[serde(rename = $word)] $variant,)*
        }

        impl $name {
            /// The word for each variant.
            pub const WORDS: &[&str] = &[$($word),*];
        }

        impl FromStr for $name {
            type Err = ParseError;

            fn from_str(text: &str) -> Result<Self, ParseError> {
                match text.trim().trim_start_matches('+').to_lowercase().as_str() {
                    $($word => Ok(Self::$variant),)*
                    _ => Err(ParseError::new(text, format!("one of {}", Self::WORDS.join(", ")))),
                }
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(Self::WORDS[*self as usize])
            }
        }
    };
}

words! {
    /// What a joint's third number is.
    Third {
        /// The estimator's confidence in a 2D joint.
        Confidence = "confidence",
        /// The z of a 3D joint.
        Depth = "depth",
        /// Neither, such as the depth relative to the hips that MediaPipe gives with image coordinates.
        Ignore = "ignore",
    }
}

words! {
    /// The direction in a file's coordinates that points up.
    Up {
        /// Towards larger x.
        X = "x",
        /// Towards smaller x.
        MinusX = "-x",
        /// Towards larger y.
        Y = "y",
        /// Towards smaller y, as in an image.
        MinusY = "-y",
        /// Towards larger z.
        Z = "z",
        /// Towards smaller z.
        MinusZ = "-z",
    }
}

impl From<Up> for Direction {
    fn from(up: Up) -> Self {
        Self { axis: up as usize / 2, negative: up as usize % 2 == 1 }
    }
}

impl From<Direction> for Up {
    fn from(up: Direction) -> Self {
        [[Self::X, Self::MinusX], [Self::Y, Self::MinusY], [Self::Z, Self::MinusZ]][up.axis][usize::from(up.negative)]
    }
}

words! {
    /// What a file's coordinates count. The first three are for 2D poses and the others for 3D.
    Units {
        /// Pixels.
        Pixels = "pixels",
        /// Fractions of the image's width and height.
        Normalised = "normalised",
        /// From -1 to 1 across the image's width, with 0 at its centre and y on the same scale.
        Centred = "centred",
        /// Metres.
        Metres = "m",
        /// Centimetres.
        Centimetres = "cm",
        /// Millimetres.
        Millimetres = "mm",
        /// Inches.
        Inches = "in",
        /// Whatever makes the person 1.75 m tall.
        Body = "body",
    }
}

impl Units {
    /// The length of one unit in metres, where it has one.
    pub const fn metres(self) -> Option<f32> {
        match self {
            Self::Metres => Some(1.0),
            Self::Centimetres => Some(0.01),
            Self::Millimetres => Some(0.001),
            Self::Inches => Some(0.0254),
            Self::Pixels | Self::Normalised | Self::Centred | Self::Body => None,
        }
    }

    /// The coordinates that a joint in these units has.
    pub const fn dims(self) -> usize {
        if matches!(self, Self::Pixels | Self::Normalised | Self::Centred) { 2 } else { 3 }
    }
}

/// Whom to follow in a recording of several people.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Person {
    /// One person by rank, from 0 for the main one. Users count from 1.
    Rank(usize),
    /// Everyone, each as a recording of their own.
    All,
}

impl FromStr for Person {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        match text.trim().to_lowercase().as_str() {
            "all" => Ok(Self::All),
            "main" => Ok(Self::Rank(0)),
            number => (number.parse::<usize>().ok().and_then(|number| number.checked_sub(1)).map(Self::Rank))
                .ok_or_else(|| ParseError::new(text, "`all`, or a person's number from 1 for the main one")),
        }
    }
}

words! {
    /// One of the [`Hints`]. Its word is also its flag.
    Setting {
        /// [`Hints::fps`].
        Fps = "fps",
        /// [`Hints::size`].
        Size = "size",
        /// [`Hints::layout`].
        Layout = "layout",
        /// [`Hints::axes`].
        Axes = "axes",
        /// [`Hints::third`].
        Third = "third",
        /// [`Hints::up`].
        Up = "up",
        /// [`Hints::units`].
        Units = "units",
        /// [`Hints::person`].
        Person = "person",
        /// [`Hints::labels`].
        Labels = "labels",
    }
}

impl Setting {
    /// The values that it takes; none if they are typed freely.
    pub fn choices(self) -> Vec<&'static str> {
        match self {
            Self::Layout => Layout::ALL.map(Layout::name).to_vec(),
            Self::Third => Third::WORDS.to_vec(),
            Self::Up => Up::WORDS.to_vec(),
            Self::Units => Units::WORDS.to_vec(),
            Self::Labels => [Vocabulary::Safer, Vocabulary::Wheelchair].map(Vocabulary::name).to_vec(),
            Self::Fps | Self::Size | Self::Axes | Self::Person => Vec::new(),
        }
    }
}

/// What the user states. Each outranks the files and the data, wherever it can apply.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Hints {
    /// The frame rate.
    pub fps: Option<FrameRate>,
    /// The size of the image that 2D poses were found in.
    pub size: Option<ImageSize>,
    /// The order of the joints.
    pub layout: Option<Layout>,
    /// The axes of a bare array.
    pub axes: Option<Axes>,
    /// What a joint's third number is.
    pub third: Option<Third>,
    /// Which way is up.
    pub up: Option<Up>,
    /// What the coordinates count.
    pub units: Option<Units>,
    /// Whom to follow.
    pub person: Option<Person>,
    /// What the label ids of a SAFER pickle mean, where the pickle does not show it.
    pub labels: Option<Vocabulary>,
}

impl Hints {
    /// Sets one hint from the text that its flag takes. Empty text clears it.
    pub fn set(&mut self, setting: Setting, text: &str) -> Result<(), ParseError> {
        fn parse<T: FromStr>(text: &str) -> Result<Option<T>, T::Err> {
            Some(text.trim()).filter(|text| !text.is_empty()).map(str::parse).transpose()
        }
        match setting {
            Setting::Fps => self.fps = parse(text)?,
            Setting::Size => self.size = parse(text)?,
            Setting::Layout => self.layout = parse(text)?,
            Setting::Axes => self.axes = parse(text)?,
            Setting::Third => self.third = parse(text)?,
            Setting::Up => self.up = parse(text)?,
            Setting::Units => self.units = parse(text)?,
            Setting::Person => self.person = parse(text)?,
            Setting::Labels => self.labels = parse(text)?,
        }
        Ok(())
    }
}

/// Something that neither the file nor the user stated.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Assumption {
    /// The hint that changes it.
    pub setting: Setting,
    /// What was taken, as [`Hints::set`] reads it; empty if it is left unknown.
    pub value: String,
    /// Why.
    pub reason: String,
}

impl Assumption {
    pub(crate) fn new(setting: Setting, value: impl fmt::Display, reason: impl Into<String>) -> Self {
        Self { setting, value: value.to_string(), reason: reason.into() }
    }
}

impl fmt::Display for Assumption {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let value = if self.value.is_empty() { "unknown" } else { &self.value };
        write!(f, "--{} {value}: {}", self.setting, self.reason)
    }
}

/// Something that must be settled before a model can read a recording.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Question {
    /// The hint that settles it.
    pub setting: Setting,
    /// What is unclear.
    pub text: String,
    /// What it may be, the likeliest first. Empty for a skeleton that no layout describes.
    pub answers: Vec<Answer>,
}

/// One way to settle a [`Question`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    /// The text for [`Hints::set`].
    pub value: String,
    /// What a pose looks like under this answer.
    pub preview: Option<Preview>,
}

/// One pose to draw.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Preview {
    /// Gives the bones.
    pub layout: Layout,
    /// What the coordinates measure.
    pub space: Space,
    /// Shaped (joint, dim); `None` for a missing joint.
    pub coords: Vec<Option<f32>>,
}
