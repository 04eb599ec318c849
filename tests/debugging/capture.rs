//! Captures cases as if each were an emulator's live draw.

use std::cell::RefCell;

use heaviside::plan::{DrawCall, Indices};
use heaviside::{Environment, GuestPipeline, GuestState, ImageFormat, Stage, VertexInput};
use heaviside_capture::{Buffer, DepthTest, Draw, Error, Request, Source, TextureShape, Work};
use heaviside_case::{Bytes, Case, Filter, MipFilter, Place, VertexAttribute, Wrap};
use heaviside_isa::header::{Header, ShaderType};
use heaviside_tests::{Outcome, build, check_case, fixture_cases, trial, trials};
use libtest_mimic::Trial;

use crate::with_guest;

pub fn trials() -> Vec<Trial> {
    let cases = fixture_cases()
        .into_iter()
        .filter(|it| !it.is_scaled() && !it.tags.contains(&"denormal".into()));
    let replays = cases
        .filter(|it| !it.expect.is_empty())
        .step_by(4)
        .map(|case| trial(format!("a_capture_replays/{}", case.name), move || replays(&case)));
    let others = trials![
        only_what_the_reflection_names_is_read,
        indices_and_instances_reach_their_elements,
        an_answer_that_the_data_contradicts_is_noted,
        too_much_or_too_little_data_is_refused,
    ];
    replays.chain(others).collect()
}

/// Each read, with its offset and length.
type Asked = Vec<(Buffer, u64, usize)>;

struct Live<'a> {
    case: &'a Case,
    asked: RefCell<Asked>,
}

impl Source for Live<'_> {
    fn read(&self, buffer: Buffer, offset: u64, bytes: &mut [u8]) -> usize {
        self.asked.borrow_mut().push((buffer, offset, bytes.len()));
        let (case, draw) = (self.case, self.case.draw.as_ref());
        let find = || {
            let (data, start): (&Bytes, _) = match buffer {
                Buffer::Constants(stage, index) => (case.program(stage)?.cbufs.get(&index)?, 0),
                Buffer::Attribute(location) => {
                    (&draw?.attributes.iter().find(|it| it.location == location)?.data, 0)
                }
                Buffer::Indices => (&draw?.indices.as_ref()?.data, 0),
                Buffer::Texture(index) => (&case.texture(index)?.data, 0),
                _ => case
                    .memory
                    .iter()
                    .find(|it| (it.address..it.end()).contains(&offset))
                    .map(|it| (&it.data, it.address))?,
            };
            data.get((offset - start) as usize..)
        };
        bytes.iter_mut().zip(find().unwrap_or_default()).map(|(to, from)| *to = *from).count()
    }

    fn texture(&self, index: u32) -> Option<TextureShape> {
        let texture = self.case.texture(index)?;
        let mut shape =
            TextureShape::new(texture.texture_type, texture.format.color(), texture.size);
        (shape.levels, shape.samples, shape.is_rectangle) =
            (texture.levels, texture.samples, texture.rectangle);
        Some(shape)
    }

    fn sampler(&self, index: u32) -> Option<[u32; 8]> {
        let sampler = self.case.sampler(index)?;
        let wrap =
            [Wrap::Repeat, Wrap::Mirror, Wrap::Clamp].iter().position(|&it| it == sampler.wrap)?;
        let mip = [MipFilter::None, MipFilter::Nearest, MipFilter::Linear]
            .iter()
            .position(|&it| it == sampler.mip)?;
        let filters = if sampler.filter == Filter::Linear { 0x22 } else { 0x11 };
        let compare = sampler.compare.map_or(0, |it| 1 << 9 | it.code() << 10);
        Some([
            (wrap as u32 * 0o111) | compare,
            filters | (mip as u32 + 1) << 6,
            0xfff << 12,
            0,
            0,
            0,
            0,
            0,
        ])
    }
}

fn request(case: &Case) -> Request {
    let Some(given) = &case.draw else {
        return Request::new(&case.name, Work::Dispatch(case.dispatch.unwrap_or_default()));
    };
    let mut call = DrawCall::default();
    (call.connection, call.last_vertex_provokes) =
        (given.topology.connection(), given.last_vertex_provokes);
    (call.vertices, call.base_vertex) = (given.vertices, given.base_vertex);
    (call.instances, call.base_instance) = (given.instances, given.base_instance);
    call.indices = given.indices.as_ref().map(|it| Indices {
        bytes: it.bytes,
        offset: 0,
        restart: it.restart,
    });
    for attribute in &given.attributes {
        let fetch = &mut call.attributes[usize::from(attribute.location)];
        *fetch = attribute.element().map(Into::into).unwrap_or_default();
        fetch.divisor = attribute.per_instance.into();
    }
    given.feedback.iter().for_each(|it| call.feedback[usize::from(it.buffer)].bytes = it.bytes);
    let mut draw = Draw::new(call, given.size);
    (draw.topology, draw.patch_vertices) = (given.primitives(), given.patch_vertices);
    (draw.layers, draw.viewports) = (given.layers, given.viewports.clone());
    draw.depth =
        given.depth.then_some(DepthTest { clear: given.depth_clear, compare: given.depth_test });
    Request::new(&case.name, Work::Draw(draw.into()))
}

/// The capture, and what the source was asked for.
fn capture(case: &Case, request: &Request) -> Result<(Case, Asked), Error> {
    let live = Live { case, asked: RefCell::default() };
    let line = with_guest(case, |guest| request.capture(guest, &live))?.line;
    Ok((Case::from_json(line.as_bytes()).expect("a capture is a case"), live.asked.into_inner()))
}

/// The capture gives the case's own results, wherever it has the place.
fn replays(case: &Case) -> Outcome {
    let mut request = request(case);
    let (mut captured, _) = capture(case, &request)?;
    if captured.notes.iter().any(|it| it.contains("raw pointers")) {
        request.memory.extend(case.memory.iter().map(|it| it.address..it.end()));
        captured = capture(case, &request)?.0;
    }
    assert!(captured.notes.iter().all(|it| it.contains("raw pointers")), "{:?}", captured.notes);
    if let (Some(own), Some(given)) = (&mut captured.draw, &case.draw) {
        assert!(own.targets.iter().zip(&given.targets).all(|(own, given)| own.kind == given.kind));
        own.targets.clone_from(&given.targets);
    }
    for mut expectation in case.expect.iter().cloned() {
        let Place::Memory(address) = expectation.from else {
            captured.expect.extend(captured.bytes_at(expectation.from).and(Some(expectation)));
            continue;
        };
        let (start, data) = (address + expectation.offset as u64, expectation.data.clone());
        for range in &captured.memory {
            let (first, end) =
                (start.max(range.address), range.end().min(start + data.len() as u64));
            if first < end {
                (expectation.from, expectation.offset) =
                    (Place::Memory(range.address), (first - range.address) as usize);
                expectation.data =
                    data[(first - start) as usize..(end - start) as usize].to_vec().into();
                captured.expect.push(expectation.clone());
            }
        }
    }
    check_case(&captured)
}

fn only_what_the_reflection_names_is_read() -> Outcome {
    let code =
        "MOV R0, c[0x0][0x310]; MOV R1, c[0x0][0x314]; MOV R2, c[0x3][0x14]; STG.E [R0], R2; EXIT";
    let mut case = build::compute(code, &[1; 0x1000]);
    build::describe_storage(&mut case.stages[0], 0, build::STORAGE_ADDRESS + 0x1110, 4);
    for buffer in [3, 4] {
        build::set_constants(&mut case.stages[0], buffer, 0, &[7; 0x100]);
    }
    let (captured, asked) = capture(&case, &request(&case))?;
    let asked_of =
        |buffer| Vec::from_iter(asked.iter().filter(|it| it.0 == buffer).map(|it| (it.1, it.2)));
    assert_eq!(asked_of(Buffer::Constants(Stage::Compute, 3)), [(0, 0x20)]);
    assert_eq!(asked_of(Buffer::Constants(Stage::Compute, 4)), []);
    assert_eq!(asked_of(Buffer::Memory), [(build::STORAGE_ADDRESS + 0x1100, 0xf00)]);
    assert_eq!(Vec::from_iter(captured.stages[0].cbufs.keys().copied()), [0, 3]);
    Ok(())
}

/// Reads attributes 0 and 1.
fn two_attributes() -> Case {
    let header = Header::builder(ShaderType::Vertex).inputs(0x80..0xa0).outputs(0x70..0x80).build();
    let code = "ALD.64 R0, a[0x80]; ALD.64 R2, a[0x90]; AST.128 a[0x70], R0; EXIT";
    let mut case = build::draw(vec![build::program(Some(header), code)]);
    let attribute = |location| VertexAttribute {
        format: Some(ImageFormat::R8ui),
        per_instance: location == 1,
        ..VertexAttribute::new(location, VertexInput::Uint, Vec::from_iter(10..20).into())
    };
    case.draw.as_mut().expect("it draws").attributes =
        vec![attribute(0), attribute(1), attribute(2)];
    case
}

fn indices_and_instances_reach_their_elements() -> Outcome {
    let mut case = two_attributes();
    let indices =
        heaviside_case::Indices { bytes: 1, restart: Some(255), data: vec![6, 255, 4].into() };
    case.draw.as_mut().expect("it draws").indices = Some(indices);
    let mut request = request(&case);
    let Work::Draw(draw) = &mut request.work else { unreachable!() };
    (draw.call.base_vertex, draw.call.base_instance, draw.call.instances) = (-2i32 as u32, 1, 3);
    draw.call.attributes[1].divisor = 2;
    let draw = capture(&case, &request)?.0.draw.expect("it draws");
    let indices = Vec::from_iter(draw.indices.iter().flat_map(|it| it.iter()));
    assert_eq!((draw.base_vertex, indices), (0, vec![Some(4), None, Some(2)]));
    let reds = draw.attributes.iter().map(|it| Vec::from_iter(it.data.iter().copied().step_by(16)));
    assert_eq!(Vec::from_iter(reds), [vec![0, 0, 12, 13, 14], vec![0, 11, 11, 12]]);
    Ok(())
}

fn an_answer_that_the_data_contradicts_is_noted() -> Outcome {
    let code = "MOV R0, c[0x0][0x310]; MOV R1, c[0x0][0x314]; TLD.LZ R2, RZ, RZ, 0x8, 1D, 0x1; STG.E [R0], R2; EXIT";
    let mut case = build::compute(code, &[0]);
    let integers = heaviside_case::TextureFormat::Color(ImageFormat::R32ui);
    let texture = heaviside_case::Texture::new(heaviside::TextureType::D1, integers, [1; 3]);
    case.textures.push(heaviside_case::Texture { data: Bytes::from_words([5]), ..texture });
    // By default, a frontend takes every texture for one of floats.
    let careless =
        GuestState { code: [case.stages[0].code.to_vec(), Vec::new()], ..GuestState::default() };
    let guest = GuestPipeline::link([(Stage::Compute, &careless as &dyn Environment)]);
    let notes =
        request(&case).capture(&guest, &Live { case: &case, asked: RefCell::default() })?.notes;
    assert!(matches!(&notes[..], [one] if one.contains("TextureKinds")), "{notes:?}");
    Ok(())
}

fn too_much_or_too_little_data_is_refused() -> Outcome {
    let mut case = two_attributes();
    case.draw.as_mut().expect("it draws").vertices = u32::MAX;
    let (error, wanted) = (
        capture(&case, &request(&case)).err(),
        "with attribute 0, the capture has more than 30 MiB of data",
    );
    assert_eq!(error.map(|it| it.to_string()).as_deref(), Some(wanted));

    let indices = heaviside_case::Indices { bytes: 2, restart: None, data: vec![0; 4].into() };
    case.draw.as_mut().expect("it draws").indices = Some(indices);
    let error = capture(&case, &request(&case)).err();
    assert!(
        matches!(&error, Some(Error::Invalid(why)) if why.contains("indices: 4 bytes")),
        "{error:?}"
    );
    Ok(())
}
