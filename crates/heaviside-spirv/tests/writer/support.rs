//! Writing and validating modules.

use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use heaviside_ir::{Module, Usage, verify};
use heaviside_opt::Liveness;
use heaviside_spirv::Writer;
use heaviside_types::{
    BindingLayout, DenormalControl, Error, Features, HostProfile, Quirks, Reflection, SpirvVersion,
};
use spirv::Op as Spv;

/// The features that older validators do not know.
pub const NEWEST: Features =
    Features::FLOAT_CONTROLS2.union(Features::FUSED_FMA).union(Features::MAXIMAL_RECONVERGENCE);

/// Each validator, and whether it knows those.
static VALIDATORS: LazyLock<Vec<(PathBuf, bool)>> = LazyLock::new(|| {
    let name = format!("spirv-val{}", std::env::consts::EXE_SUFFIX);
    let path = std::env::var_os("PATH").unwrap_or_default();
    let found = std::env::split_paths(&path).filter_map(|dir| dir.join(&name).canonicalize().ok());
    let mut programs: Vec<_> = found.collect();
    programs.sort();
    programs.dedup();
    let is_new = |program: &PathBuf| {
        let version = Command::new(program).arg("--version").output().unwrap().stdout;
        let version = String::from_utf8_lossy(&version);
        let mut numbers = version.split(|c: char| !c.is_ascii_digit());
        numbers.find_map(|number| number.parse::<u32>().ok()).is_some_and(|year| year >= 2026)
    };
    programs.iter().map(|program| (program.clone(), is_new(program))).collect()
});

pub fn knows_newest() -> bool {
    VALIDATORS.iter().any(|(_, is_new)| *is_new)
}

/// A host with all but the newest features.
pub fn host(spirv: SpirvVersion) -> HostProfile {
    let mut profile = HostProfile::desktop();
    (profile.spirv, profile.features) = (spirv, Features::all() - NEWEST);
    profile.denormals = DenormalControl::all();
    profile
}

/// One for each version. That of the middle one has every quirk that refuses nothing.
pub fn hosts() -> [HostProfile; 3] {
    let mut hosts = [SpirvVersion::V1_3, SpirvVersion::V1_5, SpirvVersion::V1_6].map(host);
    hosts[1].quirks = Quirks::all() - Quirks::NO_DESCRIPTOR_ALIASING - Quirks::NO_ISOLINES;
    hosts
}

/// Parses text in which `/` also ends a line.
pub fn parse(text: &str) -> Module {
    text.replace('/', "\n").parse().unwrap_or_else(|error| panic!("{text}\n{error}"))
}

pub struct Written {
    pub words: Vec<u32>,
    pub reflection: Reflection,
}

impl Written {
    /// The instructions, each with its operands.
    pub fn instructions(&self) -> Vec<(Spv, &[u32])> {
        let (mut rest, mut all) = (&self.words[5..], Vec::new());
        while let Some(&head) = rest.first() {
            let words = rest.split_off(..head as usize >> 16).unwrap();
            all.push((Spv::from_u32(head & 0xffff).unwrap(), &words[1..]));
        }
        all
    }

    pub fn count(&self, op: Spv) -> usize {
        self.instructions().iter().filter(|instruction| instruction.0 == op).count()
    }
}

pub fn write_with(
    writer: &mut Writer,
    module: &Module,
    profile: &HostProfile,
    layout: &BindingLayout,
) -> Result<Written, Error> {
    verify(module).unwrap_or_else(|error| panic!("{module}\n{error}"));
    let mut usage = Usage::default();
    Liveness::default().analyze(&module.function, &mut usage);
    let (words, reflection) = writer.write(module, &usage, profile, layout)?;
    Ok(Written { words, reflection })
}

pub fn write(text: &str, profile: &HostProfile) -> Result<Written, Error> {
    write_with(&mut Writer::default(), &parse(text), profile, &BindingLayout::default())
}

/// Writes a module that must be valid, and whose text must survive printing.
pub fn valid(text: &str, profile: &HostProfile) -> Written {
    let printed = parse(text).to_string();
    assert_eq!(parse(&printed).to_string(), printed);
    let written = write(text, profile).unwrap_or_else(|error| panic!("{printed}\n{error}"));
    let environment = match profile.spirv {
        SpirvVersion::V1_3 => "vulkan1.1",
        SpirvVersion::V1_5 => "vulkan1.2",
        _ => "vulkan1.3",
    };
    let bytes: Vec<u8> = written.words.iter().flat_map(|word| word.to_le_bytes()).collect();
    let needs_new = written.reflection.features.intersects(NEWEST);
    let able: Vec<_> = VALIDATORS.iter().filter(|(_, is_new)| *is_new || !needs_new).collect();
    assert!(!able.is_empty(), "no suitable spirv-val is on the path");
    for (program, _) in able {
        let mut child = Command::new(program)
            .args(["--target-env", environment, "--uniform-buffer-standard-layout", "-"])
            .stdin(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        child.stdin.take().unwrap().write_all(&bytes).unwrap();
        let output = child.wait_with_output().unwrap();
        let complaint = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "{printed}\n{program:?}, {environment}: {complaint}");
    }
    written
}

pub fn valid_everywhere(text: &str) {
    for host in hosts() {
        valid(text, &host);
    }
}
