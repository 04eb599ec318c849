//! Warps and barriers on each kind of host: what they compute, cost and report.

use heaviside::{Differences, ErrorKind, HostProfile, Stage, Traits, Translator};
use heaviside_eval::{Error, JUNK, Machine, Memory};
use heaviside_ir::{Module, Op, Value};
use heaviside_tests::{Outcome, build, spirv_val, trials};
use libtest_mimic::Trial;

use crate::engines::{evaluate, exact_translator, host, interpret, translate};

const WIDTHS: [u32; 6] = [4, 8, 16, 32, 64, 128];
const MAX_THREADS: usize = 192;

pub fn trials() -> Vec<Trial> {
    trials![
        every_width_has_whole_warps,
        one_module_serves_32_and_64_lanes,
        warps_hold_under_divergence,
        lanes_that_leave_in_different_rounds_stay_apart,
        a_barrier_after_an_exit_is_reached_by_all,
        a_launch_may_choose_the_largest_workgroup,
        uniform_barriers_cost_nothing,
        the_lock_starts_free,
        narrow_graphics_stages_say_so,
        a_patch_meets_after_an_exit_but_not_in_an_uneven_loop,
        the_evaluator_stops_what_would_hang_a_host,
    ]
    .into()
}

/// A compute module in which `thread` is the thread's index, and which stores `result`.
fn kernel(workgroup: &str, body: &str) -> Outcome<Module> {
    let text = format!(
        ".workgroup_size {workgroup}\n.shared_words {MAX_THREADS}\n.buffer buf0, descriptor(c[0x0][0x310])
        thread = input local_index\n{body}\nstore.b32 buf0, thread, result"
    );
    Ok(text.parse()?)
}

fn run(machine: Machine, module: &Module) -> Outcome<Vec<u32>> {
    evaluate(machine, module, &build::compute("EXIT", &[0; MAX_THREADS]))
}

/// A valid translation's IR, and what it reports.
fn lower(profile: HostProfile, module: &Module) -> Outcome<(Module, heaviside::Reflection)> {
    let mut translator = exact_translator(profile, true);
    let shader = translator.compile_ir(module)?;
    spirv_val(&shader)?;
    Ok((translator.last_ir().clone(), shader.reflection().clone()))
}

/// Checks that the module gives `expected` as it is, and once lowered for each width.
fn check_widths(module: &Module, expected: impl Fn(u32) -> u32) -> Outcome {
    let threads = module.interface.workgroup_size.iter().product();
    let mut expected: Vec<_> = (0..threads).map(expected).collect();
    expected.resize(MAX_THREADS, 0);
    assert_eq!(run(Machine::guest(), module)?, expected, "before lowering");
    for lanes in WIDTHS {
        let (lowered, reflection) = lower(host(lanes), module)?;
        let scatters_threads = lanes < 32 || threads.is_multiple_of(lanes);
        let machine = Machine { scatters_threads, ..Machine::with_lanes(lanes) };
        assert_eq!(run(machine, &lowered)?, expected, "{lanes} lanes");
        assert!(!reflection.differences.contains(Differences::NARROW_WARP));
    }
    Ok(())
}

/// A bit for each of the `threads` in the warp of `thread` that is `wanted`.
fn ballot(thread: u32, threads: u32, wanted: impl Fn(u32) -> bool) -> u32 {
    let warp = thread & !31..threads.min((thread | 31) + 1);
    warp.filter(|&other| wanted(other)).map(|other| 1 << (other % 32)).sum()
}

fn every_width_has_whole_warps() -> Outcome {
    let body = "
        x = input local_id[0]
        y = input local_id[1]
        z = input local_id[2]
        xy = insert x, y, 8, 8
        place = insert xy, z, 16, 8
        lane = lane_id
        other = ixor lane, 5
        moved = shuffle place, other
        low = ult thread, 70
        voters = ballot low
        all = vote_all low
        any = vote_any low
        a = select all, 0x100, 0
        b = select any, 0x200, 0
        c = ior a, b
        d = iadd moved, voters
        result = ixor c, d";
    for [x, y, z] in [[128, 1, 1], [6, 8, 4], [104, 1, 1]] {
        check_widths(&kernel(&format!("{x}, {y}, {z}"), body)?, |thread| {
            let other = thread ^ 5;
            let moved = (other % x) | (other / x % y) << 8 | (other / x / y) << 16;
            let voters = ballot(thread, x * y * z, |voter| voter < 70);
            let votes = u32::from(thread < 64) << 8 | u32::from(thread < 96) << 9;
            moved.wrapping_add(voters) ^ votes
        })?;
    }
    Ok(())
}

fn one_module_serves_32_and_64_lanes() -> Outcome {
    let body = "y = input local_id[1]\nheight = input workgroup_size[1]\nlow = ult y, 5
        voters = ballot low\nrow = shuffle y, 31\nsum = iadd voters, row\nresult = iadd sum, height";
    let (lowered, _) = lower(HostProfile::desktop(), &kernel("8, 16, 1", body)?)?;
    assert_eq!(lowered.interface.workgroup_size, [128, 1, 1], "only then are subgroups full");
    let expected =
        |thread| ballot(thread, 128, |it| it / 8 < 5).wrapping_add((thread | 31) / 8 + 16);
    for lanes in [32, 64] {
        let machine = Machine { scatters_threads: true, ..Machine::with_lanes(lanes) };
        assert_eq!(run(machine, &lowered)?[..128], Vec::from_iter((0..128).map(expected)));
    }
    Ok(())
}

fn warps_hold_under_divergence() -> Outcome {
    let body = "
        rounds = ushr thread, 3
        loop
            round = phi 0, next
            sum = phi 0, total
            done = ieq round, rounds
            if done
                peers = ballot true
                last = ixor peers, sum
                break
            end
            kind = iand thread, 3
            switch kind
            case 0
                continue
            case 1, 2
                inner = ballot true
            default
            end
            seen = phi inner, 1
            more = iadd sum, seen
        continuing
            total = phi sum, more
            next = iadd round, 1
        end
        result = phi last";
    check_widths(&kernel("75, 1, 1", body)?, |thread| {
        let seen = |round| match thread % 4 {
            0 => 0,
            3 => 1,
            _ => ballot(thread, 75, |other| other / 8 > round && matches!(other % 4, 1 | 2)),
        };
        let sum = (0..thread / 8).map(seen).fold(0, u32::wrapping_add);
        sum ^ ballot(thread, 75, |other| other / 8 == thread / 8)
    })
}

/// The way out holds a loop with a token of its own, and an irreducible loop follows.
fn lanes_that_leave_in_different_rounds_stay_apart() -> Outcome {
    let code = "S2R R0, SR_TID.X; LOP.AND R1, R0, 1; PBK after
        top: ISETP.NE.AND P0, PT, R1, RZ, PT; IADD R1, R1, -1; @P0 BRA top
            MOV R3, R0; PBK out
            inner: VOTE.ANY R2, PT, PT; IADD R3, R3, -4; ISETP.LT.AND P1, PT, R3, RZ, PT
                @P1 BRK; BRA inner
            out: BRK
        after: @P1 BRA second
        first: IADD R3, R3, 1
        second: IADD R3, R3, 1; ISETP.LT.AND P1, PT, R3, RZ, PT; @P1 BRA first
        ISCADD R4.CC, R0, c[0x0][0x310], 2; IADD.X R5, RZ, c[0x0][0x314]; STG.E [R4], R2; EXIT";
    let mut case = build::compute(code, &[0; 4]);
    case.stages[0].workgroup = Some([4, 1, 1]);
    let expected = [0b0101, 0b1010, 0b0101, 0b1010];
    assert_eq!(interpret(&case)?, expected);
    for lanes in WIDTHS {
        let mut translator = exact_translator(host(lanes), true);
        translate(&mut translator, &case)?;
        assert_eq!(evaluate(Machine::with_lanes(lanes), translator.last_ir(), &case)?, expected);
    }
    Ok(())
}

fn a_barrier_after_an_exit_is_reached_by_all() -> Outcome {
    let body = "
        leaves = ule 150, thread
        if leaves
            return
        end
        store.b32 shared, thread, thread
        odd = iand thread, 1
        is_odd = ine odd, 0
        count = barrier_count is_odd
        other = isub 149, thread
        word = load.b32 shared, other
        result = iadd word, count";
    check_widths(&kernel("192, 1, 1", body)?, |thread| if thread < 150 { 224 - thread } else { 0 })
}

fn a_launch_may_choose_the_largest_workgroup() -> Outcome {
    let mut module = kernel("1, 1, 1", "result = shuffle thread, 1")?;
    assert_eq!(lower(host(8), &module)?.0.interface.scratch_words, 2 * 32);
    module.interface.specialized = true;
    let (mut lowered, _) = lower(host(8), &module)?;
    lowered.interface.workgroup_size = [1024, 1, 1];
    assert_eq!(run(Machine::with_lanes(8), &lowered)?[160..], [161; 32]);
    Ok(())
}

fn uniform_barriers_cost_nothing() -> Outcome {
    struct Copies(bool);
    impl heaviside::Observer for Copies {
        fn phase_ended(&mut self, phase: heaviside::Phase, _: Option<&dyn std::fmt::Display>) {
            self.0 |= phase == heaviside::Phase::Warps;
        }
    }
    for (bound, is_copied) in [("workgroup_id[0]", false), ("local_id[0]", true)] {
        let body = format!(
            "rounds = input {bound}
            loop
                round = phi 0, next
                works = ult thread, round
                if works
                    store.b32 shared, thread, round
                end
                barrier
                done = ieq round, rounds
                if done
                    break
                end
            continuing
                next = iadd round, 1
            end
            result = load.b32 shared, 0"
        );
        let mut copies = Copies(false);
        exact_translator(host(8), true)
            .compile_ir_observed(&kernel("64, 1, 1", &body)?, &mut copies)?;
        assert_eq!(copies.0, is_copied, "{bound}");
    }
    Ok(())
}

fn the_lock_starts_free() -> Outcome {
    let mut module = kernel("1, 1, 1", "result = atomic.exchange.b32 scratch, 0, 1")?;
    module.interface.scratch_words = 1;
    assert_eq!(run(Machine::with_lanes(32), &module)?[0], JUNK);
    assert_eq!(run(Machine::with_lanes(32), &lower(host(32), &module)?.0)?[0], 0);
    Ok(())
}

fn narrow_graphics_stages_say_so() -> Outcome {
    let mut without_subgroups = host(32);
    without_subgroups.subgroups.stages = 1 << Stage::Compute.code();
    let bodies = [("iand lane, 3", false), ("iand lane, 7", true), ("shuffle 1, lane", true)];
    for (body, needs_warp) in bodies {
        let text = format!(".stage fragment\nlane = lane_id\nx = {body}\noutput uint_color[0], x");
        let hosts = [(host(8), true), (without_subgroups.clone(), true), (host(64), false)];
        for (profile, is_narrow) in hosts {
            let has_subgroups = profile != without_subgroups;
            let (_, reflection) = lower(profile, &text.parse()?)?;
            let reports = reflection.differences.contains(Differences::NARROW_WARP);
            assert_eq!(reports, needs_warp && is_narrow, "{body}");
            assert_eq!(reflection.traits.contains(Traits::SUBGROUPS), has_subgroups);
        }
    }
    Ok(())
}

fn a_patch_meets_after_an_exit_but_not_in_an_uneven_loop() -> Outcome {
    let patch = |before: &str, jump: &str, after: &str| {
        format!(
            ".stage tess_control\n.output_vertices 3\nid = input invocation_id\nlast = ieq id, 2
            {before}\nif last\n{jump}\nend\nbarrier\noutput varying[0], 1.0, id\n{after}"
        )
        .parse::<Module>()
    };
    let (lowered, _) = lower(host(32), &patch("", "return", "")?)?;
    let first = |op: Op| lowered.function.iter().position(|(_, inst)| inst.op == op);
    assert!(first(Op::Barrier).is_some() && first(Op::Barrier) < first(Op::If));

    let refusal = Translator::default().compile_ir(&patch("loop", "break", "continuing\nend")?);
    assert_eq!(refusal.err().map(|error| error.kind()), Some(ErrorKind::Unsupported));
    Ok(())
}

fn the_evaluator_stops_what_would_hang_a_host() -> Outcome {
    let machine = Machine { step_budget: 1000, ..Machine::with_lanes(8) };
    let stop = |body: &str| -> Outcome<_> {
        let module = kernel("16, 1, 1", &format!("result = ineg thread\n{body}"))?;
        let barrier = module.function.iter().find(|(_, inst)| inst.op == Op::Barrier);
        let outcome = machine.dispatch(&module, [1; 3], &mut Memory::default());
        Ok((outcome, barrier.map_or(Value::NONE, |(value, _)| value)))
    };
    let (outcome, barrier) = stop("low = ult thread, 8\nif low\nbarrier\nend")?;
    assert_eq!(outcome, Err(Error::DivergentBarrier(barrier)));
    let spin = "never = ult 99, thread\nloop\nif never\nbreak\nend\ncontinuing\nend";
    assert_eq!(stop(spin)?.0, Err(Error::OutOfSteps));
    Ok(())
}
