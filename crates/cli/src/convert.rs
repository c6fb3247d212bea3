//! `fallscope convert`: any poses, with their labels, in a format that other tools read.

use std::{
    fs, io,
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Context, bail};
use fallscope_core::Layout;
use fallscope_pipeline::{
    convert::{Conversion, Format},
    evaluate::Settings,
};

use crate::{input::InputArgs, inspect::report_errors, output::write_whole};

/// Write poses, and any labels given with them, as a pickle, .npz, CSV or dataset folder
#[derive(clap::Args, Debug)]
#[command(after_help = "\
Examples:
  fallscope convert openpose/ --fps 25 --out walk.pkl
  fallscope convert walk.bvh --joints coco17 --out walk.csv")]
pub struct Args {
    /// Files, folders or zips
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// A .pkl, .npz or .csv file; or, without an extension or with a final /, a new dataset folder
    #[arg(long, value_name = "FILE", value_parser = Target::parse)]
    out: Target,
    /// Carry the joints to this layout, such as coco17
    #[arg(long, value_name = "L")]
    joints: Option<Layout>,
    #[command(flatten)]
    input: InputArgs,
}

#[derive(Clone, Debug)]
struct Target {
    path: PathBuf,
    /// `None` for a dataset folder.
    format: Option<Format>,
}

impl Target {
    fn parse(text: &str) -> Result<Self, &'static str> {
        let path = PathBuf::from(text);
        let format = match path.extension().map(|extension| extension.to_string_lossy().to_lowercase()).as_deref() {
            _ if text.ends_with(std::path::is_separator) => None,
            None => None,
            Some("pkl" | "pickle") => Some(Format::Pickle),
            Some("npz") => Some(Format::Npz),
            Some("csv") => Some(Format::Csv),
            Some(_) => return Err("end it in .pkl, .npz or .csv, or in / for a dataset folder"),
        };
        Ok(Self { path, format })
    }
}

/// Writes the recordings that can be read, and fails if any cannot.
pub fn run(args: &Args) -> anyhow::Result<ExitCode> {
    let Target { path, format } = &args.out;
    let library = args.input.open(&args.paths);
    let status = report_errors(&library);
    if library.recordings().is_empty() && status != ExitCode::SUCCESS {
        return Ok(status);
    }
    let existing = path.canonicalize().ok();
    if existing.is_some() && library.paths().any(|input| Path::new(input).canonicalize().ok() == existing) {
        bail!("{} is one of the inputs; write to another file", path.display());
    }
    let conversion = Conversion::new(&library, args.joints, &Settings::default())?;
    match format {
        Some(format) => write_whole(path, |out| conversion.write(*format, out))?,
        None => write_folder(path, &conversion).with_context(|| format!("cannot write {}", path.display()))?,
    }
    let (recordings, labelled) = (library.recordings().len(), conversion.labelled());
    eprintln!("wrote {} (recordings: {recordings}; with labels: {labelled})", path.display());
    Ok(status)
}

/// Fills a folder beside `path` and renames it, so that a failure leaves nothing and nothing is overwritten.
fn write_folder(path: &Path, conversion: &Conversion) -> io::Result<()> {
    if fs::read_dir(path).is_ok_and(|mut entries| entries.next().is_some()) {
        return Err(io::Error::other("the folder is not empty; name a new one"));
    }
    let target = std::path::absolute(path)?;
    let scratch = tempfile::tempdir_in(target.parent().unwrap_or(&target))?;
    let draft = scratch.path().join("dataset");
    conversion.write_dataset(|name, bytes| {
        let file = draft.join(name);
        fs::create_dir_all(file.parent().unwrap_or(&draft))?;
        fs::write(file, bytes)
    })?;
    fs::rename(draft, target)
}
