//! Times what the Vulkan driver does with the modules of the fixtures.
//!
//! ```sh
//! MESA_SHADER_CACHE_DISABLE=true cargo bench -p heaviside-benches --bench driver -- scenes/pbr
//! ```
//!
//! Times are the whole process's CPU time, since drivers compile on threads of their own. A driver
//! may put compiling off until a pipeline is first used, so each case runs twice, and "first use" is
//! what the first run took beyond the second.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::Parser;
use cpu_time::ProcessTime;
use heaviside::{Options, Precision, Translator};
use heaviside_case::{Case, Reader};
use heaviside_vulkan::{Device, Pipeline, Validation, translate};

/// Time the creation and first use of pipelines. Turn the driver's disk cache off first.
#[derive(Parser)]
struct Arguments {
    /// Take the cases whose names start with this.
    #[arg(default_value = "scenes/")]
    prefix: String,
    /// Take them from this case file, by its absolute path, and not from the fixtures.
    #[arg(long)]
    file: Option<PathBuf>,
    /// Do only what correctness needs.
    #[arg(long)]
    no_opt: bool,
    /// Emulate denormals and fused multiply-adds.
    #[arg(long)]
    exact: bool,
    /// `cargo bench` passes this.
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Default)]
struct Cost {
    words: usize,
    creation: Duration,
    first_use: Duration,
}

impl Cost {
    fn measure(device: &Device, translator: &mut Translator, case: &Case) -> Result<Self> {
        let shaders = translate(translator, case)?;
        let (pipeline, creation) =
            timed(|| Pipeline::for_case(device, device.profile(), &shaders, case, None))?;
        let (_, first) = timed(|| pipeline.execute(case))?;
        let (_, second) = timed(|| pipeline.execute(case))?;
        let words = shaders.iter().map(|shader| shader.spirv().len()).sum();
        Ok(Self { words, creation, first_use: first.saturating_sub(second) })
    }

    fn print(&self, name: &str) {
        let [creation, first_use] =
            [self.creation, self.first_use].map(|it| it.as_secs_f64() * 1e3);
        println!("{:>9} {creation:>12.1} {first_use:>13.1}  {name}", self.words);
    }
}

fn timed<T, E>(work: impl FnOnce() -> Result<T, E>) -> Result<(T, Duration), E> {
    let start = ProcessTime::now();
    Ok((work()?, start.elapsed()))
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let device = Device::open(Validation::Off)?;
    let mut options = Options::default();
    options.optimize = !arguments.no_opt;
    options.precision = if arguments.exact { Precision::Exact } else { Precision::Native };
    let mut translator = Translator::new(device.profile().clone(), options);

    println!("{}\n    words  creation ms  first use ms  case", device.name());
    let cases = match &arguments.file {
        Some(path) => Reader::open(path)?.collect::<Result<_, _>>()?,
        None => heaviside_tests::fixture_cases(),
    };
    let mut total = Cost::default();
    for case in cases.iter().filter(|case| case.name.starts_with(&arguments.prefix)) {
        let cost = Cost::measure(&device, &mut translator, case).context(case.name.clone())?;
        cost.print(&case.name);
        total.words += cost.words;
        total.creation += cost.creation;
        total.first_use += cost.first_use;
    }
    total.print("in all");
    Ok(())
}
