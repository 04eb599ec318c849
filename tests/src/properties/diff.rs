//! The SPIR-V diff. An input is one module, or two in a row.

use heaviside::{Shader, Translator};
use heaviside_diff::{Change, Diff, Module};

use super::translate::{Scenario, short_scenarios};
use super::{Grain, Property, escaped, find};

pub(super) const DIFF: Property =
    Property { name: "diff", seeds, check, describe: escaped, grain: Grain::Records(4) };

const MAGIC: [u8; 4] = 0x0723_0203_u32.to_le_bytes();
const MAX_SEED_BYTES: usize = 1600;

fn seeds() -> Vec<Vec<u8>> {
    let translate = |scenario: Scenario| {
        Some(Translator::default().translate(scenario.stage, &scenario).ok()?.spirv_bytes())
    };
    let mut modules: Vec<_> = short_scenarios().filter_map(translate).collect();
    modules.retain(|module| module.len() < MAX_SEED_BYTES);
    let twins = modules.iter().map(|module| module.repeat(2));
    twins.chain(modules.windows(2).map(<[_]>::concat)).collect()
}

/// A module equals itself, and a diff shows every line of both of its modules.
fn check(input: &[u8]) -> Vec<Shader> {
    let second = input.get(1..).and_then(|rest| find(rest, &MAGIC)).map(|place| place + 1);
    let (old, new) = input.split_at(second.unwrap_or(input.len()));
    let [old, new] = [old, new].map(|bytes| {
        let module = Module::parse(bytes).ok()?;
        let same = Diff::new(&module, &module);
        assert!(same.is_empty(), "a module differs from itself\n{}", same.unified(3));
        Some((same.lines().len(), module))
    });
    if let (Some((old_lines, old)), Some((new_lines, new))) = (old, new) {
        let diff = Diff::new(&old, &new);
        let without = |change| diff.lines().iter().filter(|line| line.change != change).count();
        assert_eq!((without(Change::Added), without(Change::Removed)), (old_lines, new_lines));
        assert_eq!(diff.unified(3).to_string().is_empty(), diff.is_empty());
    }
    Vec::new()
}
