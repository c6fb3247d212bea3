//! NumPy's element types.

use std::fmt;

use half::{bf16, f16};

use crate::{Error, Result};

/// What an element means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// IEEE floating point.
    Float,
    /// The top half of an `f32`, which PyTorch has and NumPy lacks.
    BrainFloat,
    /// A signed integer.
    Int,
    /// An unsigned integer or a truth value.
    Unsigned,
    /// UTF-32 text, padded with zeros.
    Text,
    /// A byte string, padded with zeros.
    Bytes,
    /// A pickled Python object.
    Object,
}

/// The type of an array's elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dtype {
    /// What an element means.
    pub kind: Kind,
    /// Bytes in an element; never 0.
    pub size: usize,
    /// Whether the high byte comes first.
    pub big_endian: bool,
}

impl Dtype {
    /// A little-endian type.
    pub const fn new(kind: Kind, size: usize) -> Self {
        Self { kind, size, big_endian: false }
    }

    /// Reads a type string such as `<f4`, `i8` or `|O`.
    pub fn parse(code: &str) -> Result<Self> {
        let unordered = code.trim_start_matches(['<', '>', '|', '=']);
        let (letter, count) = unordered.split_at_checked(1).unwrap_or_default();
        let (kind, size) = match (letter, count.parse::<u16>().map_or(0, usize::from)) {
            ("f", size @ (2 | 4 | 8)) => (Kind::Float, size),
            ("i", size @ (1 | 2 | 4 | 8)) => (Kind::Int, size),
            ("u" | "b", size @ (1 | 2 | 4 | 8)) => (Kind::Unsigned, size),
            ("U", characters @ 1..) => (Kind::Text, 4 * characters),
            ("S", size @ 1..) => (Kind::Bytes, size),
            ("O", _) => (Kind::Object, 8),
            _ => {
                let error = Error::new(format!("the array's type `{}` is not supported", code.escape_debug()));
                return Err(error.remedy("save it as float32"));
            }
        };
        Ok(Self { kind, size, big_endian: code.starts_with('>') })
    }

    /// Whether the elements are whole numbers.
    pub fn is_integer(self) -> bool {
        matches!(self.kind, Kind::Int | Kind::Unsigned)
    }

    /// Whether the elements are numbers.
    pub fn is_number(self) -> bool {
        self.is_integer() || matches!(self.kind, Kind::Float | Kind::BrainFloat)
    }

    /// Appends each element of `bytes`, through `float` or `int` as suits its kind.
    pub(crate) fn decode<T>(
        self,
        bytes: &[u8],
        out: &mut Vec<T>,
        float: impl Fn(f64) -> T,
        int: impl Fn(i64) -> T,
    ) -> Result<()> {
        macro_rules! each {
            ($element:ty, $convert:expr) => {{
                let elements = bytes.as_chunks().0.iter().copied();
                if self.big_endian {
                    out.extend(elements.map(<$element>::from_be_bytes).map($convert));
                } else {
                    out.extend(elements.map(<$element>::from_le_bytes).map($convert));
                }
            }};
        }
        match (self.kind, self.size) {
            (Kind::Float, 2) => each!(f16, |value| float(value.to_f32_const().into())),
            (Kind::Float, 4) => each!(f32, |value| float(value.into())),
            (Kind::Float, 8) => each!(f64, float),
            (Kind::BrainFloat, 2) => each!(bf16, |value| float(value.into())),
            (Kind::Int, 1) => each!(i8, |value| int(value.into())),
            (Kind::Int, 2) => each!(i16, |value| int(value.into())),
            (Kind::Int, 4) => each!(i32, |value| int(value.into())),
            (Kind::Int | Kind::Unsigned, 8) => each!(i64, int),
            (Kind::Unsigned, 1) => each!(u8, |value| int(value.into())),
            (Kind::Unsigned, 2) => each!(u16, |value| int(value.into())),
            (Kind::Unsigned, 4) => each!(u32, |value| int(value.into())),
            _ => return Err(Error::new(format!("the array holds {self} where numbers belong"))),
        }
        Ok(())
    }

    /// One element of a text or byte-string array.
    pub(crate) fn text(self, element: &[u8]) -> String {
        let text: String = if self.kind == Kind::Text {
            let code = if self.big_endian { u32::from_be_bytes } else { u32::from_le_bytes };
            element.as_chunks().0.iter().filter_map(|&bytes| char::from_u32(code(bytes))).collect()
        } else {
            String::from_utf8_lossy(element).into_owned()
        };
        text.trim_end_matches('\0').to_owned()
    }
}

impl fmt::Display for Dtype {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bits = 8 * self.size;
        match self.kind {
            Kind::Float => write!(f, "float{bits}"),
            Kind::BrainFloat => write!(f, "bfloat{bits}"),
            Kind::Int => write!(f, "int{bits}"),
            Kind::Unsigned => write!(f, "uint{bits}"),
            Kind::Text | Kind::Bytes => f.write_str("text"),
            Kind::Object => f.write_str("Python objects"),
        }
    }
}

/// A number that can be written into an array.
pub trait Element: bytemuck::Pod {
    /// NumPy's code, without the byte order. Every target that Fallscope builds for is little-endian.
    const CODE: &'static str;
}

macro_rules! elements {
    ($($element:ty => $code:literal),*) => {
        $(impl Element for $element {
            const CODE: &'static str = $code;
        })*
    };
}

elements!(f32 => "f4", f64 => "f8", i32 => "i4", i64 => "i8", u8 => "u1");
