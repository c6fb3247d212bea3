//! A LaTeX document whose tables can be lifted into a paper.

use super::{Document, printable, prose};
use crate::{Block, Column, Table};

const PREAMBLE: &str = r"\documentclass{article}
\usepackage[a4paper,landscape,margin=15mm]{geometry}
\usepackage[T1]{fontenc}
\usepackage{booktabs,graphicx,longtable}
\setlength{\parindent}{0pt}
\setlength{\parskip}{6pt}
\setlength{\tabcolsep}{4pt}
\setlength{\LTleft}{0pt}
\begin{document}
";

fn escape(text: &str) -> String {
    let escaped = |c: char| match c {
        '\\' => r"\textbackslash{}".into(),
        '~' => r"\textasciitilde{}".into(),
        '^' => r"\textasciicircum{}".into(),
        '&' | '%' | '$' | '#' | '_' | '{' | '}' => format!("\\{c}"),
        // After `\\`, a bracket or star would be read as its argument.
        '[' | ']' | '*' => format!("{{{c}}}"),
        c => c.to_string(),
    };
    let escaped: String = printable(text).chars().map(escaped).collect();
    // Each pair would be set as a ligature: a dash or a quotation mark.
    ["--", "<<", ">>"]
        .into_iter()
        .fold(escaped, |text, pair| text.replace(pair, &format!("{}{{}}{}", &pair[..1], &pair[1..])))
}

fn sentence(text: &str) -> String {
    prose(text, escape, [r"\texttt{", "}"])
}

fn table(table: &Table) -> String {
    let line = |cells: Vec<String>| cells.join(" & ") + " \\\\\n";
    let heading = |column: &Column| match column.class {
        true => format!("\\rotatebox{{90}}{{{}}}", escape(&column.title)),
        false => escape(&column.title),
    };
    let alignment: String = table.columns.iter().map(|column| if column.numeric { 'r' } else { 'l' }).collect();
    let mut out = format!("{{\\small\n\\begin{{longtable}}{{{alignment}}}\n\\toprule\n");
    out += &(line(table.columns.iter().map(heading).collect()) + "\\midrule\n\\endhead\n");
    for row in &table.rows {
        let cells = row
            .iter()
            .map(|cell| if cell.strong { format!("\\textbf{{{}}}", escape(&cell.text)) } else { escape(&cell.text) });
        // The empty group keeps `\midrule` and `\bottomrule` from taking a name's parenthesis for their own.
        out += &format!("{{}}{}", line(cells.collect()));
    }
    out += "\\bottomrule\n\\end{longtable}\n";
    out + &table.caption.as_deref().map_or_default(sentence) + "\\par}\n"
}

pub(super) fn render(document: &Document) -> String {
    let mut out =
        format!("{PREAMBLE}\n{{\\Large {}\\par}}\n\n{}\n", escape(&document.title), escape(&document.subtitle));
    for section in &document.sections {
        out += &format!("\n\\section*{{{}}}\n", escape(&document.heading(&section.title, section)));
        for block in &section.blocks {
            out += &match block {
                Block::Table(own) if own.title == section.title => format!("\n{}", table(own)),
                Block::Table(own) => format!("\n\\subsection*{{{}}}\n{}", sentence(&own.title), table(own)),
                Block::Note(note) => format!("\n{}\n", sentence(note)),
                Block::Figure(_) => continue,
            };
        }
    }
    out + "\n\\end{document}\n"
}
