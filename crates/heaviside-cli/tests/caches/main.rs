//! The files of emulators, and the commands that fill and look after a cache.

mod imports;
mod players;
mod warm;

use std::ffi::OsStr;
use std::process::Command;

use heaviside_tests::{Outcome, run_trials};
use serde_json::Value;

fn main() {
    run_trials(imports::trials().into_iter().chain(players::trials()).chain(warm::trials()))
}

type Words<'a> = [&'a dyn AsRef<OsStr>];

fn heaviside(arguments: &Words) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_heaviside"));
    command.args(arguments);
    command
}

/// The exit status, the JSON that is printed or else null, and the messages.
fn report(arguments: &Words) -> Outcome<(Option<i32>, Value, String)> {
    let output = heaviside(arguments).output()?;
    let json = serde_json::from_slice(&output.stdout).unwrap_or_default();
    Ok((output.status.code(), json, String::from_utf8(output.stderr)?))
}
