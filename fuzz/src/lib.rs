//! Joins libFuzzer to the properties of `heaviside-tests`. docs/fuzzing.md says how to run it.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use heaviside_tests::properties::{Property, Search};

/// Makes a program into the target for the property with this name.
#[macro_export]
macro_rules! target {
    ($name:literal) => {
        static TARGET: std::sync::LazyLock<$crate::Target> =
            std::sync::LazyLock::new(|| $crate::Target::new($name));

        libfuzzer_sys::fuzz_target!(init: TARGET.sow(), |input: &[u8]| TARGET.run(input));
        libfuzzer_sys::fuzz_mutator!(|buffer: &mut [u8], size: usize, most: usize, seed: u32| {
            TARGET.mutate(buffer, size, most, seed)
        });
    };
}

/// A property under libFuzzer.
pub struct Target {
    property: &'static Property,
    seeds: Vec<Vec<u8>>,
    search: Mutex<Search>,
}

impl Target {
    /// The target for the property with this name.
    pub fn new(name: &str) -> Self {
        let property = Property::named(name);
        Self { property, seeds: (property.seeds)(), search: Search::new(property).into() }
    }

    /// Where cargo-fuzz keeps this target's `corpus` or `artifacts`.
    fn folder(&self, kind: &str) -> PathBuf {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join(kind).join(self.property.name);
        fs::create_dir_all(&folder).unwrap();
        folder
    }

    /// Puts the seeds into an empty corpus.
    pub fn sow(&self) {
        let corpus = self.folder("corpus");
        if corpus.read_dir().unwrap().next().is_none() {
            for (index, seed) in self.seeds.iter().enumerate() {
                fs::write(corpus.join(format!("seed-{index}")), seed).unwrap();
            }
        }
    }

    /// Tries an input. A finding is saved and does not end the run: if it is an invalid module,
    /// libFuzzer would blame the wrong input.
    pub fn run(&self, input: &[u8]) {
        let mut search = self.search.lock().unwrap();
        search.try_input(input);
        for finding in search.take_findings() {
            let mut hasher = DefaultHasher::new();
            finding.input.hash(&mut hasher);
            let path = self.folder("artifacts").join(format!("finding-{:016x}", hasher.finish()));
            fs::write(&path, &finding.input).unwrap();
            eprintln!(
                "FINDING {}, after {} modules\n{finding}\n",
                path.display(),
                search.modules()
            );
        }
    }

    /// Takes turns between the property's own mutations and libFuzzer's.
    pub fn mutate(&self, buffer: &mut [u8], size: usize, most: usize, seed: u32) -> usize {
        let mut random = fastrand::Rng::with_seed(seed.into());
        if random.bool() {
            return libfuzzer_sys::fuzzer_mutate(buffer, size, most);
        }
        let mut input = buffer[..size].to_vec();
        self.property.mutate(&mut input, &self.seeds, &mut random);
        input.truncate(most);
        buffer[..input.len()].copy_from_slice(&input);
        input.len()
    }
}
