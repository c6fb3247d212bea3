//! `fallscope models`: the bundled models.

use std::{
    io::{self, Write},
    process::ExitCode,
};

use anyhow::Result;
use fallscope_pipeline::predict::{bundled, bundled_model};

/// List the bundled models
#[derive(clap::Args, Debug)]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// Describes each, the default first.
pub fn run(args: &Args) -> Result<ExitCode> {
    let (mut out, mut cards) = (io::stdout().lock(), Vec::new());
    for entry in bundled::ALL {
        let model = bundled_model(Some(entry.name))?;
        let card = model.card();
        if !args.json {
            let default = if cards.is_empty() { " (default)" } else { "" };
            writeln!(out, "{}{default}: {}", entry.name, entry.summary)?;
            let (parameters, kilobytes) = (card.parameter_count(), entry.bytes.len().div_ceil(1000));
            writeln!(
                out,
                "  {}, {parameters} parameters, {kilobytes} kB, trained at {} fps",
                card.architecture, card.fps
            )?;
            writeln!(out, "  classes: {}", card.classes.names().join(", "))?;
        }
        cards.push(card.clone());
    }
    if args.json {
        writeln!(out, "{}", serde_json::json!({ "models": cards }))?;
    }
    Ok(ExitCode::SUCCESS)
}
