//! The identity of this build's translator.

const SOURCE_HASH: u128 = include!(concat!(env!("OUT_DIR"), "/source_hash.rs"));

/// A hash of the translator's sources. It belongs in the key of any cache of compiled modules.
pub const REVISION: u128 = SOURCE_HASH
    ^ heaviside_host::SOURCE_HASH
    ^ heaviside_ir::SOURCE_HASH
    ^ heaviside_isa::SOURCE_HASH
    ^ heaviside_lift::SOURCE_HASH
    ^ heaviside_opt::SOURCE_HASH
    ^ heaviside_spirv::SOURCE_HASH
    ^ heaviside_types::SOURCE_HASH;

#[cfg(test)]
mod tests {
    #[test]
    fn every_crate_of_the_translator_counts() {
        let sections = include_str!("../Cargo.toml").split("\n[");
        let dependencies =
            sections.filter(|it| it.starts_with("dependencies]")).flat_map(str::lines);
        let own: Vec<_> = dependencies.filter_map(|line| line.strip_prefix("heaviside-")).collect();
        assert!(!own.is_empty());
        for line in own {
            let name = line.split(['.', ' ']).next().unwrap_or_default();
            let term = format!("^ heaviside_{name}::SOURCE_HASH");
            assert!(include_str!("revision.rs").contains(&term), "the revision lacks `{term}`");
        }
    }
}
