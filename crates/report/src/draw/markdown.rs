//! GitHub-flavoured Markdown.

use super::{Document, printable, prose};
use crate::{Block, Table};

fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for c in printable(text).chars() {
        if "\\`*_[]<>|&~#!$".contains(c) {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}

fn sentence(text: &str) -> String {
    prose(text, escape, ["<code>", "</code>"])
}

fn table(table: &Table) -> String {
    let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
    let mut out = line(table.columns.iter().map(|column| escape(&column.title)).collect());
    out += &line(table.columns.iter().map(|column| if column.numeric { "--:" } else { "---" }.into()).collect());
    for row in &table.rows {
        let cells =
            row.iter().map(|cell| if cell.strong { format!("**{}**", escape(&cell.text)) } else { escape(&cell.text) });
        out += &line(cells.collect());
    }
    out + &table.caption.as_deref().map_or_default(|caption| format!("\n{}\n", sentence(caption)))
}

pub(super) fn render(document: &Document) -> String {
    let mut out = format!("# {}\n\n{}\n", escape(&document.title), escape(&document.subtitle));
    for section in &document.sections {
        out += &format!("\n## {}\n", escape(&document.heading(&section.title, section)));
        for block in &section.blocks {
            out += &match block {
                Block::Table(own) if own.title == section.title => format!("\n{}", table(own)),
                Block::Table(own) => format!("\n### {}\n\n{}", sentence(&own.title), table(own)),
                Block::Note(note) => format!("\n> {}\n", sentence(note)),
                Block::Figure(_) => continue,
            };
        }
    }
    out
}
