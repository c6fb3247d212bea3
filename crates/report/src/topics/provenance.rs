//! What it takes to get the same scores again.

use fallscope_core::LabelSet;
use fallscope_score::{Report, Scored};

use super::Block;
use crate::{Cell, Table};

pub(super) fn alignment(scored: &Scored) -> Vec<Block> {
    let alignment = &scored.alignment;
    let sides = [
        ("truth", "True", &alignment.truth_map, &alignment.truth_classes),
        ("predicted", "Predicted", &alignment.predicted_map, &alignment.predicted_classes),
    ];
    let tables = sides.into_iter().map(|(id, side, map, pairs)| {
        let map = map.as_ref().map_or_default(|map| format!(" by `{map}`"));
        let mut table =
            Table::of_text(&format!("{id}-classes"), &format!("{side} classes renamed{map}"), &["Name", "Scored as"]);
        let renamed = pairs.iter().filter(|pair| LabelSet::key(&pair.from) != LabelSet::key(&pair.to));
        renamed.for_each(|pair| table.push([Cell::text(&pair.from), Cell::class(&pair.to)]));
        table
    });
    tables.filter(|table| !table.rows.is_empty()).map(Block::Table).collect()
}

pub(super) fn inputs(report: &Report) -> Vec<Block> {
    let mut rules = Table::of_text("rules", "Rules", &["Setting", "Value"]);
    let fixed = [("software", report.software.clone()), ("protocol", report.protocol.name.to_string())];
    for (setting, value) in fixed.into_iter().chain(report.protocol.rules()) {
        rules.push([Cell::text(setting), Cell::text(value)]);
    }
    let choices = report.settings.choices();
    if !choices.is_empty() {
        rules.push([Cell::text("alignment"), Cell::text(choices.join(" "))]);
    }
    let mut files = Table::of_text("inputs", "Files", &["File", "Role", "SHA-256"]);
    report
        .inputs
        .iter()
        .for_each(|file| files.push([&file.name, &file.role.to_string(), &file.sha256].map(Cell::text)));
    [rules, files].into_iter().filter(|table| !table.rows.is_empty()).map(Block::Table).collect()
}
