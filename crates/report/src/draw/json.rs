//! The saved report. Keys are only ever added; a change of meaning or a removal takes a new version.

use fallscope_score::{ClassStatistics, InputFile, Leaderboard, Protocol, Published, Report, Scored, Settings};
use serde::Serialize;

const VERSION: u32 = 1;

#[derive(Serialize)]
struct Saved<'a> {
    version: u32,
    software: &'a str,
    protocol: &'a Protocol,
    /// The first submission's scores stand at the top level, where most readers have only one.
    #[serde(flatten)]
    first: Option<&'a Scored>,
    /// All of them, where there are several.
    #[serde(skip_serializing_if = "Option::is_none")]
    submissions: Option<&'a [Scored]>,
    leaderboard: &'a Option<Leaderboard>,
    published: &'a Option<Published>,
    truth_statistics: &'a [ClassStatistics],
    split: &'a Option<String>,
    settings: &'a Settings,
    inputs: &'a [InputFile],
}

pub(super) fn render(report: &Report) -> String {
    let Report { software, protocol, settings, split, inputs, truth_statistics, submissions, leaderboard, published } =
        report;
    let saved = Saved {
        version: VERSION,
        software,
        protocol,
        first: submissions.first(),
        submissions: (submissions.len() > 1).then_some(submissions),
        leaderboard,
        published,
        truth_statistics,
        split,
        settings,
        inputs,
    };
    serde_json::to_string_pretty(&saved).expect("a report has only text for keys") + "\n"
}

/// Only what the truth holds, under the same keys.
pub fn statistics_json(report: &Report) -> String {
    format!("{:#}\n", serde_json::json!({ "version": VERSION, "truth_statistics": report.truth_statistics }))
}
