//! The flags that say for which host, and how, to translate.

use std::num::NonZeroU32;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use clap::ValueEnum;
use clap::builder::{PathBufValueParser, PossibleValuesParser, TypedValueParser};
use heaviside::{
    BindingLayout, Features, HostProfile, Options, Pointers, Precision, Quirks, Replacements,
    Translator,
};
use heaviside_cache::Cache;
use heaviside_vulkan::{Device, Validation};

use crate::replacements::Folder;

pub const ONLY_FOR_WARM: &str = "--host saved needs a cache, so only `warm` takes it";

#[derive(clap::Args)]
#[command(next_help_heading = "Translation")]
pub struct TranslationFlags {
    /// The host to translate for [default: device for replay and --driver, otherwise desktop]
    #[arg(long)]
    host: Option<Host>,
    /// Leave a feature of the host unused
    #[arg(long, value_name = "FEATURE", value_delimiter = ',', ignore_case = true,
          value_parser = one_of(Features::all().iter_names()))]
    without: Vec<Features>,
    /// Steer around a fault of the driver
    #[arg(long, value_name = "NAME", value_delimiter = ',', ignore_case = true,
          value_parser = one_of(Quirks::all().iter_names()))]
    quirk: Vec<Quirks>,
    /// The host's workgroup memory
    #[arg(long, value_name = "BYTES")]
    max_shared_memory: Option<u32>,
    /// The host's greatest offset of a gather; the least is -1 minus this
    #[arg(long, value_name = "TEXELS")]
    max_gather_offset: Option<u8>,
    /// Leave denormals and the fusing of multiply-adds to the host, emulate them, or give up more for speed
    #[arg(long, default_value = "native",
          value_parser = one_of(Precision::ALL.iter().map(|&it| (it.name(), it))))]
    precision: Precision,
    /// Do only what correctness needs
    #[arg(long)]
    no_opt: bool,
    /// Treat every global address as a raw pointer
    #[arg(long)]
    no_storage_tracking: bool,
    /// Make the sizes of a compute launch specialization constants
    #[arg(long)]
    specialize: bool,
    /// How to number descriptors
    #[arg(long, value_name = "LAYOUT", default_value = "single-set")]
    bindings: Bindings,
    /// Follow raw pointers through a page table, or through storage buffers alone
    #[arg(long, default_value = "page-table",
          value_parser = one_of(Pointers::ALL.iter().map(|&it| (it.name(), it))))]
    pointers: Pointers,
    /// Cut arrays and pools of descriptors to this length
    #[arg(long, value_name = "N")]
    longest_array: Option<NonZeroU32>,
    /// Bind no whole pools: refuse a texture handle that cannot be traced
    #[arg(long)]
    no_pools: bool,
    /// Bind each of several handles that code chooses from by itself
    #[arg(long)]
    no_choices: bool,
    /// Run what the host lacks of geometry, feedback and vertex stores as compute [default: on for replay,
    /// and for moltenvk, adreno and mali]
    #[arg(long)]
    plans: bool,
    /// Give modules names, the guest's listing as their source, and a line for each instruction
    #[arg(long)]
    debug_info: bool,
    /// Translate the listings in this folder in place of the programs whose hashes they are named by
    #[arg(long, value_name = "DIR", value_parser = PathBufValueParser::new().try_map(Folder::open))]
    replace: Option<Arc<Folder>>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Host {
    /// A desktop GPU of NVIDIA or AMD, with Vulkan 1.3
    Desktop,
    /// The default host, as Vulkan 1.1 with no 8-, 16- or 64-bit types
    Baseline,
    /// An Apple M1 under MoltenVK
    Moltenvk,
    /// An Adreno under Qualcomm's driver
    Adreno,
    /// A Mali-G78 under Arm's driver
    Mali,
    /// This machine's Vulkan device
    Device,
    /// For warm: the profile and options that a frontend has saved in the cache
    Saved,
}

#[derive(Clone, Copy, ValueEnum)]
enum Bindings {
    /// One set, with a range of bindings for each stage
    SingleSet,
    /// A set for each kind of descriptor
    SetPerKind,
    /// As yuzu and its forks: one set, counted on through the stages
    Yuzu,
    /// As Ryujinx: four sets, and a uniform buffer in place of push constants
    Ryujinx,
}

/// The name of one of the library's constants in a flag: `INT64_ATOMICS` is `int64-atomics`.
pub fn spell(name: &str) -> String {
    name.to_ascii_lowercase().replace('_', "-")
}

/// Parses such names.
pub fn one_of<T: Copy + Send + Sync + 'static>(
    named: impl Iterator<Item = (impl AsRef<str>, T)>,
) -> impl TypedValueParser<Value = T> {
    let (names, values): (Vec<_>, Vec<_>) =
        named.map(|(name, it)| (spell(name.as_ref()), it)).unzip();
    let accepted =
        names.iter().map(|it| clap::builder::PossibleValue::new(it).alias(it.replace('-', "_")));
    PossibleValuesParser::new(accepted).try_map(move |given| {
        let index = names.iter().position(|name| *name == spell(&given));
        index.map(|index| values[index]).ok_or("unknown name")
    })
}

impl TranslationFlags {
    /// The profile for a command that runs nothing. It opens a device only for `--host device`.
    pub fn profile(&self) -> Result<HostProfile> {
        Ok(match self.host {
            Some(Host::Device) => {
                self.profile_from(Device::open(Validation::Off)?.profile().clone())
            }
            Some(Host::Saved) => bail!(ONLY_FOR_WARM),
            _ => self.adjusted(self.named_host(HostProfile::desktop())),
        })
    }

    pub fn is_saved(&self) -> bool {
        matches!(self.host, Some(Host::Saved))
    }

    /// The translator for `--host saved`.
    pub fn saved_translator(&self, cache: &Cache) -> Result<Translator> {
        let flagged = self.translator(self.profile_from(HostProfile::default()));
        ensure!(
            (flagged.profile(), flagged.options())
                == (&HostProfile::default(), &Options::default()),
            "--host saved takes no other translation flag: it makes what the frontend will ask for"
        );
        let mut saved =
            cache.saved_settings()?.context("no frontend has saved its settings in this cache")?;
        saved.set_replacements(self.replacements());
        Ok(saved)
    }

    pub fn replacements(&self) -> Option<Arc<Replacements>> {
        self.replace.as_ref().map(|folder| Arc::clone(&folder.0))
    }

    /// The profile for a command that runs on `device`, which stands in for a Mac or a phone.
    pub fn profile_from(&self, device: HostProfile) -> HostProfile {
        let host = self.named_host(device.clone());
        self.adjusted(match self.host {
            Some(Host::Moltenvk | Host::Adreno | Host::Mali) => host.within(&device),
            _ => host,
        })
    }

    fn named_host(&self, default: HostProfile) -> HostProfile {
        match self.host {
            Some(Host::Desktop) => HostProfile::desktop(),
            Some(Host::Baseline) => default.to_baseline(),
            Some(Host::Moltenvk) => HostProfile::moltenvk(),
            Some(Host::Adreno) => HostProfile::adreno(),
            Some(Host::Mali) => HostProfile::mali(),
            Some(Host::Device | Host::Saved) | None => default,
        }
    }

    fn adjusted(&self, mut profile: HostProfile) -> HostProfile {
        profile.features -= self.without.iter().copied().collect();
        profile.quirks.extend(self.quirk.iter().copied());
        if let Some(length) = self.longest_array {
            profile.descriptors.longest_array = length.get();
        }
        if let Some(bytes) = self.max_shared_memory {
            profile.shared_memory_bytes = bytes;
        }
        if let Some(most) = self.max_gather_offset.map(i32::from) {
            profile.gather_offsets = -1 - most..=most;
        }
        profile
    }

    pub fn translator(&self, profile: HostProfile) -> Translator {
        let mut options = Options::default();
        options.precision = self.precision;
        options.optimize = !self.no_opt;
        options.track_storage = !self.no_storage_tracking;
        options.specialize_sizes = self.specialize;
        options.bindings = match self.bindings {
            Bindings::SingleSet => BindingLayout::single_set(),
            Bindings::SetPerKind => BindingLayout::set_per_kind(),
            Bindings::Yuzu => BindingLayout::yuzu(),
            Bindings::Ryujinx => BindingLayout::ryujinx(),
        };
        let is_mobile = matches!(self.host, Some(Host::Moltenvk | Host::Adreno | Host::Mali));
        (options.pointers, options.plans) = (self.pointers, self.plans || is_mobile);
        options.debug_info = self.debug_info;
        (options.texture_pools, options.texture_choices) = (!self.no_pools, !self.no_choices);
        let mut translator = Translator::new(profile, options);
        translator.set_replacements(self.replacements());
        translator
    }
}
