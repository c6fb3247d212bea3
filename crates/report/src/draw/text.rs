//! Tables for a terminal.

use fallscope_score::Evaluation;
use unicode_width::UnicodeWidthStr;

use super::{Document, printable};
use crate::{Block, Table, Topic};

/// A table that would be wider than this has its class columns numbered.
const WIDTH: usize = 120;

/// Words in lines of at most [`WIDTH`], where they can be broken so.
fn wrapped(text: &str) -> String {
    let (mut out, mut used) = (String::new(), 0);
    for word in printable(text).split(' ') {
        if used > 0 {
            let fits = used + 1 + word.width() <= WIDTH;
            out.push(if fits { ' ' } else { '\n' });
            used = if fits { used + 1 } else { 0 };
        }
        out += word;
        used += word.width();
    }
    out + "\n"
}

fn widths(lines: &[Vec<String>]) -> Vec<usize> {
    (0..lines[0].len()).map(|column| lines.iter().map(|line| line[column].width()).max().unwrap_or(0)).collect()
}

impl Table {
    /// The table in aligned columns, without its title.
    pub fn to_text(&self) -> String {
        let header = self.columns.iter().map(|column| printable(&column.title)).collect();
        let rows = self.rows.iter().map(|row| row.iter().map(|cell| printable(&cell.text)).collect());
        let mut lines: Vec<Vec<String>> = std::iter::once(header).chain(rows).collect();
        let mut key = Vec::new();
        if widths(&lines).iter().map(|width| width + 2).sum::<usize>() > WIDTH {
            for (title, _) in lines[0].iter_mut().zip(&self.columns).filter(|(_, column)| column.class) {
                let number = format!("[{}]", key.len() + 1);
                key.push(format!("{number}\u{a0}{title}"));
                *title = number;
            }
        }
        let widths = widths(&lines);
        lines.insert(1, widths.iter().map(|&width| "-".repeat(width)).collect());
        let mut out = String::new();
        for line in lines {
            let cells = line.iter().zip(&widths).zip(&self.columns).map(|((text, width), column)| {
                let padding = " ".repeat(width - text.width());
                if column.numeric { padding + text } else { format!("{text}{padding}") }
            });
            out += cells.collect::<Vec<_>>().join("  ").trim_end();
            out.push('\n');
        }
        if !key.is_empty() {
            out += &wrapped(&key.join(", ")).replace('\u{a0}', " ");
        }
        out + &self.caption.as_deref().map_or_default(wrapped)
    }
}

/// These topics for a terminal. The notes are left to the caller, who may keep them apart from the results.
pub fn to_text(evaluation: &Evaluation, topics: &[Topic]) -> String {
    let document = Document::new(evaluation, topics);
    let noted = |note: &String| evaluation.report.submissions.iter().any(|scored| scored.notes.contains(note));
    let blocks = document.sections.iter().flat_map(|section| section.blocks.iter().map(move |block| (section, block)));
    let parts = blocks.filter_map(|(section, block)| match block {
        Block::Table(table) => Some(wrapped(&document.heading(&table.title, section)) + &table.to_text()),
        Block::Note(note) if !noted(note) => Some(wrapped(note)),
        Block::Note(_) | Block::Figure(_) => None,
    });
    parts.collect::<Vec<_>>().join("\n")
}
