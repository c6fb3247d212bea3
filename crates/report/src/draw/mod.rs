//! The formats that a report is written in. None holds a time, a folder or anything else of the machine that wrote it.

mod csv;
mod html;
pub(crate) mod json;
mod latex;
mod markdown;
pub(crate) mod pose_quality;
mod svg;
pub(crate) mod text;

use fallscope_score::Evaluation;
use serde::{Deserialize, Serialize};

use crate::{Section, Topic, chosen_sections};

/// A kind of report file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    /// Every figure, unrounded, under versioned keys.
    Json,
    /// Every cell of every table on a line of its own.
    Csv,
    /// GitHub's tables.
    Markdown,
    /// A whole document of `booktabs` tables.
    Latex,
    /// One file with the figures too, which loads and runs nothing.
    Html,
}

impl Format {
    /// Every format.
    pub const ALL: [Self; 5] = [Self::Json, Self::Csv, Self::Markdown, Self::Latex, Self::Html];

    /// Its name, its files' extension and its media type.
    pub const fn names(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Self::Json => ("JSON", "json", "application/json"),
            Self::Csv => ("CSV", "csv", "text/csv"),
            Self::Markdown => ("Markdown", "md", "text/markdown"),
            Self::Latex => ("LaTeX", "tex", "application/x-tex"),
            Self::Html => ("HTML", "html", "text/html"),
        }
    }

    /// The whole report.
    pub fn render(self, evaluation: &Evaluation) -> String {
        let topics: Vec<_> =
            Topic::ALL.into_iter().filter(|&topic| self == Self::Html || topic != Topic::Timelines).collect();
        let document = || Document::new(evaluation, &topics);
        match self {
            Self::Json => json::render(&evaluation.report),
            Self::Csv => csv::render(&document()),
            Self::Markdown => markdown::render(&document()),
            Self::Latex => latex::render(&document()),
            Self::Html => html::render(&document()),
        }
    }
}

/// What every format but JSON writes.
struct Document {
    title: String,
    subtitle: String,
    sections: Vec<Section>,
    /// Whether headings have to name their submission.
    several: bool,
}

impl Document {
    fn new(evaluation: &Evaluation, topics: &[Topic]) -> Self {
        let report = &evaluation.report;
        let title = match &report.submissions[..] {
            [only] => format!("Scores of {}", only.name),
            several => format!("Scores of {} submissions", several.len()),
        };
        let subtitle = format!("Protocol {}. Written by {}.", report.protocol, report.software);
        Self { title, subtitle, sections: chosen_sections(evaluation, topics), several: report.submissions.len() > 1 }
    }

    /// `title`, with the section's submission where there are several.
    fn heading(&self, title: &str, section: &Section) -> String {
        section.submission.as_ref().filter(|_| self.several).map_or(title.into(), |name| format!("{title}: {name}"))
    }
}

/// Text on one line, which cannot move a terminal's cursor or reverse what follows it.
pub fn printable(text: &str) -> String {
    let is_control = |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.replace(is_control, " ")
}

/// Escapes a sentence, setting what stands between a pair of backticks as code.
fn prose(sentence: &str, escape: impl Fn(&str) -> String, [open, close]: [&str; 2]) -> String {
    let parts: Vec<_> = sentence.split('`').collect();
    if parts.len() % 2 == 0 {
        return escape(sentence);
    }
    let set = |(index, part): (usize, &str)| {
        if index % 2 == 1 { format!("{open}{}{close}", escape(part)) } else { escape(part) }
    };
    parts.into_iter().enumerate().map(set).collect()
}
