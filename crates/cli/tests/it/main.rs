//! The command line, run as a user runs it.

mod files;
mod help;
mod keypoints;
mod maps;
mod predict;
mod score;

/// The exit status, standard output and standard error of a run.
fn fallscope(arguments: &[&str]) -> (i32, String, String) {
    let output = std::process::Command::new(env!("CARGO_BIN_EXE_fallscope")).args(arguments).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}
