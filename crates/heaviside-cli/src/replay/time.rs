//! `heaviside replay --time`

use std::io::{self, Write};
use std::num::NonZeroU32;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Result;
use heaviside_case::{Case, Reader};
use heaviside_vulkan::Pipeline;

use super::Arguments;
use super::vulkan::Vulkan;
use crate::status::Status;

#[derive(clap::Args)]
#[command(next_help_heading = "Timing")]
pub struct Flags {
    /// Print each case's pipeline creation and GPU time, and check no results
    #[arg(long, requires = "file", conflicts_with_all = ["engine", "png"])]
    pub time: bool,

    /// Give each draw's targets this size, and stretch its viewports with them
    #[arg(long, requires = "time", value_name = "WIDTHxHEIGHT", value_parser = parse_size)]
    size: Option<[u32; 2]>,

    /// How often to run each case after its first use; the shortest run counts
    #[arg(long, requires = "time", default_value = "5", value_name = "N")]
    rounds: NonZeroU32,
}

fn parse_size(text: &str) -> Result<[u32; 2], &'static str> {
    let side = |text: &str| text.trim().parse().ok().filter(|&pixels| pixels > 0);
    let size =
        text.split_once(['x', 'X']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    size.ok_or("expected a width and a height in pixels, such as 1920x1080")
}

/// What is timed, in the order of the columns.
const COLUMNS: [&str; 3] = ["creation", "first use", "GPU"];
type Times = [Duration; COLUMNS.len()];

/// Prints a row of milliseconds for each case of a file, and then their sums.
pub fn run(arguments: &Arguments, path: &Path) -> Result<Status> {
    let cases = Reader::open(path)?;
    let mut vulkan = arguments.vulkan()?;
    let (mut out, mut status, mut totals) = (io::stdout().lock(), Status::Success, None::<Times>);
    let memory =
        if vulkan.device.holds_buffers() { "" } else { ", with buffers in the host's memory" };
    writeln!(out, "Milliseconds on {}{memory}", vulkan.device.name())?;
    writeln!(out, "{}  case", COLUMNS.map(|title| format!("{title:>12}")).concat())?;
    for case in cases {
        let case = match case {
            Ok(case) if arguments.selection.includes(&case) => case,
            Ok(_) => continue,
            Err(error) => {
                status.worsen(Status::Unusable.report(error));
                continue;
            }
        };
        let name = case.name.clone();
        let printed = match measure(&mut vulkan, case, &arguments.timing) {
            Ok(times) => {
                totals
                    .get_or_insert_default()
                    .iter_mut()
                    .zip(times)
                    .for_each(|(sum, time)| *sum += time);
                write_row(&mut out, times, &name)
            }
            Err(error) => {
                status.worsen(Status::Failed);
                writeln!(out, "error   {name}: {error:#}")
            }
        };
        if printed.is_err() {
            return status.after(printed);
        }
    }
    match totals {
        Some(totals) => status.after(write_row(&mut out, totals, "in all")),
        None if status == Status::Success => Err(arguments.selection.nothing_found()),
        None => Ok(status),
    }
}

fn write_row(out: &mut impl Write, times: Times, name: &str) -> io::Result<()> {
    let cells = times.map(|time| format!("{:12.3}", time.as_secs_f64() * 1e3));
    writeln!(out, "{}  {name}", cells.concat())
}

fn measure(
    Vulkan { device, translator }: &mut Vulkan,
    mut case: Case,
    flags: &Flags,
) -> Result<Times> {
    case.read.clear();
    case.expect.clear();
    if let (Some(draw), Some(size)) = (&mut case.draw, flags.size) {
        for (place, length) in draw.viewports.iter_mut().flatten().enumerate() {
            *length *= size[place % 2] as f32 / draw.size[place % 2] as f32;
        }
        draw.size = size;
    }
    case.validate()?;
    let shaders = heaviside_vulkan::translate(translator, &case)?;
    let start = Instant::now();
    let pipeline = Pipeline::for_case(device, translator.profile(), &shaders, &case, None)?;
    let creation = start.elapsed();
    // Some drivers put off their compiling until now.
    let start = Instant::now();
    pipeline.execute(&case)?;
    let first_use = start.elapsed();
    let mut shortest = Duration::MAX;
    for _ in 0..flags.rounds.get() {
        shortest = shortest.min(pipeline.time(&case)?);
    }
    Ok([creation, first_use, shortest])
}
