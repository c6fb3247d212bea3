//! A table, described apart from how it is drawn.

use fallscope_score::{Selection, words::number};
use serde::{Deserialize, Serialize};

/// Rows of cells under a title. The first cell of a row names it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Table {
    /// A name for scripts and anchors.
    pub id: String,
    /// Its heading.
    pub title: String,
    /// How to read it.
    pub caption: Option<String>,
    /// Its columns.
    pub columns: Vec<Column>,
    /// Each with one cell for each column.
    pub rows: Vec<Vec<Cell>>,
}

/// The head of a column.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Column {
    /// Its heading.
    pub title: String,
    /// Whether it holds numbers, which are set flush right.
    pub numeric: bool,
    /// Whether the heading is a class, which has a colour and may be turned or numbered to save width.
    pub class: bool,
}

/// One entry of a table.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Cell {
    /// What is shown. It can come from a user's file, so every format escapes it.
    pub text: String,
    /// The number behind the text, unrounded; a percentage is a fraction here.
    pub value: Option<f64>,
    /// The class whose colour goes with it.
    pub class: Option<String>,
    /// The frames behind it, for [`Evaluation::frames`](fallscope_score::Evaluation::frames).
    pub target: Option<Selection>,
    /// The submission that it is about, in a table of several.
    pub submission: Option<usize>,
    /// How strongly to tint it, from 0 to 1.
    pub shade: Option<f32>,
    /// Whether it stands out.
    pub strong: bool,
}

impl Table {
    /// An empty table whose `named` columns hold text and whose `numeric` ones follow.
    pub fn new<S: ToString>(id: &str, title: &str, named: &[&str], numeric: impl IntoIterator<Item = S>) -> Self {
        let named = named.iter().map(|&title| Column { title: title.into(), numeric: false, class: false });
        let numeric = numeric.into_iter().map(|title| Column { title: title.to_string(), numeric: true, class: false });
        Self { id: id.into(), title: title.into(), columns: named.chain(numeric).collect(), ..Self::default() }
    }

    /// An empty table of text alone.
    pub fn of_text(id: &str, title: &str, named: &[&str]) -> Self {
        Self::new(id, title, named, std::iter::empty::<&str>())
    }

    /// Adds a numeric column for each class.
    pub fn with_classes<S: ToString>(mut self, classes: impl IntoIterator<Item = S>) -> Self {
        self.columns.extend(classes.into_iter().map(|name| Column {
            title: name.to_string(),
            numeric: true,
            class: true,
        }));
        self
    }

    /// Says how to read it.
    pub fn captioned(self, caption: impl Into<String>) -> Self {
        Self { caption: Some(caption.into()), ..self }
    }

    /// Adds a row.
    pub fn push(&mut self, cells: impl IntoIterator<Item = Cell>) {
        self.rows.push(cells.into_iter().collect());
        debug_assert_eq!(self.rows.last().map(Vec::len), Some(self.columns.len()), "a row of {}", self.id);
    }
}

impl Cell {
    /// What stands for 0/0, or for a figure that cannot be known.
    pub const UNDEFINED: &str = "n/a";

    /// Words.
    pub fn text(text: impl ToString) -> Self {
        Self { text: text.to_string(), ..Self::default() }
    }

    /// A class, with its colour.
    pub fn class(name: &str) -> Self {
        Self { class: Some(name.into()), ..Self::text(name) }
    }

    /// A whole number.
    pub fn count(count: u64) -> Self {
        Self { value: Some(count as f64), ..Self::text(number(count)) }
    }

    /// A number to so many decimals.
    pub fn decimal(value: Option<f64>, decimals: usize) -> Self {
        Self { value, ..Self::text(value.map_or(Self::UNDEFINED.into(), |value| format!("{value:.decimals$}"))) }
    }

    /// A fraction, shown in percent with one decimal, as papers do.
    pub fn percent(value: Option<f64>) -> Self {
        Self { value, ..Self::decimal(value.map(|fraction| fraction * 100.0), 1) }
    }

    /// Leads to these frames.
    pub fn leading_to(self, target: Selection) -> Self {
        Self { target: Some(target), ..self }
    }

    /// Stands out if `strong`.
    pub fn strong(self, strong: bool) -> Self {
        Self { strong, ..self }
    }
}
