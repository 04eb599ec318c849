//! Hashes this crate's sources, which are part of the key of every cached result.

fn main() -> std::io::Result<()> {
    heaviside_revision::write_source_hash()
}
