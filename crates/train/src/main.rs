//! Trains Fallscope's networks with burn.

mod basis;
mod check;
mod crossval;
mod data;
mod device;
mod fit;
mod forward;
mod learner;
mod loss;
mod optimiser;
mod random;
mod recipe;
mod resume;
mod sampling;
mod scenes;
mod sweep;
mod translate;

use std::process::ExitCode;

use clap::Parser;

#[derive(Parser)]
#[command(version, about)]
enum Command {
    Fit(Box<fit::Fit>),
    Check(check::Check),
    Basis(Box<basis::Choose>),
    Crossval(Box<crossval::Crossval>),
    Sweep(Box<sweep::Sweep>),
}

fn main() -> ExitCode {
    if cfg!(target_os = "linux") && std::env::var_os("XDG_RUNTIME_DIR").is_none() {
        // SAFETY: no other thread exists yet. Without this, Mesa prints an error where there is no desktop.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
    let result = match Command::parse() {
        Command::Fit(fit) => fit.run(),
        Command::Check(check) => check.run(),
        Command::Basis(basis) => basis.run(),
        Command::Crossval(crossval) => crossval.run(),
        Command::Sweep(sweep) => sweep.run(),
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
