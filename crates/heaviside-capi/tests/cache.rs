//! Calls the cache, the pool and the importers as C would.

// Every call passes null, or pointers to live values of the right type.
#![allow(clippy::undocumented_unsafe_blocks)]

use std::ffi::{CStr, CString, c_char, c_void};
use std::path::Path;
use std::ptr::{null, null_mut};
use std::sync::Mutex;

use heaviside::{GuestPipeline, GuestState, Stage, Translator};
use heaviside_capi::HeavisideStatus::{BuildFailed, Incompatible, InvalidArgument, Io, Ok};
use heaviside_capi::*;
use heaviside_tests::{build, fixture_cases, fixture_path};
use tempfile::tempdir;

macro_rules! sized {
    ($type:ident) => {
        $type { size: size_of::<$type>(), ..Default::default() }
    };
}

/// Calls a function whose last argument receives a new object.
macro_rules! made {
    ($function:ident($($argument:expr),*)) => {{
        let mut object = null_mut();
        assert_eq!(unsafe { $function($($argument,)* &raw mut object) }, Ok);
        unsafe { Box::from_raw(object) }
    }};
}

fn c_path(path: impl AsRef<Path>) -> CString {
    CString::new(path.as_ref().to_str().unwrap()).unwrap()
}

fn translator() -> Box<HeavisideTranslator> {
    made!(heaviside_translator_new(&HeavisideProfile::default(), &HeavisideOptions::default()))
}

fn user<T>(value: &T) -> *mut c_void {
    std::ptr::from_ref(value).cast_mut().cast()
}

extern "C" fn code(user: *mut c_void, _: u32, offset: u32, length: *mut usize) -> *const u8 {
    let code = unsafe { &*user.cast::<Vec<u8>>() }.get(offset as usize..).unwrap_or_default();
    unsafe { *length = code.len() };
    code.as_ptr()
}

/// Lends `work` a dispatch of this many threads, and a key with this tag.
fn with_dispatch<T>(
    threads: u32,
    tag: &CStr,
    work: impl FnOnce(&HeavisideStage, &HeavisideKey) -> T,
) -> T {
    let program = build::compute("EXIT", &[0]).stages[0].code.to_vec();
    let environment = HeavisideEnvironment {
        user: user(&program),
        code: Some(code),
        workgroup_size: [threads, 1, 1],
        ..Default::default()
    };
    let key = HeavisideKey {
        tag: tag.as_ptr(),
        bytes: b"state".as_ptr(),
        length: 5,
        ..Default::default()
    };
    work(&HeavisideStage { stage: Stage::Compute.code(), environment: &environment }, &key)
}

/// The tag, the length of the key and the count of modules of each build.
type Builds = Mutex<Vec<(CString, usize, usize)>>;

extern "C" fn note(
    user: *mut c_void,
    key: *const HeavisideKey,
    pipeline: *mut HeavisidePipeline,
) -> bool {
    unsafe {
        let (tag, length) = key.as_ref().map_or((c"", 0), |it| (CStr::from_ptr(it.tag), it.length));
        let (pipeline, mut count) = (Box::from_raw(pipeline), 0);
        heaviside_pipeline_module_count(Some(&pipeline), &raw mut count);
        (*user.cast::<Builds>()).lock().unwrap().push((tag.into(), length, count));
        tag != c"failing"
    }
}

/// The pipelines that were expected, translated, cached and failed.
fn finish(pool: &HeavisidePool) -> [usize; 4] {
    let (mut is_done, mut it) = (false, sized!(HeavisideProgress));
    assert_eq!(unsafe { heaviside_pool_wait(Some(pool), HEAVISIDE_FOREVER, &raw mut is_done) }, Ok);
    assert!(is_done && unsafe { heaviside_pool_progress(Some(pool), &raw mut it) } == Ok);
    [it.expected, it.translated, it.cached, it.failed]
}

#[test]
fn what_was_prepared_or_submitted_is_built_from_its_key_at_the_next_start() {
    let (folder, builds, mut translator) = (tempdir().unwrap(), Builds::default(), translator());
    let start = |translator: &HeavisideTranslator| {
        let cache = made!(heaviside_cache_open(c_path(&folder).as_ptr()));
        (
            made!(heaviside_pool_new(Some(&cache), Some(translator), 1, Some(note), user(&builds))),
            cache,
        )
    };
    let (pool, cache) = start(&translator);
    for (threads, tag, status) in [(1, c"a", Ok), (2, c"failing", BuildFailed)] {
        let ticket = with_dispatch(threads, tag, |stage, key| {
            made!(heaviside_pool_submit(Some(&pool), stage, 1, key))
        });
        let mut is_done = false;
        assert_eq!(heaviside_pool_wait_for(Some(&pool), Some(&ticket)), status);
        assert!(
            unsafe { heaviside_ticket_is_done(Some(&ticket), &raw mut is_done) } == Ok && is_done
        );
    }
    heaviside_pool_free(Some(pool));
    let pipeline = with_dispatch(3, c"b", |stage, key| {
        made!(heaviside_cache_prepare(Some(&cache), Some(&mut translator), stage, 1, key))
    });
    for threads in [3, 4] {
        let mut holds = false;
        with_dispatch(threads, c"", |stage, _| unsafe {
            assert_eq!(heaviside_pipeline_holds_for(Some(&pipeline), stage, 1, &raw mut holds), Ok);
        });
        assert_eq!(holds, threads == 3);
    }
    heaviside_cache_free(Some(cache));

    builds.lock().unwrap().clear();
    let (pool, _) = start(&translator);
    assert_eq!((heaviside_pool_warm_up(Some(&pool)), finish(&pool)), (Ok, [3, 0, 2, 1]));
    assert_eq!(*builds.lock().unwrap(), [c"a", c"failing", c"b"].map(|tag| (tag.into(), 5, 1)));
}

#[test]
fn a_pipeline_is_linked_as_in_rust() {
    let case = fixture_cases().into_iter().find(|it| it.name == "scenes/toon/bands").unwrap();
    let codes = [0, 1].map(|index| case.stages[index].code.to_vec());
    let guests = codes.each_ref().map(|it| HeavisideEnvironment {
        user: user(it),
        code: Some(code),
        ..Default::default()
    });
    let mut stages = [0, 1]
        .map(|it| HeavisideStage { stage: case.stages[it].stage.code(), environment: &guests[it] });
    let pipeline = made!(heaviside_translate_pipeline(Some(&mut translator()), stages.as_ptr(), 2));

    let states = codes.clone().map(|code| {
        let mut state = GuestState::default();
        state.code[0] = code;
        state
    });
    let guest = GuestPipeline::link([0, 1].map(|it| (case.stages[it].stage, &states[it] as _)));
    let expected = Translator::default().translate_pipeline(&guest).unwrap().into_modules();
    let (mut shader, mut words, mut count, mut none) = (null(), null(), 0, null_mut());
    unsafe {
        for (index, expected) in expected.iter().enumerate() {
            assert_eq!(heaviside_pipeline_module(Some(&pipeline), index, &raw mut shader), Ok);
            assert_eq!(heaviside_shader_spirv(shader.as_ref(), &raw mut words, &raw mut count), Ok);
            assert_eq!(std::slice::from_raw_parts(words, count), expected.spirv());
        }
        assert_eq!(heaviside_pipeline_module(Some(&pipeline), 2, &raw mut shader), InvalidArgument);
        stages.reverse();
        let status = heaviside_translate_pipeline(
            Some(&mut translator()),
            stages.as_ptr(),
            2,
            &raw mut none,
        );
        assert_eq!(status, InvalidArgument);
    }
}

#[test]
fn a_plan_is_scheduled_as_in_rust() {
    use heaviside::plan::{Connection, DrawCall, Indices};
    use heaviside::{Features, HostProfile, ImageFormat, Options, PlanBuffer, Topology};

    let case = fixture_cases()
        .into_iter()
        .find(|it| it.program(Stage::Geometry).is_some() && it.stages.len() == 3)
        .unwrap();
    let codes = [0, 1, 2].map(|index| case.stages[index].code.to_vec());
    let guests = codes.each_ref().map(|it| HeavisideEnvironment {
        user: user(it),
        code: Some(code),
        ..Default::default()
    });
    let stages = [0, 1, 2]
        .map(|it| HeavisideStage { stage: case.stages[it].stage.code(), environment: &guests[it] });
    let mut profile = HeavisideProfile::default();
    profile.features &= !Features::GEOMETRY_STAGE.bits();
    let options = HeavisideOptions { plans: true, ..Default::default() };
    let mut planner = made!(heaviside_translator_new(&profile, &options));
    let pipeline = made!(heaviside_translate_pipeline(Some(&mut planner), stages.as_ptr(), 3));

    let states =
        codes.clone().map(|code| GuestState { code: [code, Vec::new()], ..GuestState::default() });
    let guest = GuestPipeline::link([0, 1, 2].map(|it| (case.stages[it].stage, &states[it] as _)));
    let (mut profile, mut options) = (HostProfile::default(), Options::default());
    (profile.features, options.plans) = (profile.features - Features::GEOMETRY_STAGE, true);
    let expected = Translator::new(profile, options).translate_pipeline(&guest).unwrap();
    let mut call = DrawCall::default();
    (call.connection, call.vertices, call.instances, call.base_vertex) =
        (Connection::Strip, 999, 2, 7);
    call.indices = Some(Indices { bytes: 2, offset: 6, restart: Some(9) });
    call.attributes[3] = ImageFormat::Rg16f.into();
    let plan = expected.plan().unwrap();
    let wanted = plan.schedule(&call).unwrap();

    let mut fetch = HeavisideAttributeFetch {
        location: 3,
        stride: 4,
        first_bits: [0, 16, 32, 32],
        bits: [16, 16, 0, 0],
        ..Default::default()
    };
    let call = |fetch: &HeavisideAttributeFetch| HeavisideDrawCall {
        attributes: fetch,
        attribute_count: 1,
        connection: Connection::Strip.code(),
        vertices: 999,
        instances: 2,
        base_vertex: 7,
        index_bytes: 2,
        index_offset: 6,
        restart_index: 9,
        restarts: true,
        ..sized!(HeavisideDrawCall)
    };
    unsafe {
        let (mut topology, mut holds, mut shader) = (0, false, null());
        assert_eq!(heaviside_pipeline_plan(Some(&pipeline), &raw mut topology), Ok);
        assert_eq!(Topology::from_code(topology), Some(plan.topology()));
        assert_eq!(
            heaviside_pipeline_holds_for(Some(&pipeline), stages.as_ptr(), 3, &raw mut holds),
            Ok
        );
        assert!(holds);
        let mut schedule =
            HeavisideSchedule { size: size_of::<HeavisideSchedule>(), ..std::mem::zeroed() };
        assert_eq!(
            heaviside_pipeline_schedule(Some(&pipeline), &call(&fetch), &raw mut schedule),
            Ok
        );
        assert_eq!(schedule.parameters[..schedule.parameter_bytes as usize / 4], wanted.parameters);
        assert_eq!((schedule.scratch_bytes, schedule.dispatch_count), (wanted.scratch_bytes, 5));
        for (turn, dispatch) in wanted.dispatches.iter().enumerate() {
            assert_eq!([schedule.groups_x[turn], schedule.groups_y[turn], 1], dispatch.groups);
            let module = schedule.modules[turn] as usize;
            assert_eq!(heaviside_pipeline_module(Some(&pipeline), module, &raw mut shader), Ok);
            let (mut words, mut count) = (null(), 0);
            assert_eq!(heaviside_shader_spirv(shader.as_ref(), &raw mut words, &raw mut count), Ok);
            assert_eq!(
                std::slice::from_raw_parts(words, count),
                expected.module(dispatch.step).unwrap().spirv()
            );
        }
        let mut buffer = sized!(HeavisideStorageBuffer);
        assert_eq!(heaviside_shader_storage_buffer(shader.as_ref(), 0, &raw mut buffer), Ok);
        assert_eq!(
            (buffer.source, buffer.window),
            (HeavisideStorageSource::Plan, PlanBuffer::Parameters.code())
        );
        fetch.location = 32;
        assert_eq!(
            heaviside_pipeline_schedule(Some(&pipeline), &call(&fetch), &raw mut schedule),
            InvalidArgument
        );
    }
}

#[test]
fn an_import_keeps_the_keys_and_reports_what_it_lacks() {
    type Messages = Mutex<Vec<(HeavisideMessage, String)>>;
    extern "C" fn report(user: *mut c_void, kind: HeavisideMessage, text: *const c_char) {
        let text = unsafe { CStr::from_ptr(text) }.to_str().unwrap().to_owned();
        unsafe { &*user.cast::<Messages>() }.lock().unwrap().push((kind, text));
    }
    let (folder, builds) = (tempdir().unwrap(), Builds::default());
    let cache = made!(heaviside_cache_open(c_path(&folder).as_ptr()));
    let pool =
        made!(heaviside_pool_new(Some(&cache), Some(&translator()), 0, Some(note), user(&builds)));
    let import = |name: &str, supplement: *const HeavisideSupplement| {
        let (path, messages) = (c_path(fixture_path(name)), Messages::default());
        let status = unsafe {
            heaviside_pool_import(
                Some(&pool),
                path.as_ptr(),
                supplement,
                Some(report),
                user(&messages),
            )
        };
        let translated = finish(&pool)[1];
        let (kinds, texts): (Vec<_>, String) = messages.into_inner().unwrap().into_iter().unzip();
        assert!(status == Ok && !texts.contains(char::is_control));
        (translated, kinds)
    };
    assert_eq!(import("players/ruzu", null()), (2, vec![HeavisideMessage::Assumed]));
    assert!(
        builds
            .lock()
            .unwrap()
            .iter()
            .all(|it| *it.0 == *c"yuzu/vulkan/18" && it.1 > 100 && it.2 == 2)
    );
    assert_eq!(import("absent\n\x1b", null()), (2, vec![HeavisideMessage::Unreadable]));
    assert_eq!(import("players/eden-dumps", null()), (2, vec![HeavisideMessage::Failed; 2]));
    let supplement = HeavisideSupplement { workgroup: [8, 8, 1], ..Default::default() };
    assert_eq!(import("players/eden-dumps", &supplement).0, 3);
    assert_eq!(import("recordings/version-1-whole", null()), (8, vec![]));
}

#[test]
fn settings_driver_data_and_other_caches_are_kept() {
    let folder = tempdir().unwrap();
    let cache = made!(heaviside_cache_open(c_path(&folder).as_ptr()));
    let (cache, mut saved) = (Some(&*cache), null_mut());
    assert!(
        unsafe { heaviside_cache_saved_settings(cache, &raw mut saved) } == Ok && saved.is_null()
    );
    assert_eq!(heaviside_cache_save_settings(cache, Some(&translator())), Ok);
    drop(made!(heaviside_cache_saved_settings(cache)));

    let (mut data, mut length, mut survey) = ([0; 4], 0, sized!(HeavisideSurvey));
    unsafe {
        assert_eq!(heaviside_cache_set_driver_data(cache, c"gpu".as_ptr(), b"abc".as_ptr(), 3), Ok);
        assert_eq!(
            heaviside_cache_driver_data(
                cache,
                c"gpu".as_ptr(),
                data.as_mut_ptr(),
                4,
                &raw mut length
            ),
            Ok
        );
        assert_eq!(&data[..length], b"abc");
        let other = c_path(fixture_path("recordings/version-1-whole"));
        assert_eq!(heaviside_cache_merge(cache, other.as_ptr(), &raw mut length), Ok);
        assert_eq!(heaviside_cache_compact(cache), Ok);
        assert_eq!(heaviside_cache_survey(c_path(&folder).as_ptr(), &raw mut survey), Ok);
    }
    assert_eq!((length, survey.recordings, survey.stages, survey.damaged), (5, 5, 9, 0));
}

#[test]
fn a_folder_that_cannot_be_used_has_its_own_status() {
    let (folder, mut cache) = (tempdir().unwrap(), null_mut());
    let log = folder.path().join("recordings.log");
    std::fs::write(&log, "the log of something else").unwrap();
    for (path, status) in
        [(&*log, Io), (folder.path(), Incompatible), (Path::new(""), InvalidArgument)]
    {
        assert_eq!(unsafe { heaviside_cache_open(c_path(path).as_ptr(), &raw mut cache) }, status);
        assert!(cache.is_null());
    }
    assert_eq!([heaviside_pool_warm_up(None), heaviside_cache_commit(None)], [InvalidArgument; 2]);
}
