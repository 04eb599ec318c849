//! Each way in which warps can differ is reported for code that it can affect, and not for its
//! harmless neighbours.

use heaviside::{Differences as D, HostProfile, Options, SpirvVersion, Subgroups, Translator};
use heaviside_tests::{Outcome, build, trials};
use libtest_mimic::Trial;

use crate::engines::{host, translate};

pub fn trials() -> Vec<Trial> {
    trials![
        paths_may_join_with_no_token,
        a_shuffle_may_read_an_inactive_lane,
        lanes_and_threads_agree_only_in_full_subgroups,
        a_stage_that_may_run_narrower_says_so,
        memory_may_be_shared_with_no_barrier,
        a_loop_may_wait_for_a_write,
    ]
    .into()
}

/// What a module reports. In its text `;` also ends a line.
fn reported(profile: HostProfile, text: &str) -> Outcome<D> {
    let mut translator = Translator::new(profile, Options::default());
    Ok(translator.compile_ir(&text.replace(';', "\n").parse()?)?.reflection().differences)
}

/// `t` is the thread's index, `u` a word that all threads agree on, and `r` the result.
fn kernel(workgroup: &str, body: &str) -> String {
    format!(
        ".workgroup_size {workgroup}; .shared_words 256; .buffer buf0, window(0); .buffer buf1, window(1)
        t = input local_index; u, _, _, _ = cbuf 3, 0; {body}; store.b32 buf0, t, r"
    )
}

fn check(difference: D, lanes: u32, bodies: &[(&str, bool)]) -> Outcome {
    for &(body, is_affected) in bodies {
        let found = reported(host(lanes), &kernel("64, 1, 1", body))?;
        assert_eq!(found.contains(difference), is_affected, "{lanes} lanes: {body}");
    }
    Ok(())
}

fn paths_may_join_with_no_token() -> Outcome {
    let (vote, store) = ("VOTE.ANY R2, PT, PT", "STG.E [R4], R0");
    let programs = [
        (format!("@P0 BRA join; {store}; join: {vote}"), true),
        (format!("@P1 BRA join; {store}; join: {vote}"), false),
        (format!("{vote}; @P0 BRA join; {store}; join: NOP"), false),
        (format!("SSY join; @P0 SYNC; {store}; SYNC; join: {vote}"), false),
        (format!("SSY after; @P0 BRA join; {store}; join: SYNC; after: {vote}"), false),
        (format!("SSY after; @P0 BRA join; {store}; join: {vote}; SYNC; after: NOP"), true),
        (
            format!(
                "@P0 BRA join; {store}; join: SSY after; @P1 SYNC; {store}; SYNC; after: {vote}"
            ),
            true,
        ),
        (
            format!(
                "PBK after; top: {vote}; IADD R0, R0, -1; ISETP.LT.AND P2, PT, R0, RZ, PT; @P2 BRK
                @P0 BRA join; STG.E [R4], R2; join: BRA top; after: NOP"
            ),
            true,
        ),
    ];
    for (body, is_affected) in programs {
        // Threads disagree on P0, and agree on P1.
        let code = format!(
            "S2R R0, SR_TID.X; ISETP.LT.AND P0, PT, R0, 5, PT; ISETP.EQ.AND P1, PT, RZ, c[0x3][0x0], PT
            ISCADD R4.CC, R0, c[0x0][0x310], 2; IADD.X R5, RZ, c[0x0][0x314]; {body}; STG.E [R4], R2; EXIT"
        );
        let mut case = build::compute(&code, &[0; 32]);
        case.stages[0].workgroup = Some([32, 1, 1]);
        let shader = translate(&mut Translator::new(host(32), Options::default()), &case)?;
        assert_eq!(
            shader.reflection().differences.contains(D::EARLY_REJOIN),
            is_affected,
            "{body}"
        );
    }
    Ok(())
}

fn a_shuffle_may_read_an_inactive_lane() -> Outcome {
    let bodies = [
        ("r = shuffle t, 3", false),
        ("p = ult u, 9; if p; x = shuffle t, 3; end; r = phi x, 0", false),
        ("p = ult t, 9; if p; x = shuffle t, 3; end; r = phi x, 0", true),
        ("p = ult t, 9; if p; return; end; r = shuffle t, 3", true),
        ("p = ult t, 9; if p; x = ballot true; end; r = phi x, 0", false),
    ];
    [8, 32].into_iter().try_for_each(|lanes| check(D::INACTIVE_LANE, lanes, &bodies))?;
    assert!(
        reported(host(32), &kernel("40, 1, 1", "r = shuffle t, 3"))?.contains(D::INACTIVE_LANE)
    );
    for (condition, is_affected) in [("u", false), ("x", true)] {
        let text = format!(
            ".stage fragment; u, _, _, _ = cbuf 3, 0; x = input varying[0]; p = ult {condition}, 9
            if p; y = ddx x; end; r = phi y, 0; output color[0], r"
        );
        assert_eq!(reported(host(32), &text)?.contains(D::INACTIVE_LANE), is_affected);
    }
    Ok(())
}

fn lanes_and_threads_agree_only_in_full_subgroups() -> Outcome {
    let mut older = host(32);
    older.spirv = SpirvVersion::V1_5;
    let launches = [
        (host(32), "8, 8, 1", false),
        (host(64), "8, 4, 1", true),
        (host(32), "40, 1, 1", true),
        (host(32), "64, 1, 1; .specialized", true),
        (host(8), "40, 1, 1; .specialized", false),
        (HostProfile::desktop(), "8, 8, 1", false),
        (HostProfile::desktop(), "8, 4, 1", true),
        (older, "64, 1, 1", true),
    ];
    for (profile, workgroup, is_affected) in launches {
        let found = reported(profile.clone(), &kernel(workgroup, "p = ult t, 9; r = ballot p"))?;
        assert_eq!(found.contains(D::LANE_ORDER), is_affected, "{workgroup}");
        assert_eq!(reported(profile, &kernel(workgroup, "r = ineg t"))?, D::empty());
    }
    Ok(())
}

fn a_stage_that_may_run_narrower_says_so() -> Outcome {
    let text = ".stage fragment; r = ballot true; output uint_color[0], r";
    let mut profile = HostProfile::desktop();
    assert_eq!(reported(profile.clone(), text)?, D::empty());
    profile.subgroups.fewest_lanes = 8;
    assert_eq!(reported(profile.clone(), text)?, D::NARROW_WARP);
    profile.subgroups = Subgroups::with_lanes(32);
    assert_eq!(reported(profile, text)?, D::empty());
    Ok(())
}

fn memory_may_be_shared_with_no_barrier() -> Outcome {
    let rounds = |body: &str| {
        format!(
            "o = ixor t, 1; loop; i = phi 0, n; {body}; e = ieq x, u; if e; break; end
            continuing; n = iadd i, 1; end; r = phi x"
        )
    };
    let fenced = rounds("store.b32 shared, t, i; barrier; x = load.b32 shared, o; barrier");
    let unfenced = rounds("store.b32 shared, t, i; barrier; x = load.b32 shared, o");
    let bodies = [
        ("store.b32 shared, t, u; o = ixor t, 1; r = load.b32 shared, o", true),
        ("store.b32 shared, t, u; barrier; o = ixor t, 1; r = load.b32 shared, o", false),
        ("store.b32 buf1, t, u; o = ixor t, 1; r = load.b32 buf1, o", true),
        ("store.b32 buf1, t, u; o = iadd t, 1; store.b32 buf1, o, t; r = ineg t", true),
        (
            "s = shl t, 1; store.b32 buf1, s, u; o = iadd s, 1; store.b32 buf1, o, t; r = ineg t",
            false,
        ),
        (
            "m = imul t, 12; a = iadd m, u; s = sshr a, 2; store.b32 buf1, s, u; o = iadd s, 2; r = load.b32 buf1, o",
            false,
        ),
        (
            "m = imul t, 12; a = iadd m, u; s = sshr a, 2; store.b32 buf1, s, u; o = iadd s, 3; r = load.b32 buf1, o",
            true,
        ),
        ("store.b32 shared, 0, u; store.b32 shared, 1, u; barrier; r = load.b32 shared, t", false),
        ("r = load.b32 shared, 0; x = iadd r, 1; store.b32 shared, 0, x", true),
        ("r = load.b32 buf1, t; x = ineg r; store.b32 buf1, t, x", false),
        ("o = ixor t, 1; r = load.b32 buf1, o", false),
        ("x = atomic.add.b32 shared, 0, t; r = atomic.add.b32 shared, x, t", false),
        ("x = load.b32 shared, t; r = atomic.add.b32 shared, 0, x", true),
        ("store.b32 shared, t, u; p = ult u, 9; if p; barrier; end; r = load.b32 shared, 0", true),
        (&fenced, false),
        (&unfenced, true),
    ];
    [8, 32].into_iter().try_for_each(|lanes| check(D::LOCKSTEP, lanes, &bodies))?;

    // A narrow host gets a barrier here, since the shader has a warp operation.
    let in_step = "l = lane_id; store.b32 shared, t, l; r = load.b32 shared, 0";
    check(D::LOCKSTEP, 8, &[(in_step, false)])?;
    check(D::LOCKSTEP, 32, &[(in_step, true)])?;
    assert_eq!(reported(host(32), &kernel("1, 1, 1", bodies[0].0))?, D::empty());
    for (between, is_affected) in [("barrier;", false), ("", true)] {
        let text = format!(
            ".stage tess_control; .output_vertices 3; id = input invocation_id
            output varying[0], 1.0, id; {between} x = load_output varying[0], 0; barrier; output patch[0], x"
        );
        assert_eq!(reported(host(32), &text)?.contains(D::LOCKSTEP), is_affected);
    }
    Ok(())
}

fn a_loop_may_wait_for_a_write() -> Outcome {
    let until = |read: &str| {
        format!(
            "loop; i = phi 0, n; {read}; e = ieq x, 0; if e; break; end; continuing; n = iadd i, 1; end
            r = phi i; store.b32 shared, t, r"
        )
    };
    let bodies = [
        (until("x = load.b32 shared, u"), true),
        (until("o = ixor t, 32; x = load.b32 buf0, o"), true),
        (until("x = atomic.exchange.b32 buf1, 0, 1"), true),
        (until("x = load.b32 shared, i"), false),
        (until("x = load.b32 buf1, u"), false),
        (until("x = atomic.add.b32 buf1, 0, 1"), false),
        (until("barrier; x = load.b32 shared, u"), false),
    ];
    check(D::SPIN_WAIT, 32, &bodies.each_ref().map(|(body, spins)| (body.as_str(), *spins)))
}
