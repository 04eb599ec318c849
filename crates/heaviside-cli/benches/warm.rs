//! Warms a cache with many distinct pipelines, and prints the figures of docs/cache.md.
//!
//! The pipelines are the scenes among the fixtures. Each stage gets a serial number in its last
//! scheduling word, which changes its identity but not the work, and lies far from its start.
//! Every figure is the best of several rounds, as other work on the machine only ever adds time.

use std::hint::black_box;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use anyhow::{Context, Result, ensure};
use heaviside::{ProgramHeader, Stage, Translator};
use heaviside_cache::{Batch, Cache, Recorder, Recording, Recordings, Survey};
use heaviside_case::Reader;
use heaviside_isa::Address;

/// How many pipelines are looked up, and translated, to compare the two.
const SAMPLE: usize = 5_000;
const RUN: usize = 50;
const ROUNDS: usize = 5;

fn generate(folder: &Path, count: usize) -> Result<()> {
    let mut scenes = heaviside_tests::fixture_cases();
    scenes.retain(|case| case.name.starts_with("scenes/") && !case.is_scaled());
    let mut translator = Translator::default();
    let shaders = scenes.iter().map(|case| heaviside_vulkan::translate(&mut translator, case));
    let shaders = shaders.collect::<Result<Vec<_>, _>>()?;
    let (cache, mut batch) = (Cache::open(folder)?, Batch::default());
    for (serial, (scene, shaders)) in scenes.iter().zip(&shaders).cycle().take(count).enumerate() {
        let mut case = scene.clone();
        for (program, shader) in case.stages.iter_mut().zip(shaders) {
            let start = ProgramHeader::bytes_in(program.stage);
            let last = shader.reflection().code.main_bytes as usize - start - 1;
            let (mut code, group) =
                (program.code.to_vec(), last - last % Address::GROUP_BYTES as usize);
            code[start + group..][..4].copy_from_slice(&(serial as u32).to_le_bytes());
            program.code = code.into();
        }
        let stages = case.environments().zip(shaders);
        batch.record(
            &stages
                .map(|(it, shader)| Recorder::new(it.stage(), &it).finish(Some(shader)))
                .collect(),
        );
        cache.commit(&mut batch)?;
    }
    Ok(())
}

/// The seconds of a cold warm-up, and its peak memory in kB where the system tells it.
fn warm(input: &Path, cache: &Path, jobs: &str) -> Result<[f64; 2]> {
    let (start, mut peak) = (Instant::now(), 0.0);
    let mut command = Command::new(env!("CARGO_BIN_EXE_heaviside"));
    command.arg("warm").arg(input).arg("--cache").arg(cache).args(["--jobs", jobs]);
    let mut run = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
    while run.try_wait()?.is_none() {
        let status = fs::read_to_string(format!("/proc/{}/status", run.id())).unwrap_or_default();
        let mut words = status.split_whitespace().skip_while(|&word| word != "VmHWM:");
        peak = words.nth(1).and_then(|word| word.parse().ok()).unwrap_or(peak);
        thread::sleep(Duration::from_millis(5));
    }
    ensure!(run.wait()?.success(), "the warm-up failed");
    Ok([start.elapsed().as_secs_f64(), peak])
}

/// The seconds of opening a cache, and the mean of a stage's hit and translation.
///
/// Each is timed over a run of pipelines, as a warm-up meets them. The sample is spread over the cache,
/// and no result is looked up twice.
fn look_up(folder: &Path, count: usize) -> Result<[f64; 3]> {
    let (mut translator, first) = (Translator::default(), Recordings::open(folder)?.next());
    let first = first.context("the cache is empty")??;
    let start = Instant::now();
    let cache = Cache::open(folder)?;
    // The first lookup reads the index of the results.
    cache.get(&translator, first.stages()[0].stage(), &first.stages()[0]);
    let opening = start.elapsed();

    let (mut sampled, mut instructions) = (0, 0);
    let (mut hits, mut translations) = (Duration::ZERO, Duration::ZERO);
    // An odd step reaches every scene.
    let mut sample = cache.recordings()?.step_by((count / SAMPLE) | 1).peekable();
    while sample.peek().is_some() {
        let run = sample.by_ref().take(RUN).collect::<Result<Vec<_>, _>>()?;
        let stages: Vec<_> = run.iter().flat_map(Recording::stages).collect();
        let start = Instant::now();
        for &stage in &stages {
            black_box(cache.get(&translator, stage.stage(), stage))
                .context("a result is missing")?;
        }
        let found = Instant::now();
        for &stage in &stages {
            instructions +=
                translator.translate(stage.stage(), stage)?.reflection().code.instructions;
        }
        (hits, translations) = (hits + (found - start), translations + found.elapsed());
        sampled += stages.len() as u32;
    }
    eprintln!("sampled {sampled} stages of {} instructions on average", instructions / sampled);
    Ok([opening, hits / sampled, translations / sampled].map(|it| it.as_secs_f64()))
}

/// The mean seconds of a hit and a translation, among `count` long programs that start alike.
fn look_alikes(folder: &Path, count: usize) -> Result<[f64; 2]> {
    let cases = Reader::open(heaviside_tests::fixture_path("players/shared-prologue.jsonl.gz"))?;
    let cases = cases.take(count).collect::<Result<Vec<_>, _>>()?;
    let guests = Vec::from_iter(cases.iter().flat_map(|case| case.environments()));
    let (cache, mut translator, mut batch) =
        (Cache::open(folder)?, Translator::default(), Batch::default());
    for guest in &guests {
        cache.prepare(&mut translator, [(Stage::Compute, guest as _)], &mut batch).shaders?;
    }
    cache.commit(&mut batch)?;
    let mut best = [f64::MAX; 2];
    for _ in 0..ROUNDS {
        let start = Instant::now();
        ensure!(guests.iter().all(|it| cache.get(&translator, Stage::Compute, it).is_some()));
        let found = Instant::now();
        ensure!(guests.iter().all(|it| translator.translate(Stage::Compute, it).is_ok()));
        let round = [found - start, found.elapsed()].map(|it| it.as_secs_f64() / count as f64);
        best = [0, 1].map(|index| best[index].min(round[index]));
    }
    Ok(best)
}

fn main() -> Result<()> {
    let count = env::args().find_map(|word| word.parse().ok()).unwrap_or(50_000);
    let folder = tempfile::tempdir()?;
    let [small, large, cache] = ["small", "large", "cache"].map(|it| folder.path().join(it));
    generate(&small, count / 10)?;
    generate(&large, count)?;
    let (mut best, mut most_memory) = ([f64::MAX; 6], 0.0f64);
    for _ in 0..ROUNDS {
        let _ = fs::remove_dir_all(&cache);
        // Ten runs take as long as one large one, and so meet as much of the machine's noise.
        let tenths = (0..10).map(|run| Ok(warm(&small, &cache.join(run.to_string()), "2")?[0]));
        let tenth = tenths.sum::<Result<f64>>()? / 10.0;
        fs::remove_dir_all(&cache)?;
        let [one, _] = warm(&large, &cache, "1")?;
        fs::remove_dir_all(&cache)?;
        let [two, peak] = warm(&large, &cache, "2")?;
        let [opening, hit, translation] = look_up(&cache, count)?;
        let round = [tenth, one, two, opening, hit, translation];
        best = std::array::from_fn(|index| best[index].min(round[index]));
        most_memory = most_memory.max(peak);
    }
    let [tenth, one, two, opening, hit, translation] = best;
    let (hit, translation) = (hit * 1e6, translation * 1e6);

    println!("{count} pipelines, {} MB in the cache", Survey::of(&cache)?.bytes / 1_000_000);
    println!("cold, 1 and 2 threads  {one:.2} s, {two:.2} s: {:.2} times as fast", one / two);
    println!("hit, translation       {hit:.1} us, {translation:.1} us: 1/{:.1}", translation / hit);
    println!(
        "opening                {:.1} ms: 1/{:.0} of the warm-up",
        opening * 1e3,
        two / opening
    );
    println!("peak memory            {:.0} MB", most_memory / 1000.0);
    println!("a tenth as many        {tenth:.2} s: {:.1} times as fast", two / tenth);
    for count in [200, 2000] {
        let times = look_alikes(&folder.path().join(count.to_string()), count)?;
        let [hit, translation] = times.map(|it| it * 1e6);
        println!(
            "among {count:4} look-alikes  {hit:.1} us, {translation:.1} us: 1/{:.1}",
            translation / hit
        );
    }
    Ok(())
}
