//! Files that are written whole or not at all.

use std::{
    fs,
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, ensure};

/// Fails if writing `outputs` would replace one of `inputs`, or data in a folder that is one.
pub fn spare<'a>(outputs: impl IntoIterator<Item = &'a PathBuf>, inputs: &[PathBuf]) -> anyhow::Result<()> {
    let inputs: Vec<_> = inputs.iter().filter_map(|input| input.canonicalize().ok()).collect();
    for (output, real) in outputs.into_iter().filter_map(|output| Some((output, output.canonicalize().ok()?))) {
        let is_document = real.extension().is_some_and(|end| end == "html" || end == "md" || end == "tex");
        let is_input = inputs.iter().any(|input| real == *input || (real.starts_with(input) && !is_document));
        ensure!(!is_input, "{}: this is an input; give the output another name", output.display());
    }
    Ok(())
}

/// Writes beside `path` and renames, so that a failure leaves what was there. A device or pipe is written in place.
pub fn write_whole(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> anyhow::Result<()> {
    let fill = |file: &fs::File| {
        let mut out = BufWriter::new(file);
        write(&mut out)?;
        out.flush()
    };
    let written = || -> io::Result<()> {
        let existing = fs::metadata(path).ok();
        if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
            return fill(&fs::File::create(path)?);
        }
        let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        // Made as any other file is, since a temporary one would be readable by its owner alone.
        let draft =
            tempfile::Builder::new().make_in(target.parent().unwrap_or(&target), |path| fs::File::create_new(path))?;
        existing.map_or(Ok(()), |existing| draft.as_file().set_permissions(existing.permissions()))?;
        fill(draft.as_file())?;
        draft.persist(&target).map(drop).map_err(|error| error.error)
    };
    written().with_context(|| format!("cannot write {}", path.display()))
}
