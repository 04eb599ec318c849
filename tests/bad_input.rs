//! Each stated limit, on a small stack, and bad input that fuzzing has found to matter.

use std::fmt::Write;

use heaviside::{
    Attribute, CbufSlot, CodePart, Environment, Error, ErrorKind, Features, FeedbackSlot,
    HostProfile, Limit, Limits, Options, Shader, Stage, Switch, TextureHandles, Translator,
};
use heaviside_isa::assemble;
use heaviside_isa::header::{Header, ShaderType};
use heaviside_tests::{Outcome, build, run_trials, spirv_val, trials};

const SMALL_STACK: usize = 256 * 1024;

/// A compute program, served in pages that split its words. Its jump tables hold zeros.
struct Paged(Vec<u8>);

impl Environment for Paged {
    fn code(&self, _: CodePart, offset: u32) -> &[u8] {
        const PAGE: usize = 1001;
        let rest = self.0.get(offset as usize..).unwrap_or_default();
        &rest[..rest.len().min(PAGE - offset as usize % PAGE)]
    }

    fn constant(&self, _: CbufSlot) -> Option<u32> {
        Some(0)
    }

    fn local_memory_bytes(&self) -> u32 {
        4096
    }
}

fn translate(assembly: &str, limits: Limits) -> Result<Shader, Error> {
    let code = assemble(assembly).unwrap().into_iter().flat_map(u64::to_le_bytes).collect();
    let mut options = Options::default();
    options.limits = limits;
    let run = move || {
        Translator::new(HostProfile::desktop(), options).translate(Stage::Compute, &Paged(code))
    };
    std::thread::Builder::new().stack_size(SMALL_STACK).spawn(run).unwrap().join().unwrap()
}

fn repeated(count: u32, mut line: impl FnMut(u32) -> String) -> String {
    (0..count).fold(String::new(), |mut text, n| {
        writeln!(text, "{}", line(n)).unwrap();
        text
    })
}

/// A program of size `fits` is translated, and one of the next size is refused for this limit.
fn check_limit(
    limit: Limit,
    limits: Limits,
    fits: u32,
    program: impl Fn(u32) -> String,
) -> Outcome {
    let shader = translate(&program(fits), limits)?;
    let error = translate(&program(fits + 1), limits).expect_err("it is over the limit");
    assert_eq!(error.kind(), ErrorKind::OverLimit(limit), "{error}");
    assert!(error.to_string().contains(limit.name()), "{error}");
    spirv_val(&shader)
}

fn limits(change: impl FnOnce(&mut Limits)) -> Limits {
    let mut limits = Limits::default();
    change(&mut limits);
    limits
}

fn a_stage_that_cannot_emit_is_refused_in_a_loop_too() -> Outcome {
    let error = translate("again: OUT.EMIT R9, R9, RZ; @P0 BRA again; EXIT", Limits::default());
    assert_eq!(
        error.expect_err("it is no geometry program").location().map(|it| it.address),
        Some(8)
    );
    Ok(())
}

fn code_is_limited() -> Outcome {
    let program = |count| repeated(count, |_| "NOP".into()) + "EXIT";
    check_limit(Limit::CodeBytes, limits(|limits| limits.code_bytes = 3200), 299, program)
}

fn tokens_are_limited() -> Outcome {
    let program = |count| repeated(count, |_| "SSY end".into()) + "end: EXIT";
    check_limit(Limit::TokenDepth, Limits::default(), Limits::default().token_depth, program)
}

fn nested_loops(depth: u32) -> String {
    let headers =
        repeated(depth, |n| format!("h{n}: LDS R0, [R0]; ISETP.NE.AND P0, PT, R0, RZ, PT"));
    headers + &repeated(depth, |n| format!("@P0 BRA h{}", depth - 1 - n)) + "EXIT"
}

fn loops_are_limited() -> Outcome {
    check_limit(Limit::LoopDepth, Limits::default(), Limits::default().loop_depth, nested_loops)
}

fn jump_table(entries: u32) -> String {
    format!(
        "S2R R0, SR_CTAID.X; IMNMX.U32 R0, R0, {:#x}, PT; SHL R0, R0, 0x2; LDC R0, c[0x1][R0]; BRX R0, 0x0; EXIT",
        entries - 1
    )
}

fn tables_are_limited() -> Outcome {
    check_limit(Limit::TableEntries, Limits::default(), Limits::default().table_entries, jump_table)
}

/// Each table is reached only through the one before. They hold zeros, so each branch names its case.
fn tables_in_a_row_take_linear_time() -> Outcome {
    const TABLES: u32 = 3000;
    let table = |n| {
        let bound = if n % 50 == 0 { "LOP.AND R0, R0, 1" } else { "IMNMX.U32 R0, R0, 1, PT" };
        format!("LDS R0, [RZ]; {bound}; SHL R0, R0, 2; LDC R0, c[0x1][R0]; BRX R0, n{n}; n{n}:")
    };
    spirv_val(&translate(&(repeated(TABLES, table) + "EXIT"), Limits::default())?)
}

fn doubling_calls(depth: u32) -> String {
    "CAL f0; EXIT\n".to_owned()
        + &repeated(depth, |n| format!("f{n}: CAL f{0}; CAL f{0}; RET", n + 1))
        + &format!("f{depth}: RET")
}

fn inlining_is_limited() -> Outcome {
    check_limit(Limit::InlinedInstructions, Limits::default(), 16, doubling_calls)
}

fn ir_is_limited() -> Outcome {
    let program = |count| {
        "S2R R0, SR_CTAID.X\n".to_owned() + &repeated(count, |_| "IMUL R0, R0, R0".into()) + "EXIT"
    };
    // Besides the products there are the function's four fixed instructions, and the input.
    check_limit(Limit::IrSize, limits(|limits| limits.ir_size = 1005), 1000, program)
}

/// None of these would end in good time, if a limit were only checked once the work is done.
fn a_refusal_does_not_wait_for_the_end() -> Outcome {
    for (limit, program) in [
        (Limit::CodeBytes, "BRA 0x7ffff0".into()),
        (Limit::TokenDepth, "again: CAL again; EXIT".into()),
        (Limit::LoopDepth, nested_loops(10_000)),
        (Limit::TableEntries, jump_table(1 << 19)),
        (Limit::InlinedInstructions, doubling_calls(100)),
    ] {
        let error = translate(&program, Limits::default()).expect_err(limit.name());
        assert_eq!(error.kind(), ErrorKind::OverLimit(limit), "{error}");
    }
    Ok(())
}

/// Up to size `fits` a program's textures have descriptors of their own, and then one needs the pool.
fn check_pool(fits: u32, program: impl Fn(u32) -> String) -> Outcome {
    for size in [fits, fits + 1] {
        let shader = translate(&(program(size) + "EXIT"), Limits::default())?;
        let mut handles = shader.reflection().textures.iter().map(|texture| &texture.handles);
        assert_eq!(handles.any(|it| matches!(it, TextureHandles::Pool { .. })), size > fits);
        spirv_val(&shader)?;
    }
    Ok(())
}

fn many_handles_go_through_the_pool() -> Outcome {
    const SAMPLE: &str = "TEX.B.LZ R0, R0, R4, 0x0, 2D, 0x1; STS [RZ], R0\n";
    check_pool(512, |count| repeated(count, |n| format!("MOV R4, c[0x2][{}]; {SAMPLE}", 4 * n)))?;
    for (buffer, most) in [(0, 256), (2, 1024)] {
        check_pool(most, |count| {
            let index = format!("LDS R4, [RZ]; IMNMX.U32 R4, R4, {}, PT", count - 1);
            format!("{index}; SHL R4, R4, 0x2; LDC R4, c[{buffer}][R4]; {SAMPLE}")
        })?;
    }
    check_pool(8, |count| {
        let choose =
            |n| format!("ISETP.NE.AND P0, PT, R1, {n}, PT; SEL R4, R4, c[0x2][{}], P0", 4 * n);
        "LDS R1, [RZ]; MOV R4, c[0x2][0x0]\n".to_owned() + &repeated(count, choose) + SAMPLE
    })
}

fn many_local_words_stay_in_memory() -> Outcome {
    for (words, stays) in [(512, false), (513, true)] {
        let stores = repeated(words, |n| format!("LDS R0, [R0]; STL [{}], R0", 4 * n));
        let loads = repeated(words, |n| format!("LDL R0, [{}]; STS [R0], R0", 4 * n));
        let shader = translate(&(stores + &loads + "EXIT"), Limits::default())?;
        // `OpVariable`, in the storage class `Private`.
        let is_local = |words: &[u32]| (words[0], words[3]) == (4 << 16 | 59, 6);
        assert_eq!(shader.spirv().windows(4).any(is_local), stays);
        spirv_val(&shader)?;
    }
    Ok(())
}

fn deep_ifs_come_out_shallow() -> Outcome {
    const DEPTH: u32 = 3000;
    let opens = repeated(DEPTH, |n| {
        format!("SSY j{n}; LDS R0, [R0]; ISETP.NE.AND P0, PT, R0, RZ, PT; @P0 SYNC")
    });
    let closes = repeated(DEPTH, |n| format!("SYNC; j{}: STS [R0], R0", DEPTH - 1 - n));
    let shader = translate(&(opens + &closes + "EXIT"), Limits::default())?;
    // Each `OpSelectionMerge` opens a construct, which the label that it names closes.
    let (mut open, mut deepest, mut words) = (Vec::new(), 0, &shader.spirv()[5..]);
    while let [head, first, ..] = *words {
        match head & 0xffff {
            247 => open.push(first),
            248 if open.last() == Some(&first) => drop(open.pop()),
            _ => {}
        }
        deepest = deepest.max(open.len());
        words = &words[head as usize >> 16..];
    }
    assert!((2..40).contains(&deepest), "ifs nest {deepest} deep");
    Ok(())
}

fn an_error_names_its_instruction() -> Outcome {
    let error = translate("NOP; SYNC", Limits::default()).unwrap_err();
    let location = error.location().unwrap();
    assert_eq!((error.kind(), error.stage()), (ErrorKind::InvalidCode, Some(Stage::Compute)));
    assert_eq!(
        (location.address, location.word, location.disassembly.as_str()),
        (0x10, 0xf0f8_0000_0007_000f, "SYNC")
    );
    let error = translate("S2R R0, SR_CTAID.X; BRX R0, 0x0", Limits::default()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unsupported);
    Ok(())
}

/// A vertex program whose position's x and y are captured.
struct Captured(Vec<u8>, [FeedbackSlot; 2]);

impl Environment for Captured {
    fn code(&self, _: CodePart, offset: u32) -> &[u8] {
        self.0.get(offset as usize..).unwrap_or_default()
    }

    fn switch(&self, switch: Switch) -> bool {
        switch == Switch::TransformFeedback
    }

    fn feedback(&self, attribute: Attribute) -> Option<FeedbackSlot> {
        Some(self.1[usize::from(attribute.within(Attribute::POSITION, 2)?)])
    }
}

fn capture(slots: [FeedbackSlot; 2]) -> Result<Shader, Error> {
    let header = Header::builder(ShaderType::Vertex).outputs(0x70..0x80).build();
    let code = build::program(Some(header), "EXIT").code.to_vec();
    Translator::default().translate(Stage::Vertex, &Captured(code, slots))
}

const SLOT: FeedbackSlot = FeedbackSlot { buffer: 0, stream: 0, offset: 0, stride: 8 };

fn feedback_slots_must_be_in_range_and_agree() -> Outcome {
    let next = FeedbackSlot { offset: 4, ..SLOT };
    for second in [
        SLOT,
        FeedbackSlot { buffer: 4, ..next },
        FeedbackSlot { buffer: 1, stream: 4, ..next },
        FeedbackSlot { offset: 6, ..next },
        FeedbackSlot { offset: 512, ..next },
        FeedbackSlot { offset: 0x804, ..next },
        FeedbackSlot { stride: 12, ..next },
        FeedbackSlot { buffer: 1, stride: 10, ..next },
    ] {
        let kind = capture([SLOT, second]).map(drop).map_err(|error| error.kind());
        assert_eq!(kind, Err(ErrorKind::InvalidState), "{second:?}");
    }
    spirv_val(&capture([SLOT, next])?)
}

fn a_vertex_stage_feeds_only_the_first_stream() -> Outcome {
    let features = |stream| {
        let slots = [0, 4].map(|offset| FeedbackSlot { stream, offset, ..SLOT });
        capture(slots).map(|shader| shader.reflection().features)
    };
    assert!(features(0)?.contains(Features::TRANSFORM_FEEDBACK));
    assert!(!features(1)?.contains(Features::TRANSFORM_FEEDBACK));
    Ok(())
}

fn an_endless_program_may_hold_the_interlock() -> Outcome {
    let header = Header::builder(ShaderType::Fragment).build();
    let code = "top: S2R R0, SR_ORDERING_TICKET; STG.E [R2], R0; BRA top";
    let case = build::draw(vec![build::program(Some(header), code)]);
    let mut profile = HostProfile::desktop();
    profile.features |= Features::FRAGMENT_INTERLOCK;
    let shader = Translator::new(profile, Options::default())
        .translate(Stage::Fragment, &case.environments().next().unwrap())?;
    assert!(shader.reflection().features.contains(Features::FRAGMENT_INTERLOCK));
    spirv_val(&shader)
}

fn a_run_time_handle_takes_a_level_and_its_minimum() -> Outcome {
    let code = "LDS R4, [RZ]; TEX.B.LL.LC R0, R0, R4, 0x0, 2D, 0x1; STS [RZ], R0; EXIT";
    spirv_val(&translate(code, Limits::default())?)
}

fn main() {
    run_trials(trials![
        a_stage_that_cannot_emit_is_refused_in_a_loop_too,
        code_is_limited,
        tokens_are_limited,
        loops_are_limited,
        tables_are_limited,
        tables_in_a_row_take_linear_time,
        inlining_is_limited,
        ir_is_limited,
        a_refusal_does_not_wait_for_the_end,
        many_handles_go_through_the_pool,
        many_local_words_stay_in_memory,
        deep_ifs_come_out_shallow,
        an_error_names_its_instruction,
        feedback_slots_must_be_in_range_and_agree,
        a_vertex_stage_feeds_only_the_first_stream,
        an_endless_program_may_hold_the_interlock,
        a_run_time_handle_takes_a_level_and_its_minimum,
    ])
}
