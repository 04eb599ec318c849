//! Texts for a debugger's window, replacements, and captures.

use std::ffi::CString;
use std::fs;

use heaviside_case::Case;
use heaviside_tests::fixture_path;

use super::*;

fn text(
    call: impl FnOnce(*mut *mut HeavisideText) -> HeavisideStatus,
) -> Result<String, HeavisideStatus> {
    let mut text = std::ptr::dangling_mut();
    let status = call(&mut text);
    assert_eq!(text.is_null(), status != Ok);
    let text = (status == Ok).then(|| unsafe { Box::from_raw(text) }).ok_or(status)?;
    let copy =
        unsafe { CStr::from_ptr(heaviside_text_string(Some(&text))) }.to_str().unwrap().to_owned();
    heaviside_text_free(Some(text));
    Result::Ok(copy)
}

#[test]
fn a_stage_is_listed_explained_and_replaced() {
    let case = build::compute("MOV R0, c[0x3][0x0]; LDG.E R0, [R0]; STG.E [R0], R0; EXIT", &[0]);
    let (stage, folder) = (case.environments().next().unwrap(), tempfile::tempdir().unwrap());
    let (guest, compute, mut translator, mut hash) =
        (&mirror(&stage), Stage::Compute.code(), null_mut(), 0);
    unsafe {
        assert_eq!(
            heaviside_translator_new(&Default::default(), &Default::default(), &mut translator),
            Ok
        );
        assert_eq!(heaviside_program_hash(compute, 0, guest, &mut hash), Ok);
        let listing = text(|it| heaviside_listing(compute, guest, it)).unwrap();
        assert!(listing.contains(&format!(".program compute {hash:016x}")), "{listing}");
        let ir = text(|it| heaviside_ir_text(translator.as_mut(), compute, guest, it)).unwrap();
        assert!(ir.contains("; 0x0018"), "{ir}");
        let explain =
            || text(|it| heaviside_explain(translator.as_mut(), compute, guest, it)).unwrap();
        assert!(explain().contains("page table") && explain().contains("0x0010: LDG.E R0, [R0]"));

        let path = CString::new(folder.path().to_str().unwrap()).unwrap();
        for (replacement, is_used) in [("EXIT", true), ("EXITT", false)] {
            fs::write(folder.path().join(format!("{hash:016x}.sass")), replacement).unwrap();
            assert_eq!(
                heaviside_translator_set_replacements(translator.as_mut(), path.as_ptr()),
                Ok
            );
            let problems =
                text(|it| heaviside_replacement_problems(translator.as_ref(), it)).unwrap();
            assert_eq!(
                (explain().is_empty(), problems.is_empty()),
                (is_used, is_used),
                "{problems}"
            );
        }
        assert_eq!(text(|it| heaviside_listing(99, guest, it)), Err(InvalidArgument));
        heaviside_translator_free(Some(Box::from_raw(translator)));
    }
}

extern "C" fn read(
    user: *mut c_void,
    buffer: u32,
    stage: u32,
    index: u32,
    offset: u64,
    bytes: *mut u8,
    count: usize,
) -> usize {
    let case: &Case = unsafe { &*user.cast() };
    let data = match buffer {
        HEAVISIDE_CAPTURE_CONSTANTS => {
            &case.program(Stage::from_code(stage).unwrap()).unwrap().cbufs[&(index as u8)]
        }
        HEAVISIDE_CAPTURE_ATTRIBUTE => &case.draw.as_ref().unwrap().attributes[index as usize].data,
        _ => &case.textures[index as usize].data,
    };
    let (rest, bytes) =
        (&data[offset as usize..], unsafe { std::slice::from_raw_parts_mut(bytes, count) });
    bytes.iter_mut().zip(rest).map(|(to, from)| *to = *from).count()
}

extern "C" fn texture(_: *mut c_void, _: u32, shape: *mut HeavisideTextureShape) -> bool {
    unsafe { (*shape).extent = [2, 2, 1] };
    true
}

extern "C" fn bad_texture(_: *mut c_void, _: u32, shape: *mut HeavisideTextureShape) -> bool {
    unsafe { (*shape).format = 1000 };
    true
}

extern "C" fn sampler(_: *mut c_void, _: u32, words: *mut u32) -> bool {
    unsafe { *words.add(1) = 0x51 };
    true
}

#[test]
fn a_draw_is_captured_as_it_is_from_rust() {
    let cases = fs::read_to_string(fixture_path("captures/triangle.jsonl")).unwrap();
    let line = cases.split_inclusive('\n').next().unwrap();
    let case = Case::from_json(line.as_bytes()).unwrap();
    let guests = Vec::from_iter(case.environments());
    let mirrors = Vec::from_iter(guests.iter().map(mirror));
    let stages = [0, 1]
        .map(|it| HeavisideStage { stage: guests[it].stage().code(), environment: &mirrors[it] });
    let attributes = [0, 1].map(|location| HeavisideAttributeFetch {
        location,
        stride: 16,
        first_bits: [0, 32, 0, 0],
        bits: [32, 32, 0, 0],
        ..Default::default()
    });
    let call = HeavisideDrawCall {
        attributes: attributes.as_ptr(),
        attribute_count: 2,
        vertices: 3,
        instances: 1,
        ..sized!(HeavisideDrawCall)
    };
    let whole = HeavisideCapture {
        user: std::ptr::from_ref(&case).cast_mut().cast(),
        read: Some(read),
        texture: Some(texture),
        sampler: Some(sampler),
        call: &call,
        topology: heaviside::Topology::Triangles.code(),
        extent: [256, 256, 1],
        ..sized!(HeavisideCapture)
    };
    let capture = |capture| {
        text(|it| unsafe {
            heaviside_capture(c"triangle/night".as_ptr(), stages.as_ptr(), 2, &capture, it)
        })
    };
    assert_eq!(capture(whole).as_deref(), Result::Ok(line));
    assert_eq!(capture(HeavisideCapture { read: None, ..whole }), Err(InvalidArgument));
    assert_eq!(
        capture(HeavisideCapture { texture: Some(bad_texture), ..whole }),
        Err(InvalidArgument)
    );
    assert_eq!(
        capture(HeavisideCapture { call: null(), ..whole }),
        Err(HeavisideStatus::InvalidState)
    );
}
