//! Translates the fixtures: each suite whole, and the scenes phase by phase.
//!
//! Throughput is in guest instructions.

use std::collections::{BTreeMap, HashSet};
use std::fmt::Display;
use std::hint::black_box;
use std::time::{Duration, Instant};

use criterion::{Criterion, Throughput};
use heaviside::{Observer, Phase, Shader, Translator};
use heaviside_case::StageEnvironment;

/// The distinct stages of each suite.
fn suites() -> BTreeMap<String, Vec<StageEnvironment>> {
    let (mut suites, mut seen) = (BTreeMap::<_, Vec<_>>::new(), HashSet::new());
    for case in heaviside_tests::fixture_cases() {
        let suite = case.name.split('/').next().unwrap_or_default();
        for (program, environment) in case.stages.iter().zip(case.environments()) {
            if seen.insert(program.code.clone()) {
                suites.entry(suite.to_owned()).or_default().push(environment);
            }
        }
    }
    suites
}

fn translate(translator: &mut Translator, stage: &StageEnvironment) -> Shader {
    translator.translate(stage.stage(), stage).expect("every fixture translates")
}

fn throughput(translator: &mut Translator, stages: &[StageEnvironment]) -> Throughput {
    let sizes = stages.iter().map(|it| translate(translator, it).reflection().code.instructions);
    Throughput::Elements(sizes.map(u64::from).sum())
}

/// Adds up the time of one phase.
struct Stopwatch {
    phase: Phase,
    lap_start: Instant,
    spent: Duration,
}

impl Observer for Stopwatch {
    fn phase_ended(&mut self, phase: Phase, _: Option<&dyn Display>) {
        if phase == self.phase {
            self.spent += self.lap_start.elapsed();
        }
        self.lap_start = Instant::now();
    }
}

fn time_phase(translator: &mut Translator, stages: &[StageEnvironment], phase: Phase) -> Duration {
    let mut watch = Stopwatch { phase, lap_start: Instant::now(), spent: Duration::ZERO };
    for stage in stages {
        watch.lap_start = Instant::now();
        translator.translate_observed(stage.stage(), stage, &mut watch).expect("it translates");
    }
    watch.spent
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    let (suites, mut translator) = (suites(), Translator::default());

    let mut group = criterion.benchmark_group("whole");
    for (name, stages) in &suites {
        group.throughput(throughput(&mut translator, stages)).bench_function(name, |bencher| {
            bencher.iter(|| {
                stages.iter().for_each(|it| drop(black_box(translate(&mut translator, it))))
            });
        });
    }
    group.finish();

    let scenes = &suites["scenes"];
    let mut group = criterion.benchmark_group("phase");
    group.throughput(throughput(&mut translator, scenes));
    // A phase cannot run alone, and criterion sizes its samples by the whole translation's time.
    group.sample_size(20);
    for &phase in Phase::ALL {
        if time_phase(&mut translator, scenes, phase).is_zero() {
            continue;
        }
        group.bench_function(phase.name(), |bencher| {
            bencher.iter_custom(|runs| {
                (0..runs).map(|_| time_phase(&mut translator, scenes, phase)).sum()
            });
        });
    }
    group.finish();
    criterion.final_summary();
}
