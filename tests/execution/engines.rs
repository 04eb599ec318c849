//! Runs a compute case with one range of memory, and gives that range's words.

use heaviside::{HostProfile, Options, Precision, Shader, StorageSource, Subgroups, Translator};
use heaviside::{Stage, page_table};
use heaviside_case::Case;
use heaviside_eval::{Machine, Memory, Range};
use heaviside_interp::{GlobalMemory, Kernel};
use heaviside_ir::Module;
use heaviside_tests::build::{self, STORAGE, STORAGE_ADDRESS};
use heaviside_tests::{Outcome, run_shaders};

const ROOT_ADDRESS: u64 = 0x10_0000;
const LEAF_ADDRESS: u64 = 0x20_0000;

fn words(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
}

/// A desktop host with subgroups of this width, and every denormal mode.
pub fn host(lanes: u32) -> HostProfile {
    let mut profile = HostProfile::desktop();
    profile.subgroups = Subgroups::with_lanes(lanes);
    profile.denormals = heaviside::DenormalControl::all();
    profile
}

pub fn exact_translator(profile: HostProfile, optimize: bool) -> Translator {
    let mut options = Options::default();
    (options.precision, options.optimize) = (Precision::Exact, optimize);
    Translator::new(profile, options)
}

pub fn translate(translator: &mut Translator, case: &Case) -> Outcome<Shader> {
    let environment = case.environments().next().expect("the case has a stage");
    Ok(translator.translate(Stage::Compute, &environment)?)
}

pub fn interpret(case: &Case) -> Outcome<Vec<u32>> {
    let program = &case.stages[0];
    let code: Vec<_> = program.code.as_chunks().0.iter().copied().map(u64::from_le_bytes).collect();
    let mut kernel = Kernel::new(&code);
    kernel.constants.extend(program.cbufs.iter().map(|(&index, bytes)| (index, &**bytes)));
    kernel.workgroup = program.workgroup.unwrap_or([1; 3]);
    (kernel.shared_bytes, kernel.local_bytes) = (program.shared_memory, program.local_memory);
    let mut memory = GlobalMemory::default();
    memory.map(STORAGE_ADDRESS, case.memory[0].data.to_vec());
    kernel.dispatch([1; 3], &mut memory)?;
    Ok(words(memory.range(STORAGE_ADDRESS).expect("it was mapped")))
}

/// Runs `module` in place of the case's code, with a page table that maps the range to itself.
pub fn evaluate(machine: Machine, module: &Module, case: &Case) -> Outcome<Vec<u32>> {
    let data = case.memory[0].data.to_vec();
    let range = Range { address: STORAGE_ADDRESS, bytes: data.len() as u64 };
    let bound = |source: &StorageSource| {
        assert_ne!(*source, StorageSource::WindowTable);
        let StorageSource::Descriptor(slot) = source else { return range };
        let descriptor = &case.stages[0].cbufs[&slot.buffer][slot.offset.into()..];
        let address = u64::from_le_bytes(*descriptor.first_chunk().unwrap()) & !15;
        Range { address, bytes: range.address + range.bytes - address }
    };

    let (place, _) = page_table::indices(STORAGE_ADDRESS).expect("the address is in range");
    let mut root = vec![0; page_table::ROOT_ENTRIES * size_of::<u64>()];
    root.as_chunks_mut().0[place] = LEAF_ADDRESS.to_le_bytes();
    let pages = (range.address..range.address + range.bytes).step_by(1 << page_table::PAGE_BITS);
    let leaf = pages.flat_map(u64::to_le_bytes).collect();

    let constants = case.stages[0].cbufs.iter().map(|(&index, bytes)| (index, bytes.to_vec()));
    let mut memory = Memory {
        constants: constants.collect(),
        push_constants: words(&ROOT_ADDRESS.to_le_bytes()),
        mapped: [(ROOT_ADDRESS, root), (LEAF_ADDRESS, leaf), (STORAGE_ADDRESS, data)].into(),
        buffers: module.buffers.iter().map(bound).collect(),
    };
    machine.dispatch(module, [1; 3], &mut memory)?;
    Ok(words(&memory.mapped[&STORAGE_ADDRESS]))
}

pub fn run_on_vulkan(profile: &HostProfile, shader: Shader, case: &Case) -> Outcome<Vec<u32>> {
    let mut case = case.clone();
    case.expect = vec![build::words(STORAGE, &words(&case.memory[0].data))];
    Ok(words(&run_shaders(profile, &case, &[shader])?[0]))
}
