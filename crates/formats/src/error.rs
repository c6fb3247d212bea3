//! What went wrong with a file, and what is merely worth knowing.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{labels::LabelError, table::TableError};

/// The result of reading a file.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a file cannot be used: the file, the place, the cause and the remedy.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Error {
    /// The file, as the user named it.
    pub path: Option<String>,
    /// Where in the file, such as `line 3` or `byte 4096`.
    pub place: Option<String>,
    /// What is wrong.
    pub cause: String,
    /// What the user can do about it.
    pub remedy: Option<String>,
}

impl Error {
    /// An error with only its cause.
    pub fn new(cause: impl fmt::Display) -> Self {
        Self { path: None, place: None, cause: cause.to_string(), remedy: None }
    }

    /// The file ends at `length` bytes, before what it promises.
    pub fn cut_short(length: u64) -> Self {
        Self::new("the file is empty or cut short").at(format!("byte {length}")).remedy("copy or download it again")
    }

    /// `what` is past one of [`fallscope_core::limits`].
    pub fn over_limit(what: impl fmt::Display, limit: impl fmt::Display) -> Self {
        Self::new(format!("{what}, which is over the limit of {limit}"))
    }

    /// Adds a place, around any that is already named.
    #[must_use]
    pub fn at(mut self, place: impl fmt::Display) -> Self {
        self.place = Some(self.place.map_or_else(|| place.to_string(), |inner| format!("{place}, {inner}")));
        self
    }

    /// Adds the remedy.
    #[must_use]
    pub fn remedy(mut self, remedy: impl Into<String>) -> Self {
        self.remedy = Some(remedy.into());
        self
    }

    /// Names the file, unless one is named already.
    #[must_use]
    pub fn in_file(mut self, path: &str) -> Self {
        self.path.get_or_insert_with(|| path.to_owned());
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for context in [&self.path, &self.place].into_iter().flatten() {
            write!(f, "{context}: ")?;
        }
        f.write_str(&self.cause)?;
        self.remedy.as_ref().map_or(Ok(()), |remedy| write!(f, "; {remedy}"))
    }
}

impl std::error::Error for Error {}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        error.downcast().unwrap_or_else(Self::new)
    }
}

impl From<Error> for std::io::Error {
    fn from(error: Error) -> Self {
        Self::other(error)
    }
}

impl From<fallscope_core::TooManyClasses> for Error {
    fn from(error: fallscope_core::TooManyClasses) -> Self {
        Self::new(error)
    }
}

impl From<LabelError> for Error {
    fn from(error: LabelError) -> Self {
        Self { place: error.line.map(|line| format!("line {line}")), ..Self::new(error.problem) }
    }
}

impl From<TableError> for Error {
    fn from(error: TableError) -> Self {
        LabelError::from(error).into()
    }
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        LabelError::from(error).into()
    }
}

/// Something about a file that its user should know, though it can be used.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Warning(pub String);

impl<T: Into<String>> From<T> for Warning {
    fn from(message: T) -> Self {
        Self(message.into())
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
