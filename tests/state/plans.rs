//! Geometry, feedback and vertex stores as compute. Where no values are given, the host's own stages
//! are the reference.

use heaviside::{
    BindingLayout, ErrorKind, Essentials, Features, HostProfile, ImageFormat, NumberKind, Options,
    Step, Translator, VertexInput,
};
use heaviside_case::{
    Bytes, Case, Draw, DrawTopology, Indices, MemoryRange, Place, Program, VertexAttribute,
};
use heaviside_isa::header::{Header, HeaderBuilder, OutputTopology, PixelInput, ShaderType};
use heaviside_tests::{Outcome, build, check_case_with, device, fixture_cases, trials};
use heaviside_vulkan::{replay, translate};
use libtest_mimic::Trial;

use crate::support::*;

pub fn trials() -> Vec<Trial> {
    Vec::from(trials![
        each_topology_gives_its_vertices_in_vulkans_order,
        restarts_and_instances_make_the_hosts_primitives,
        a_long_draw_keeps_its_order,
        attributes_of_every_format_are_fetched,
        emitted_strips_keep_their_winding_and_their_flat_values,
        a_full_buffer_takes_only_whole_primitives,
        an_indexed_input_is_read_from_its_record,
        a_geometry_program_chooses_the_viewport,
        a_vertex_program_stores_on_a_host_that_cannot,
        plans_follow_each_binding_layout,
        a_plan_is_made_only_if_it_is_asked_for_and_needed,
    ])
}

const IDS: u16 = 0x80;
const RESTART: u32 = 0xff;

/// Passes on the vertex's id and the instance's.
fn numbering() -> Program {
    let body = "ALD R0, a[0x2fc]; ALD R1, a[0x2f8]; AST.64 a[0x80], R0";
    program(vertex_header().outputs(IDS..IDS + 8), body)
}

fn geometry_header() -> HeaderBuilder {
    Header::builder(ShaderType::Geometry).inputs(0x70..0x90).outputs(0x70..0x90)
}

/// Emits a point for each input vertex, with its two ids, the primitive's and the invocation's.
fn listing(vertices: u32, invocations: u32) -> Program {
    let emit = |vertex| {
        format!(
            "MOV32I R1, {vertex}; ALD.64 R4, a[0x80], R1; ALD R6, a[0x60]; S2R R7, SR_INVOCATION_ID;
             AST.128 a[0x80], R4; OUT.EMIT R0, R0, RZ;"
        )
    };
    let header = geometry_header().inputs(0x60..0x64).emits(OutputTopology::Points, 6);
    program(header.threads_per_primitive(invocations), &(0..vertices).map(emit).collect::<String>())
}

fn bare(topology: DrawTopology, vertices: u32) -> Draw {
    Draw { topology, vertices, attributes: Vec::new(), ..covering() }
}

fn indexed(draw: Draw, bytes: u32, indices: &[u32]) -> Draw {
    let data = indices.iter().flat_map(|it| it.to_le_bytes().into_iter().take(bytes as usize));
    let described = Indices { bytes, restart: Some(RESTART), data: Vec::from_iter(data).into() };
    Draw { vertices: indices.len() as u32, indices: Some(described), ..draw }
}

/// A case that expects of feedback buffer 0 what the host's own stages put there.
fn as_on_the_host(stages: &[Program], draw: Draw) -> Outcome<Case> {
    let blank = vec![0; draw.feedback[0].bytes as usize / 4];
    let mut case = case(stages, draw, build::words(Place::Feedback(0), &blank));
    let translator = &mut Translator::new(device()?.profile().clone(), Options::default());
    let captured = replay(device()?, translator, &case)?.results.remove(0);
    assert!(captured.iter().any(|&byte| byte != 0), "nothing was captured");
    case.expect[0].data = captured.into();
    Ok(case)
}

/// From "Primitive Topologies" in Vulkan's specification.
fn each_topology_gives_its_vertices_in_vulkans_order() -> Outcome {
    use DrawTopology::*;
    let orders: [(_, _, _, &[u32]); 13] = [
        (Points, false, 2, &[0, 1]),
        (Lines, false, 5, &[0, 1, 2, 3]),
        (LineStrip, false, 3, &[0, 1, 1, 2]),
        (Triangles, false, 7, &[0, 1, 2, 3, 4, 5]),
        (TriangleStrip, false, 5, &[0, 1, 2, 1, 3, 2, 2, 3, 4]),
        (TriangleStrip, true, 5, &[0, 1, 2, 2, 1, 3, 2, 3, 4]),
        (TriangleFan, false, 4, &[1, 2, 0, 2, 3, 0]),
        (TriangleFan, true, 4, &[0, 1, 2, 0, 2, 3]),
        (LinesAdjacency, false, 9, &[0, 1, 2, 3, 4, 5, 6, 7]),
        (LineStripAdjacency, false, 5, &[0, 1, 2, 3, 1, 2, 3, 4]),
        (TrianglesAdjacency, false, 7, &[0, 1, 2, 3, 4, 5]),
        (TriangleStripAdjacency, false, 7, &[0, 1, 2, 5, 4, 3]),
        (
            TriangleStripAdjacency,
            false,
            10,
            &[0, 1, 2, 6, 4, 3, 2, 5, 6, 8, 4, 0, 4, 2, 6, 9, 8, 7],
        ),
    ];
    for (topology, last_vertex_provokes, vertices, order) in orders {
        let feedback = vec![capture(0, &[IDS], 20)];
        let draw = Draw { feedback, last_vertex_provokes, ..bare(topology, vertices) };
        let stages = [numbering(), listing(draw.primitives().vertices(), 1), red_fragment()];
        let expected = build::words(Place::Feedback(0), &[order, &[0, 0]].concat());
        check_case_with(&case(&stages, draw, expected), planning)?;
    }
    Ok(())
}

fn restarts_and_instances_make_the_hosts_primitives() -> Outcome {
    use DrawTopology::*;
    // Runs of each length up to 11, which cross the shares of the threads that search them.
    let runs = (0..36).flat_map(|run| (0..run % 12).map(move |it| 3 * run + it).chain([RESTART]));
    let indices = Vec::from_iter(runs.chain(0..7));
    let lists = [Lines, Triangles, LinesAdjacency];
    let strips =
        [LineStrip, TriangleStrip, TriangleFan, LineStripAdjacency, TriangleStripAdjacency];
    for (topology, bytes) in lists.into_iter().chain(strips).zip([1, 2, 4].into_iter().cycle()) {
        let feedback = vec![capture(0, &[IDS, IDS + 4], 2000)];
        let draw =
            Draw { feedback, instances: 2, base_vertex: 5, base_instance: 3, ..bare(topology, 0) };
        let draw = indexed(draw, bytes, &indices);
        let stages = [numbering(), listing(draw.primitives().vertices(), 1), red_fragment()];
        check_case_with(&as_on_the_host(&stages, draw.clone())?, planning)?;
        check_case_with(&as_on_the_host(&[numbering(), red_fragment()], draw)?, planning)?;
    }
    Ok(())
}

/// By instance, then primitive, then invocation. A restart does not start the primitives' ids afresh.
fn a_long_draw_keeps_its_order() -> Outcome {
    let indices =
        Vec::from_iter((0..3000).map(|it| if it % 100 == 99 { RESTART } else { 0x100 + it }));
    let lines = Vec::from_iter(indices.windows(2).filter(|line| !line.contains(&RESTART)));
    let mut expected = Vec::new();
    for instance in 0..2 {
        for (id, line) in (0..).zip(&lines) {
            let points =
                (0..3).flat_map(|turn| line.iter().map(move |&it| [it, instance, id, turn]));
            expected.extend(points.flatten());
        }
    }
    let feedback = vec![capture(0, &[IDS, IDS + 4, IDS + 8, IDS + 12], expected.len() as u32 / 4)];
    let draw =
        indexed(Draw { feedback, instances: 2, ..bare(DrawTopology::LineStrip, 0) }, 2, &indices);
    let stages = [numbering(), listing(2, 3), red_fragment()];
    check_case_with(&case(&stages, draw, build::words(Place::Feedback(0), &expected)), planning)
}

fn attributes_of_every_format_are_fetched() -> Outcome {
    let header = vertex_header().outputs(0x80..0x90);
    let stages = [program(header, "ALD.128 R0, a[0x90]; AST.128 a[0x80], R0"), red_fragment()];
    let read_as = |format: ImageFormat| match format.kind() {
        NumberKind::Float => (VertexInput::Float, Some(format)),
        NumberKind::Sint => (VertexInput::Sint, Some(format)),
        NumberKind::Uint => (VertexInput::Uint, Some(format)),
    };
    let scaled = [(VertexInput::Sscaled, None), (VertexInput::Uscaled, Some(ImageFormat::Rg8ui))];
    let inputs = ImageFormat::ALL.iter().copied().map(read_as).chain(scaled);
    // None of these makes a float that is not finite, or the least of the signed fractions.
    let data = Bytes::from(Vec::from_iter((1..200u8).map(|it| it.wrapping_mul(73) & 0xb3 | 1)));
    for ((input, format), per_instance) in inputs.zip([false, true].into_iter().cycle()) {
        let attributes = vec![VertexAttribute {
            format,
            per_instance,
            ..VertexAttribute::new(1, input, data.clone())
        }];
        let feedback = vec![capture(0, &[0x80, 0x84, 0x88, 0x8c], 15)];
        let draw = Draw {
            attributes,
            feedback,
            instances: 3,
            base_instance: 2,
            ..bare(DrawTopology::Points, 5)
        };
        let mut case = as_on_the_host(&stages, draw)?;
        if input == VertexInput::Float {
            let expected = &mut case.expect[0];
            (expected.comparison, expected.rel) = (heaviside_case::Comparison::F32, 1e-6);
        }
        check_case_with(&case, planning)?;
    }
    // Both of the least are -1 in Vulkan, though not on lavapipe.
    let least = VertexAttribute::new(1, VertexInput::Float, vec![0x80, 0x81].into());
    let attributes = vec![VertexAttribute { format: Some(ImageFormat::R8Snorm), ..least }];
    let draw = Draw {
        attributes,
        feedback: vec![capture(0, &[0x80], 2)],
        ..bare(DrawTopology::Points, 2)
    };
    check_case_with(&case(&stages, draw, build::floats(Place::Feedback(0), &[-1.0; 2])), planning)
}

/// Two strips of two triangles, side by side, each over one column of four pixels.
fn emitted_strips_keep_their_winding_and_their_flat_values() -> Outcome {
    let strip = |left: f32, first: f32| {
        let corners = [[left, -1.0], [left + 1.0, -1.0], [left, 1.0], [left + 1.0, 1.0]];
        let emit = |([x, y], number): ([f32; 2], u8)| {
            let values = set(4, &[x, y, 0.0, 1.0, first + f32::from(number)]);
            format!("{values} AST.128 a[0x70], R4; AST a[0x80], R8; OUT.EMIT R0, R0, RZ;")
        };
        corners.into_iter().zip(0..).map(emit).collect::<String>() + "OUT.CUT R0, R0, RZ;"
    };
    let body = strip(-1.0, 10.0) + &strip(0.0, 20.0) + "NOP";
    let geometry = program(geometry_header().emits(OutputTopology::TriangleStrip, 8), &body);
    let header =
        fragment_header(3).pixel_inputs(0x80..0x84, PixelInput::Constant).inputs(0x3fc..0x400);
    let fragment =
        program(header, "IPA.CONSTANT R0, a[0x80]; IPA.CONSTANT R1, a[0x3fc]; I2F.F32.S32 R1, R1");
    let stages = [plain_vertex(), geometry, fragment];
    for last_vertex_provokes in [false, true] {
        let draw = Draw { size: [2, 2], last_vertex_provokes, ..points(&[[0.0; 4]]) };
        let first = if last_vertex_provokes { 12.0 } else { 10.0 };
        let expected = grid([2, 2], |x, y| [first + 10.0 * x + y, -1.0, CLEAR, CLEAR]);
        check_both_ways(&case(&stages, draw, expected))?;
    }
    Ok(())
}

fn a_full_buffer_takes_only_whole_primitives() -> Outcome {
    let feedback = vec![capture(0, &[IDS], 12), capture(3, &[IDS + 4, 0], 8)];
    let draw = Draw { feedback, base_vertex: 1, ..bare(DrawTopology::Triangles, 12) };
    let expected = build::words(Place::Feedback(0), &[1, 2, 3, 4, 5, 6, 0, 0, 0]);
    check_both_ways(&case(&[numbering(), red_fragment()], draw, expected))
}

/// The vertex stage leaves a gap at 0xa0, and the geometry stage's header one at 0xc0.
fn an_indexed_input_is_read_from_its_record() -> Outcome {
    let stores = [0x80, 0x90, 0xb0, 0xc0].map(|at| format!("MOV32I R0, {at}; AST a[{at:#x}], R0;"));
    let header = vertex_header().outputs(0x80..0xa0).outputs(0xb0..0xd0);
    let vertex = program(header, &(stores.concat() + "NOP"));
    let header =
        geometry_header().inputs(0x60..0x64).inputs(0x90..0xc0).emits(OutputTopology::Points, 1);
    let body = "ALD R1, a[0x60]; SHL R1, R1, 0x4; ALD R2, a[R1+0x80]; AST a[0x80], R2; OUT.EMIT R0, RZ, RZ";
    let draw = Draw { feedback: vec![capture(0, &[0x80], 5)], ..bare(DrawTopology::Points, 5) };
    let expected = build::words(Place::Feedback(0), &[0x80, 0x90, 0, 0xb0, 0]);
    check_both_ways(&case(&[vertex, program(header, body), red_fragment()], draw, expected))
}

fn a_geometry_program_chooses_the_viewport() -> Outcome {
    let body = "ALD.128 R4, a[0x70]; AST.128 a[0x70], R4; MOV32I R1, 1; AST a[0x68], R1; OUT.EMIT R0, RZ, RZ";
    let geometry =
        program(geometry_header().outputs(0x68..0x6c).emits(OutputTopology::Points, 1), body);
    let viewports = vec![[0.0, 0.0, 1.0, 1.0], [1.0, 0.0, 1.0, 1.0]];
    let draw = Draw { size: [2, 1], viewports, ..points(&[[0.0, 0.0, 0.0, 1.0]]) };
    check_both_ways(&case(&[plain_vertex(), geometry, red_fragment()], draw, reds(&[CLEAR, 1.0])))
}

fn a_vertex_program_stores_on_a_host_that_cannot() -> Outcome {
    let body = "ALD R2, a[0x2fc]; SHL R3, R2, 0x2; IADD R0.CC, R3, c[0x0][0x110]; IADD.X R1, RZ, c[0x0][0x114];
                IADD R2, R2, 0x7; STG.E [R0], R2";
    let mut storing = vertex(vertex_header(), body);
    build::describe_storage(&mut storing, 0, build::STORAGE_ADDRESS, 16);
    let mut case = case(&[storing, red_fragment()], covering(), reds(&[1.0]));
    case.memory
        .push(MemoryRange { address: build::STORAGE_ADDRESS, data: Bytes::from_words([0; 4]) });
    case.expect.push(build::words(build::STORAGE, &[7, 8, 9, 0]));
    let mut profile = HostProfile::desktop();
    profile.essentials -= Essentials::VERTEX_STORES;
    assert!(translate_for(profile, &case).is_err());
    check_case_with(&case, |profile, options| {
        profile.essentials -= Essentials::VERTEX_STORES;
        options.plans = true;
    })
}

fn plans_follow_each_binding_layout() -> Outcome {
    let has_geometry = |case: &Case| case.tags.iter().any(|tag| tag == "geometry");
    let cases = Vec::from_iter(fixture_cases().into_iter().filter(has_geometry));
    assert!(!cases.is_empty());
    let layouts = [BindingLayout::yuzu(), BindingLayout::ryujinx(), BindingLayout::set_per_kind()];
    for (case, layout) in cases.iter().cycle().zip(layouts) {
        check_case_with(case, |profile, options| {
            planning(profile, options);
            (options.bindings, options.specialize_sizes) = (layout, true);
        })?;
    }
    Ok(())
}

fn a_plan_is_made_only_if_it_is_asked_for_and_needed() -> Outcome {
    let steps = |stages: &[Program], draw: &Draw, lacks: Features, plans: bool| {
        let (mut profile, mut options) = (HostProfile::desktop(), Options::default());
        (profile.features, options.plans) = (profile.features - lacks, plans);
        let case = case(stages, draw.clone(), reds(&[1.0]));
        let modules = translate(&mut Translator::new(profile, options), &case);
        modules.map(|modules| Vec::from_iter(modules.iter().filter_map(|it| it.reflection().step)))
    };
    let (draw, geometry) = (bare(DrawTopology::Points, 1), Features::GEOMETRY_STAGE);
    let stages = [numbering(), listing(1, 1), red_fragment()];
    assert_eq!(steps(&stages, &draw, geometry, true)?, Step::ALL);
    assert_eq!(steps(&stages, &draw, Features::empty(), true)?, []);
    assert_eq!(steps(&[numbering(), red_fragment()], &draw, geometry, true)?, []);
    assert_eq!(steps(&stages, &draw, geometry, false).unwrap_err().kind(), ErrorKind::Unsupported);

    let evaluation = program(Header::builder(ShaderType::TessEval).outputs(0x70..0x80), "NOP");
    let stages = [numbering(), evaluation, listing(1, 1), red_fragment()];
    let error = steps(&stages, &draw, geometry, true).unwrap_err();
    assert!(error.to_string().contains("after tessellation"), "{error}");
    Ok(())
}
