//! Where scores go: the terminal, and files.

use std::{
    io::{self, Write},
    path::PathBuf,
};

use anyhow::{Result, ensure};
use fallscope_pipeline::{
    evaluate::{Evaluation, Roles, inputs},
    open::Library,
};
use fallscope_report::{Format, Topic, error_table, printable, to_text};

use crate::output::{spare, write_whole};

/// What is printed unless `--show` says otherwise. A topic with nothing to say is left out.
const USUAL: [Topic; 8] = [
    Topic::Leaderboard,
    Topic::Summary,
    Topic::Agreement,
    Topic::Classes,
    Topic::Confusion,
    Topic::Falls,
    Topic::Protocols,
    Topic::Published,
];

/// What to print and to write.
#[derive(clap::Args, Debug)]
#[command(next_help_heading = "Reports")]
pub struct ReportFlags {
    /// Print the whole report as JSON
    #[arg(long, conflicts_with = "show")]
    pub json: bool,
    /// The tables to print: leaderboard, summary, agreement, classes, confusion, falls, protocols, published, errors,
    /// recordings, statistics, alignment, inputs
    #[arg(long, value_name = "TOPIC,...", value_delimiter = ',')]
    show: Vec<Topic>,
    /// Write the report as one HTML file, with timelines
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Write the report as CSV, one line for each number
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Write the report as Markdown
    #[arg(long, value_name = "FILE")]
    markdown: Option<PathBuf>,
    /// Write the report as LaTeX
    #[arg(long, value_name = "FILE")]
    latex: Option<PathBuf>,
    /// Write every false and missed segment of one submission as CSV
    #[arg(long, value_name = "FILE")]
    errors: Option<PathBuf>,
}

/// Tells the user something on standard error.
pub fn note(text: &str) {
    eprintln!("note: {}", printable(text));
}

impl ReportFlags {
    /// The report files that were asked for.
    pub fn files(&self) -> impl Iterator<Item = (Format, &PathBuf)> {
        let formats = [Format::Html, Format::Csv, Format::Markdown, Format::Latex];
        let paths = [&self.html, &self.csv, &self.markdown, &self.latex];
        formats.into_iter().zip(paths).filter_map(|(format, path)| Some((format, path.as_ref()?)))
    }

    /// Fails if a report would replace one of these inputs.
    pub fn spare(&self, inputs: &[PathBuf]) -> Result<()> {
        spare(self.files().map(|(_, path)| path).chain(&self.errors), inputs)
    }

    /// Writes the files that were asked for, then prints the scores, with the notes on standard error.
    pub fn deliver(&self, mut evaluation: Evaluation, library: &Library, roles: &Roles) -> Result<()> {
        if self.json || self.files().next().is_some() || self.show.contains(&Topic::Inputs) {
            evaluation.report.inputs = inputs(library, roles)?;
        }
        let report = &evaluation.report;
        if let Some((path, &threshold)) = self.errors.as_ref().zip(report.protocol.thresholds.last()) {
            ensure!(report.submissions.len() == 1, "--errors lists one submission's; score them one at a time");
            write_whole(path, |out| out.write_all(error_table(evaluation.errors(0, threshold)).to_csv().as_bytes()))?;
        }
        for (format, path) in self.files() {
            write_whole(path, |out| out.write_all(format.render(&evaluation).as_bytes()))?;
        }
        let several = report.submissions.len() > 1;
        for scored in &report.submissions {
            let whose = if several { format!("{}: ", scored.name) } else { String::new() };
            scored.notes.iter().for_each(|text| note(&format!("{whose}{text}")));
        }
        let topics = match (&self.show[..], several && report.settings.claim.is_none()) {
            ([], true) => &[Topic::Leaderboard, Topic::Agreement, Topic::Published],
            ([], false) => &USUAL[..],
            (chosen, _) => chosen,
        };
        let text = if self.json { Format::Json.render(&evaluation) } else { to_text(&evaluation, topics) };
        Ok(io::stdout().write_all(text.as_bytes())?)
    }

    /// Prints what the truth holds, where there is nothing to score.
    pub(super) fn describe(&self, evaluation: &Evaluation) -> Result<()> {
        ensure!(self.files().next().is_none() && self.errors.is_none(), "a report needs predictions; give `--pred`");
        let text = match self.json {
            true => fallscope_report::statistics_json(&evaluation.report),
            false => to_text(evaluation, &[Topic::Statistics]),
        };
        Ok(io::stdout().write_all(text.as_bytes())?)
    }
}
