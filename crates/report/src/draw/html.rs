//! One HTML file that needs nothing else. Its policy lets it load and run nothing.

use super::{Document, printable, prose};
use crate::{Block, Cell, Colour, Column, Table, class_colour};

const HEAD: &str = r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
"#;

pub(super) fn escape(text: &str) -> String {
    html_escape::encode_quoted_attribute(&printable(text)).into()
}

fn sentence(text: &str) -> String {
    prose(text, escape, ["<code>", "</code>"])
}

fn swatch(class: &str) -> String {
    format!(r#"<i style="background:{}"></i>"#, class_colour(class))
}

fn heading(column: &Column) -> String {
    match (column.class, column.numeric) {
        (true, _) => {
            format!(r#"<th scope="col" class="n"><span>{}{}</span>"#, swatch(&column.title), escape(&column.title))
        }
        (_, true) => format!(r#"<th scope="col" class="n">{}"#, escape(&column.title)),
        _ => format!(r#"<th scope="col">{}"#, escape(&column.title)),
    }
}

fn cell(cell: &Cell, column: &Column) -> String {
    let mut attributes = String::new();
    if column.numeric {
        attributes += if cell.shade == Some(0.0) { r#" class="n zero""# } else { r#" class="n""# };
    }
    if let Some(shade) = cell.shade.filter(|&shade| shade > 0.0) {
        attributes += &format!(r#" style="background:{}{:02x}""#, Colour::ACCENT, (shade.sqrt() * 150.0) as u8);
    }
    let text = if cell.strong { format!("<b>{}</b>", escape(&cell.text)) } else { escape(&cell.text) };
    format!("<td{attributes}>{}{text}", cell.class.as_deref().map_or_default(swatch))
}

fn table(table: &Table) -> String {
    let head: String = table.columns.iter().map(heading).collect();
    let row =
        |row: &Vec<Cell>| row.iter().zip(&table.columns).map(|(own, column)| cell(own, column)).collect::<String>();
    let body: String = table.rows.iter().map(|cells| format!("<tr>{}\n", row(cells))).collect();
    let caption = table.caption.as_deref().map(|caption| format!("<p class=\"caption\">{}</p>\n", sentence(caption)));
    format!(
        "<div class=\"table\"><table>\n<thead><tr>{head}\n<tbody>\n{body}</table></div>\n{}",
        caption.unwrap_or_default()
    )
}

pub(super) fn render(document: &Document) -> String {
    let title = escape(&document.title);
    let mut out = format!("{HEAD}<title>{title}</title>\n<style>\n{}</style>\n", include_str!("report.css"));
    out += &format!("<h1>{title}</h1>\n<p class=\"caption\">{}</p>\n<nav>", escape(&document.subtitle));
    for sections in document.sections.chunk_by(|a, b| a.id == b.id) {
        out += &format!(r##"<a href="#{}">{}</a> "##, sections[0].id, escape(&sections[0].title));
    }
    out += "</nav>\n";
    for sections in document.sections.chunk_by(|a, b| a.id == b.id) {
        out += &format!("<section id=\"{}\">\n", sections[0].id);
        for section in sections {
            out += &format!("<h2>{}</h2>\n", escape(&document.heading(&section.title, section)));
            out.extend(section.blocks.iter().map(|block| match block {
                Block::Table(own) if own.title == section.title => table(own),
                Block::Table(own) => format!("<h3>{}</h3>\n{}", sentence(&own.title), table(own)),
                Block::Figure(figure) => format!("<figure>{}</figure>\n", figure.to_svg()),
                Block::Note(note) => format!("<p class=\"note\">{}</p>\n", sentence(note)),
            }));
        }
        out += "</section>\n";
    }
    out + "</html>\n"
}
