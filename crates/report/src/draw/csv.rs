//! Tables for spreadsheets and data frames. Numbers are unrounded, and scores are fractions.

use fallscope_formats::table::escape;

use super::Document;
use crate::{Block, Cell, Column, Table};

fn field(cell: &Cell, column: &Column) -> String {
    match cell.value {
        Some(value) => value.to_string(),
        None if column.numeric => String::new(),
        None => escape(&cell.text).into(),
    }
}

impl Table {
    /// The table as it stands, under its columns' titles.
    pub fn to_csv(&self) -> String {
        let header: Vec<_> = self.columns.iter().map(|column| escape(&column.title)).collect();
        let rows = self.rows.iter().map(|row| {
            row.iter().zip(&self.columns).map(|(cell, column)| field(cell, column)).collect::<Vec<_>>().join(",") + "\n"
        });
        header.join(",") + "\n" + &rows.collect::<String>()
    }
}

/// One line for each cell, so that tables of different shapes share a file. `position` tells rows of one name apart.
pub(super) fn render(document: &Document) -> String {
    let mut out = String::from("submission,table,position,row,column,value\n");
    for section in &document.sections {
        let submission = escape(section.submission.as_deref().unwrap_or_default());
        let mut notes = 0..;
        for block in &section.blocks {
            match block {
                Block::Table(table) => {
                    for (position, row) in table.rows.iter().enumerate() {
                        let head = format!("{submission},{},{position},{}", table.id, escape(&row[0].text));
                        for (cell, column) in row.iter().zip(&table.columns).skip(1) {
                            out += &format!("{head},{},{}\n", escape(&column.title), field(cell, column));
                        }
                    }
                }
                Block::Note(note) => {
                    let position = notes.next().unwrap_or(0);
                    out += &format!("{submission},notes,{position},{},Note,{}\n", section.id, escape(note));
                }
                Block::Figure(_) => {}
            }
        }
    }
    out
}
