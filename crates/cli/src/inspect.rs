//! `fallscope inspect`: what each file is and holds.

use std::{
    io::{self, Write},
    path::PathBuf,
    process::ExitCode,
};

use fallscope_pipeline::{
    evaluate::words::counted,
    open::{FileSummary, Library, RecordingSummary, Third},
};
use fallscope_report::printable;

use crate::{complain, input::InputArgs};

/// Say what files are and what they hold
#[derive(clap::Args, Debug)]
#[command(after_help = "\
Examples:
  fallscope inspect poses/
  fallscope inspect walk.json --fps 30 --json")]
pub struct Args {
    /// Files, folders or zips
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    input: InputArgs,
}

/// Lists every file, and fails if any cannot be read.
pub fn run(args: &Args) -> anyhow::Result<ExitCode> {
    let library = args.input.open(&args.paths);
    let mut out = io::BufWriter::new(io::stdout().lock());
    if args.json {
        #[derive(serde::Serialize)]
        struct Listing<'a> {
            files: &'a [FileSummary],
        }
        serde_json::to_writer(&mut out, &Listing { files: library.files() }).map_err(io::Error::from)?;
        writeln!(out)?;
    } else {
        let readable = library.files().iter().filter(|file| file.errors.is_empty() || !file.recordings.is_empty());
        readable.flat_map(describe).try_for_each(|line| writeln!(out, "{}", printable(&line)))?;
    }
    out.flush()?;
    Ok(report_errors(&library))
}

/// Prints why files cannot be read, and gives the exit status that follows.
pub fn report_errors(library: &Library) -> ExitCode {
    library.errors().for_each(complain);
    if library.errors().next().is_none() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn describe(file: &FileSummary) -> Vec<String> {
    let mut lines = vec![format!("{}: {}", file.path, file.format)];
    if !file.recordings.is_empty() {
        lines[0] += &format!(", {}", counted(file.recordings.len(), "recording"));
    }
    let width = file.recordings.iter().map(|recording| recording.name.chars().count()).max().unwrap_or(0).min(60);
    lines.extend(
        file.recordings.iter().map(|recording| {
            format!("  {:width$}  {}", recording.name, facts(recording, file.format == "activity-map"))
        }),
    );
    lines.extend(file.splits.iter().map(|(name, size)| format!("  split {name}: {}", counted(*size, "name"))));
    let mut seen = std::collections::HashSet::new();
    for recording in &file.recordings {
        let open = recording.question.iter().map(|question| {
            let answers = question.answers.iter().map(|answer| format!("; --{} {}", question.setting, answer.value));
            format!("  open: {}{}", question.text, answers.collect::<String>())
        });
        let assumed = recording.assumptions.iter().map(|assumption| format!("  assumed {assumption}"));
        lines.extend(open.chain(assumed).filter(|line| seen.len() < 20 && seen.insert(line.clone())));
    }
    lines.extend(file.warnings.iter().map(|warning| format!("  warning: {warning}")));
    lines
}

fn facts(recording: &RecordingSummary, is_map: bool) -> String {
    let &RecordingSummary { frames, joints, dims, tracks, segments, .. } = recording;
    let layout = recording.layout.map_or("layout open", |layout| layout.name());
    let third = if recording.third == Some(Third::Confidence) { " + confidence" } else { "" };
    let facts = [
        (frames > 0).then(|| counted(frames, "frame")),
        recording.fps.map(|fps| format!("{fps} fps")),
        (joints > 0).then(|| format!("{joints} joints ({layout}), {dims}D{third}")),
        recording.lifted.then(|| "lifted 3D".to_owned()),
        recording.size.map(|size| size.to_string()),
        (dims > 0).then(|| if tracks == 1 { "1 person".to_owned() } else { format!("{tracks} people") }),
        (segments > 0 || (dims == 0 && !is_map)).then(|| counted(segments, "segment")),
    ];
    facts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}
