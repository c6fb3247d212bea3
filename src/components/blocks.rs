//! The report's tables, figures and notes as markup. Every number that has frames behind it is a button.

use fallscope_report::{Block, Cell, Colour, Column, Table, class_colour};
use leptos::prelude::*;

use super::{
    picture::picture,
    widgets::{hint, link, swatch},
};
use crate::state::use_app;

/// Parts of the report side by side. The notes stand together, after the first table.
pub fn blocks(all: Vec<Block>) -> AnyView {
    let (notes, others): (Vec<_>, Vec<_>) = all.into_iter().partition(|block| matches!(block, Block::Note(_)));
    let notes = (!notes.is_empty())
        .then(|| view! { <div class="notes" data-testid="notes">{notes.into_iter().map(block).collect_view()}</div> });
    let mut others = others.into_iter().map(block);
    let first = others.next();
    view! { <div class="blocks">{first} <div class="blocks">{notes} {others.collect_view()}</div></div> }.into_any()
}

fn block(block: Block) -> AnyView {
    match block {
        Block::Table(own) => table(own),
        Block::Note(text) => view! { <p class="note">{quoted(&text)}</p> }.into_any(),
        Block::Figure(figure) => {
            let (title, ratio) = (figure.title.clone(), format!("{} / {}", figure.width, figure.height));
            let width = format!("{}rem", figure.width / 16.0);
            view! {
                <figure style:width=width>
                    <figcaption>{title.clone()}</figcaption>
                    <div class="figure" role="img" aria-label=title style:aspect-ratio=ratio>
                        {picture(RwSignal::default(), move |_| figure.clone())}
                    </div>
                </figure>
            }
            .into_any()
        }
    }
}

/// Text whose names stand in backticks.
fn quoted(text: &str) -> Vec<AnyView> {
    let piece = |(index, piece): (usize, &str)| match index % 2 {
        0 => piece.to_owned().into_any(),
        _ => view! { <b>{piece.to_owned()}</b> }.into_any(),
    };
    text.split('`').enumerate().map(piece).collect()
}

/// A cell's text, which leads to its frames if it has any.
pub fn content(cell: Cell) -> AnyView {
    let app = use_app();
    let text = match cell.target.filter(|_| !cell.text.is_empty()) {
        Some(target) => link(cell.text, move || app.find(cell.submission, target.clone())),
        None => cell.text.into_any(),
    };
    let colour = cell.class.map(|class| swatch(class_colour(&class).to_string()));
    colour.into_iter().chain([text]).collect_view().into_any()
}

fn heading(column: &Column) -> AnyView {
    let colour = column.class.then(|| swatch(class_colour(&column.title).to_string()));
    view! { <th scope="col" class:text=!column.numeric class:turned=column.class>{colour} {column.title.clone()}</th> }
        .into_any()
}

fn cell(cell: Cell, column: &Column, first: bool) -> AnyView {
    let [red, green, blue] = Colour::ACCENT.0;
    let tint = cell.shade.map(|shade| format!("rgb({red} {green} {blue} / {:.2})", shade * 0.6));
    let (text, strong, nil) = (!column.numeric, cell.strong, column.class && cell.value == Some(0.0));
    match first {
        true => view! { <th scope="row" class:text=text class:strong=strong>{content(cell)}</th> }.into_any(),
        false => {
            view! { <td class:muted=nil class:text=text class:strong=strong style:background=tint>{content(cell)}</td> }
                .into_any()
        }
    }
}

/// A table under its title, which scrolls sideways where it is too wide.
pub fn table(Table { id, title, caption, columns, rows }: Table) -> AnyView {
    let row = |cells: Vec<Cell>| {
        let cells =
            cells.into_iter().zip(&columns).enumerate().map(|(index, (own, column))| cell(own, column, index == 0));
        view! { <tr>{cells.collect_view()}</tr> }
    };
    let (rows, headings) = (rows.into_iter().map(row).collect_view(), columns.iter().map(heading).collect_view());
    let is_matrix = columns.iter().any(|column| column.class);
    view! {
        <div>
            <div class="table" role="group" aria-label=title.clone() tabindex="0">
                <table class:matrix=is_matrix data-testid=format!("table-{id}")>
                    <caption>{title.clone()}</caption>
                    <thead><tr>{headings}</tr></thead>
                    <tbody>{rows}</tbody>
                </table>
            </div>
            {caption.map(|caption| hint(caption.replace('`', "")))}
        </div>
    }
    .into_any()
}
