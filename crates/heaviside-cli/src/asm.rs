//! `heaviside asm`

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use heaviside::listing::ListedPipeline;
use heaviside_case::Case;

use crate::input::{is_same_file, read_whole};
use crate::status::{Status, warn};

/// Assemble a listing, as `disasm --full` prints it, into a file of cases that every command opens
#[derive(clap::Args)]
pub struct Arguments {
    /// The listing
    listing: PathBuf,
    /// The file to write. Name it NAME.jsonl to have it found in a folder
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
}

pub fn run(Arguments { listing, output }: &Arguments) -> Result<Status> {
    ensure!(
        !is_same_file(listing, output),
        "{}: the output would overwrite the listing",
        output.display()
    );
    let cases = assemble(listing).with_context(|| listing.display().to_string())?;
    fs::write(output, cases).with_context(|| output.display().to_string())?;
    Ok(Status::Success)
}

fn assemble(path: &Path) -> Result<String> {
    let mut cases = String::new();
    for mut pipeline in ListedPipeline::parse(&String::from_utf8_lossy(&read_whole(path)?))? {
        if pipeline.is_bare {
            warn(format_args!(
                "{}: with no `.program`, which `disasm --full` prints, this is one compute program",
                path.display()
            ));
        }
        if pipeline.name.is_empty() {
            pipeline.name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        }
        let case = Case::from(&pipeline);
        case.validate().context(pipeline.name)?;
        cases.extend([&serde_json::to_string(&case)?, "\n"]);
    }
    Ok(cases)
}
