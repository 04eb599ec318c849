//! The frontend's pipelines: built at start-up from the cache on disk, or when a draw first needs one.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use heaviside::{CodePart, Environment, GuestPipeline, Options, TranslatedPipeline, Translator};
use heaviside_cache::{BuildError, Cache, Key, Pool, Progress, Recording};

use super::Result;
use super::compiler::{Compiler, Pipeline};
use super::guest::FixedState;
use super::host::Host;

/// Its number changes with the layout of the key.
const KEY_TAG: &str = "heaviside-example/1";

fn to_key(state: FixedState) -> Key {
    Key::new(KEY_TAG, [state.attributes, state.blends.into()])
}

/// A cache may also hold recordings of other frontends, or with no key.
fn from_key(key: Option<&Key>) -> Option<FixedState> {
    let [attributes, blends] = key.filter(|key| key.tag == KEY_TAG)?.bytes[..] else { return None };
    Some(FixedState { attributes, blends: blends != 0 })
}

pub struct Built {
    /// That of each stage. An emulator would go by its address, and watch that range for writes.
    code: Vec<Vec<u8>>,
    pub modules: TranslatedPipeline,
    pub pipeline: Pipeline,
}

impl Built {
    fn serves(&self, guest: &GuestPipeline) -> bool {
        let mut stages = guest.stages().zip(&self.code);
        stages.all(|((_, stage), read)| stage.code(CodePart::Main, 0).starts_with(read))
            && self.modules.holds_for(guest)
    }
}

/// What the pool's threads share with the one that draws.
struct Shared {
    built: Mutex<HashMap<FixedState, Vec<Arc<Built>>>>,
    compiler: Compiler,
}

impl Shared {
    fn build(
        &self,
        recording: &Recording,
        modules: TranslatedPipeline,
    ) -> std::result::Result<(), BuildError> {
        let Some(state) = from_key(recording.key()) else { return Ok(()) };
        let pipeline = self.compiler.build(&modules.shaders, state)?;
        let code =
            recording.stages().iter().map(|it| it.code(CodePart::Main, 0).to_vec()).collect();
        let built = Arc::new(Built { code, modules, pipeline });
        self.built.lock().expect("no holder panics").entry(state).or_default().push(built);
        Ok(())
    }

    fn find(&self, guest: &GuestPipeline, state: FixedState) -> Option<Arc<Built>> {
        let built = self.built.lock().expect("no holder panics");
        built.get(&state)?.iter().find(|it| it.serves(guest)).cloned()
    }
}

pub struct Pipelines {
    pool: Pool<'static>,
    cache: Arc<Cache>,
    shared: Arc<Shared>,
    device_name: String,
    /// How long each draw waited that needed a translation and the driver's compiler.
    pub stalls: Vec<Duration>,
}

impl Pipelines {
    pub fn open(folder: &Path, host: &Host) -> Result<Self> {
        let cache = Arc::new(Cache::open(folder)?);
        let translator = Translator::new(host.profile.clone(), Options::default());
        cache.save_settings(&translator)?;
        let compiler = Compiler::new(&host.device, &cache.driver_data(&host.name))?;
        let shared = Arc::new(Shared { built: Mutex::default(), compiler });
        let builder = Arc::clone(&shared);
        let build = move |recording: &Recording, modules| builder.build(recording, modules);
        let pool = Pool::new(Arc::clone(&cache), &translator, None, build)?;
        Ok(Self { pool, cache, shared, device_name: host.name.clone(), stalls: Vec::new() })
    }

    /// Builds all that earlier runs have drawn. With a timeout, an emulator would show its progress.
    pub fn warm_up(&self) -> Result<Progress> {
        self.pool.warm_up()?;
        self.pool.wait(None)?;
        Ok(self.pool.progress())
    }

    pub fn get(&mut self, guest: &GuestPipeline, state: FixedState) -> Result<Arc<Built>> {
        if let Some(built) = self.shared.find(guest, state) {
            return Ok(built);
        }
        let start = Instant::now();
        // An emulator that would rather skip the draw asks `ticket.is_done()` in later frames.
        let ticket = self.pool.submit(guest.stages(), Some(to_key(state)))?;
        self.pool.wait_for(&ticket)?;
        self.stalls.push(start.elapsed());
        Ok(self.shared.find(guest, state).ok_or("the new pipeline does not serve its draw")?)
    }

    pub fn close(self) -> Result<()> {
        self.pool.wait(None)?;
        Ok(self.cache.set_driver_data(&self.device_name, &self.shared.compiler.data()?)?)
    }
}
