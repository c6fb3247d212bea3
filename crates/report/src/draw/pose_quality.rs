//! The report on pose estimators, laid out as table 7 of the SAFER-Activities paper.

use fallscope_score::pose_quality::{PartScore, PoseReport, PoseScores};
use serde::Serialize;

use super::{Document, Format, csv, html, latex, markdown};
use crate::{Block, Cell, Section, Table};

const VERSION: u32 = 1;

#[derive(Serialize)]
struct Saved<'a> {
    version: u32,
    /// The first file's scores stand at the top level too, where most readers have only one.
    #[serde(flatten)]
    first: Option<&'a PoseScores>,
    #[serde(flatten)]
    report: &'a PoseReport,
}

fn heading(part: &PartScore) -> String {
    let name = part.name.replace('_', " ");
    name[..1].to_uppercase() + &name[1..]
}

fn summary(report: &PoseReport) -> Table {
    let parts = report.results.iter().take(1).flat_map(|scores| &scores.pck.parts).map(heading);
    let columns = ["AP (OKS)".to_owned()].into_iter().chain(parts).chain(["PCK".to_owned()]);
    let mut table = Table::new("pose-quality", "Pose quality", &["Results"], columns).captioned(format!(
        "AP is in percent, over OKS thresholds from 0.50 to 0.95. The other columns are the share of joints that lie \
         within {} of the longer side of their person's box (PCK).",
        report.pck_threshold
    ));
    for scores in &report.results {
        let shares =
            scores.pck.parts.iter().map(|part| part.pck).chain([scores.pck.pck]).map(|pck| Cell::decimal(pck, 3));
        table.push([Cell::text(&scores.name), Cell::percent(scores.oks.ap)].into_iter().chain(shares));
    }
    table
}

fn coco(report: &PoseReport) -> Table {
    let figures = ["AP", "AP50", "AP75", "AP medium", "AP large", "AR", "AR50", "AR75", "AR medium", "AR large"];
    let mut table = Table::new("oks", "COCO's figures", &["Results"], figures);
    for scores in &report.results {
        table.push([Cell::text(&scores.name)].into_iter().chain(scores.oks.in_order().map(Cell::percent)));
    }
    table
}

fn joints(report: &PoseReport) -> Table {
    let columns = ["Labelled"].into_iter().chain(report.results.iter().map(|scores| scores.name.as_str()));
    let mut table = Table::new("pck", "PCK of each joint", &["Joint"], columns);
    for (position, joint) in report.results.iter().take(1).flat_map(|scores| scores.pck.joints.iter().enumerate()) {
        let shares = report.results.iter().map(|scores| Cell::decimal(scores.pck.joints[position].pck, 3));
        table.push([Cell::text(heading(joint)), Cell::count(joint.labelled)].into_iter().chain(shares));
    }
    table
}

/// What a reader of the scores should not miss.
pub fn pose_notes(report: &PoseReport) -> impl Iterator<Item = String> {
    let unpaired = report.results.iter().filter(|scores| scores.unpaired > 0).map(
        |PoseScores { name, people, unpaired, .. }| {
            format!("`{name}` has no result for {unpaired} of {people} people, whose joints all count as wrong.")
        },
    );
    unpaired.chain(report.notes.iter().cloned())
}

/// Everything that there is to show of pose estimators.
pub fn pose_sections(report: &PoseReport) -> Vec<Section> {
    let mut files = Table::of_text("inputs", "Files", &["File", "Role", "SHA-256"]);
    for file in &report.inputs {
        files.push([&file.name, &file.role.to_string(), &file.sha256].map(Cell::text));
    }
    let section = |table: Table| Section {
        id: table.id.clone(),
        title: table.title.clone(),
        submission: None,
        blocks: vec![Block::Table(table)],
    };
    let mut sections = [summary(report), coco(report), joints(report), files].map(section);
    sections[0].blocks.extend(pose_notes(report).map(Block::Note));
    sections.into()
}

/// The scores for a terminal, without the notes.
pub fn pose_text(report: &PoseReport) -> String {
    [summary(report), coco(report), joints(report)]
        .map(|table| format!("{}\n{}", table.title, table.to_text()))
        .join("\n")
}

impl Format {
    /// The whole report on pose estimators.
    pub fn render_poses(self, report: &PoseReport) -> String {
        let subtitle = format!("Written by {}.", report.software);
        let document =
            Document { title: "Pose quality".into(), subtitle, sections: pose_sections(report), several: false };
        match self {
            Self::Json => {
                let saved = Saved { version: VERSION, first: report.results.first(), report };
                serde_json::to_string_pretty(&saved).expect("a report has only text for keys") + "\n"
            }
            Self::Csv => csv::render(&document),
            Self::Markdown => markdown::render(&document),
            Self::Latex => latex::render(&document),
            Self::Html => html::render(&document),
        }
    }
}
