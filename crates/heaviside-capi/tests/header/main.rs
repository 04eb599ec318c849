//! Generates `include/heaviside.h` and the C# bindings, and checks that the committed ones are the same.
//!
//! cbindgen writes the structs and functions. The constants come from the `heaviside` crate's own
//! enums and flags, so that the two interfaces cannot disagree on a number.

mod csharp;

use std::path::Path;

use heaviside::plan::{Connection, Encoding};
use heaviside::*;

fn group(
    comment: &str,
    prefix: &str,
    members: impl IntoIterator<Item = (String, String)>,
) -> String {
    let define = |(name, value): (String, String)| {
        format!("#define HEAVISIDE_{prefix}{} {value}\n", name.to_uppercase().replace('.', "_"))
    };
    format!("\n// {comment}\n{}", members.into_iter().map(define).collect::<String>())
}

macro_rules! codes {
    ($($type:ident $prefix:literal,)*) => {
        [$(group(
            concat!("heaviside::", stringify!($type)),
            $prefix,
            $type::ALL.iter().map(|it| (it.name().to_owned(), format!("{}u", it.code()))),
        )),*].concat()
    };
}

macro_rules! flags {
    ($($type:ident $prefix:literal,)*) => {
        [$(group(
            concat!("The bits of heaviside::", stringify!($type)),
            $prefix,
            $type::all().iter_names().map(|(name, flag)| {
                let (width, bit) = (8 * size_of::<$type>(), flag.bits().trailing_zeros());
                (name.to_owned(), format!("(UINT{width}_C(1) << {bit})"))
            }),
        )),*].concat()
    };
}

fn numbers(comment: &str, members: &[(&str, u32)]) -> String {
    group(comment, "", members.iter().map(|(name, value)| (name.to_string(), format!("{value}u"))))
}

fn constants() -> String {
    let codes = codes! {
        Stage "STAGE_", CodePart "PART_", GuestDriver "DRIVER_", Switch "SWITCH_",
        Topology "TOPOLOGY_", TessDomain "TESS_DOMAIN_", TessSpacing "TESS_SPACING_",
        NumberKind "KIND_", VertexInput "VERTEX_INPUT_", CompareFunction "COMPARE_",
        TextureType "TEXTURE_", ImageFormat "FORMAT_", SpirvVersion "SPIRV_",
        Precision "PRECISION_", DescriptorKind "DESCRIPTOR_", Limit "LIMIT_",
        BindingScheme "SCHEME_", ResourceKind "RESOURCE_", RuntimeValue "VALUE_", Pointers "POINTERS_",
        Connection "CONNECTION_", Encoding "ENCODING_",
    };
    let flags = flags! {
        Features "FEATURE_", Quirks "QUIRK_", DenormalControl "DENORMALS_", Traits "TRAIT_",
        Differences "DIFFERENCE_", Essentials "ESSENTIAL_",
    };
    let sizes = [
        ("HEADER_BYTES", ProgramHeader::BYTES as u32),
        ("PUSH_CONSTANT_BYTES", PushConstants::BYTES as u32),
        ("HANDLE_TEXTURE_BITS", Handle::TEXTURE_BITS),
    ];
    let table = [
        ("PAGE_TABLE_ADDRESS_BITS", page_table::ADDRESS_BITS),
        ("PAGE_TABLE_PAGE_BITS", page_table::PAGE_BITS),
        ("PAGE_TABLE_LEAF_BITS", page_table::LEAF_BITS),
    ];
    let entries = [
        ("TEXTURE_TABLE_RECTANGLE", texture_table::RECTANGLE),
        ("TEXTURE_TABLE_SCALED", texture_table::SCALED),
    ];
    let ids = [
        ("SPECIALIZATION_WORKGROUP_X", specialization::WORKGROUP_SIZE[0]),
        ("SPECIALIZATION_WORKGROUP_Y", specialization::WORKGROUP_SIZE[1]),
        ("SPECIALIZATION_WORKGROUP_Z", specialization::WORKGROUP_SIZE[2]),
        ("SPECIALIZATION_SHARED_WORDS", specialization::SHARED_WORDS),
        ("SPECIALIZATION_LOCAL_WORDS", specialization::LOCAL_WORDS),
    ];
    let plan_buffers = [
        ("PLAN_PARAMETERS", PlanBuffer::Parameters),
        ("PLAN_SCRATCH", PlanBuffer::Scratch),
        ("PLAN_INDICES", PlanBuffer::Indices),
        ("PLAN_FEEDBACK_COUNTERS", PlanBuffer::FeedbackCounters),
        ("PLAN_FIRST_FEEDBACK", PlanBuffer::Feedback(0)),
        ("PLAN_FIRST_ATTRIBUTE", PlanBuffer::Attribute(0)),
    ];
    let spaced = |name: &str| {
        name.chars()
            .flat_map(|it| it.is_uppercase().then_some('_').into_iter().chain([it]))
            .collect()
    };
    let queries = Query::NAMES.iter().map(|(code, name)| (spaced(name), format!("{code}u")));
    let rest = [
        group("heaviside::Query", "QUERY", queries),
        numbers("Sizes", &sizes),
        numbers("heaviside::page_table", &table),
        numbers("heaviside::texture_table", &entries),
        numbers("heaviside::specialization", &ids),
        numbers("heaviside::PlanBuffer", &plan_buffers.map(|(name, it)| (name, it.code()))),
    ];
    codes + &flags + rest.concat().trim_end()
}

#[test]
fn the_committed_header_is_current() -> Result<(), Box<dyn std::error::Error>> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut config = cbindgen::Config::from_file(root.join("cbindgen.toml"))?;
    config.after_includes = Some(constants());
    let mut generated = Vec::new();
    let builder = cbindgen::Builder::new().with_config(config).with_src(root.join("src/lib.rs"));
    builder.generate()?.write(&mut generated);

    let header = String::from_utf8(generated)?;
    for (name, text) in
        [("csharp/Heaviside.cs", &csharp::bindings(&header)), ("include/heaviside.h", &header)]
    {
        if std::env::var_os("HEAVISIDE_WRITE_HEADER").is_some() {
            std::fs::write(root.join(name), text)?;
        }
        let is_current = std::fs::read_to_string(root.join(name))?.lines().eq(text.lines());
        assert!(is_current, "{name} is stale: run this test with HEAVISIDE_WRITE_HEADER=1");
    }
    Ok(())
}
