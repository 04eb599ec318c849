//! The flags that supply what an input file lacks.

use std::fs::File;
use std::io::Read;

use anyhow::{Context, Result, ensure};
use heaviside::{
    GuestDriver, NumberKind, NumberKinds, ProgramHeader, Stage, Topology, VertexInput,
};
use heaviside_import::{Assumed, Missing, Supplement};

use crate::translation::one_of;

#[derive(clap::Args)]
#[command(next_help_heading = "What an input lacks")]
pub struct SupplementFlags {
    /// The guest's graphics driver [default: nvn]
    #[arg(long, value_name = "DRIVER", value_parser = one_of(GuestDriver::ALL.iter().map(|&it| (it.name(), it))))]
    guest_driver: Option<GuestDriver>,
    /// The numbers that textures of unknown format may hold [default: float]
    #[arg(long, value_name = "KIND", value_delimiter = ',', value_parser = one_of(NumberKinds::all().iter_names()))]
    texture_kinds: Vec<NumberKinds>,
    /// The format of vertex attributes that are not recorded [default: float]
    #[arg(long, value_name = "KIND", value_parser = one_of(VertexInput::ALL.iter().map(|&it| (it.name(), it))))]
    attribute_kind: Option<VertexInput>,
    /// The numbers in colour targets that are not recorded [default: float]
    #[arg(long, value_name = "KIND", value_parser = one_of(NumberKind::ALL.iter().map(|&it| (it.name(), it))))]
    target_kind: Option<NumberKind>,
    /// The primitives that reach a lone program [default: triangles]
    #[arg(long, value_parser = one_of(Topology::ALL.iter().map(|&it| (it.name(), it))))]
    topology: Option<Topology>,
    /// The stage of a dump that has no header
    #[arg(long, value_parser = one_of(Stage::ALL.iter().map(|&it| (it.name(), it))))]
    stage: Option<Stage>,
    /// A file that starts with the 80-byte header of a graphics dump that has none
    #[arg(long, value_name = "FILE", value_parser = read_header)]
    header: Option<[u8; ProgramHeader::BYTES]>,
    /// The workgroup size of a compute dump
    #[arg(long, value_name = "X,Y,Z", value_parser = parse_workgroup)]
    workgroup: Option<[u32; 3]>,
    /// The shared memory of a compute dump [default: 49152]
    #[arg(long, value_name = "BYTES")]
    shared_memory: Option<u32>,
    /// The local memory of a compute dump [default: 4096]
    #[arg(long, value_name = "BYTES")]
    local_memory: Option<u32>,
}

fn read_header(path: &str) -> Result<[u8; ProgramHeader::BYTES]> {
    let mut header = [0; _];
    File::open(path)?.read_exact(&mut header).context("it is shorter than a header")?;
    Ok(header)
}

fn parse_workgroup(text: &str) -> Result<[u32; 3]> {
    let mut sides = text.split([',', 'x']).map(str::parse);
    let mut side = || sides.next().unwrap_or(Ok(1));
    let size = [side()?, side()?, side()?];
    ensure!(sides.next().is_none() && !size.contains(&0), "give one to three sizes above 0");
    Ok(size)
}

impl SupplementFlags {
    pub fn supplement(&self) -> Supplement {
        let mut supplement = Supplement::default();
        supplement.driver = self.guest_driver;
        supplement.texture_kinds = self.texture_kinds.iter().copied().reduce(NumberKinds::union);
        supplement.attribute_kind = self.attribute_kind;
        supplement.target_kind = self.target_kind;
        supplement.topology = self.topology;
        supplement.stage = self.stage;
        supplement.header = self.header;
        supplement.workgroup = self.workgroup;
        supplement.shared_bytes = self.shared_memory;
        supplement.local_bytes = self.local_memory;
        supplement
    }
}

/// The default, with the flag that changes it.
pub fn describe_assumed(assumed: Assumed) -> String {
    let flag = match assumed {
        Assumed::Driver => "--guest-driver",
        Assumed::TextureKinds => "--texture-kinds",
        Assumed::Topology => "--topology",
        Assumed::MemorySizes => "--shared-memory and --local-memory",
        _ => "--attribute-kind and --target-kind",
    };
    format!("{assumed} (see {flag})")
}

/// What is missing, with the flag that supplies it.
pub fn describe_missing(missing: Missing) -> String {
    let flag = match missing {
        Missing::Header => "--header FILE",
        Missing::Workgroup => "--workgroup X,Y,Z",
        _ => "--header FILE for graphics, or --workgroup X,Y,Z for compute",
    };
    format!("{missing}: give {flag}")
}
