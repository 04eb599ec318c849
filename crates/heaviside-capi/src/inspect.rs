//! What a debugger's window shows of a stage, and listings that replace its programs.

use std::ffi::{CString, c_char};
use std::fmt::Display;
use std::ptr::null;

use heaviside::listing::ListedPipeline;
use heaviside::{
    CodePart, Environment, GuestPipeline, GuestProgram, Observer, Phase, Replacements, Stage,
};
use heaviside_import::Text;

use crate::cache::path;
use crate::environment::Guest;
use crate::status::{Failure, Fallible, guarded, valid};
use crate::translator::create;
use crate::{HeavisideEnvironment, HeavisideStatus, HeavisideTranslator, sized};

/// Lines of UTF-8 text. You free it with `heaviside_text_free`.
#[derive(Debug)]
pub struct HeavisideText(CString);

impl HeavisideText {
    pub(crate) fn new(text: String) -> Fallible<Self> {
        CString::new(text).map(Self).map_err(|_| Failure::Internal("a text holds a zero"))
    }
}

/// The text, which ends in a zero and lives as long as its owner. Null gives null.
#[unsafe(no_mangle)]
pub extern "C" fn heaviside_text_string(text: Option<&HeavisideText>) -> *const c_char {
    text.map_or(null(), |text| text.0.as_ptr())
}

/// Frees a text. Null is ignored.
#[unsafe(no_mangle)]
pub extern "C" fn heaviside_text_free(text: Option<Box<HeavisideText>>) {
    drop(text);
}

/// # Safety
///
/// As for [`heaviside_listing`].
unsafe fn describe(
    stage: u32,
    environment: *const HeavisideEnvironment,
    text: *mut *mut HeavisideText,
    write: impl FnOnce(Stage, &dyn Environment) -> Fallible<String>,
) -> HeavisideStatus {
    // SAFETY: the caller's promise.
    unsafe {
        create(text, "text", || {
            let stage = valid(Stage::from_code(stage), "stage")?;
            HeavisideText::new(Guest::lend(environment, |guest| write(stage, guest))??)
        })
    }
}

/// Gives the hash of one `HEAVISIDE_PART_` of a stage, which is the same in every release. Show it as
/// 16 hexadecimal digits.
///
/// # Safety
///
/// `environment` is null or as large as it says, and `hash` is null or writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heaviside_program_hash(
    stage: u32,
    part: u32,
    environment: *const HeavisideEnvironment,
    hash: *mut u64,
) -> HeavisideStatus {
    // SAFETY: the caller's promise.
    guarded(|| unsafe {
        let stage = valid(Stage::from_code(stage), "stage")?;
        let part = valid(CodePart::from_code(part), "part")?;
        let program = Guest::lend(environment, |guest| GuestProgram::read(stage, part, guest))?;
        sized::put(hash, program.hash().0, "hash")
    })
}

/// Lists a stage's programs with their hashes, headers, state and labels. Saved as `HASH.sass` and
/// edited, it is a replacement. A failure gives null.
///
/// # Safety
///
/// `environment` is null or as large as it says, and `text` is null or writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heaviside_listing(
    stage: u32,
    environment: *const HeavisideEnvironment,
    text: *mut *mut HeavisideText,
) -> HeavisideStatus {
    let write = |stage, guest: &dyn Environment| {
        Ok(ListedPipeline::of("", &GuestPipeline::already_linked([(stage, guest)])).to_string())
    };
    // SAFETY: the caller's promise.
    unsafe { describe(stage, environment, text, write) }
}

#[derive(Default)]
struct LatestIr(String);

impl Observer for LatestIr {
    fn phase_ended(&mut self, phase: Phase, ir: Option<&dyn Display>) {
        ir.filter(|_| phase == Phase::Liveness).inspect(|ir| self.0 = ir.to_string());
    }

    fn wants_addresses(&self) -> bool {
        true
    }
}

/// Translates a stage, and gives its final IR with the guest's address beside each line. The text is
/// for people, and its details may change. A failure gives null.
///
/// # Safety
///
/// As for `heaviside_translate`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heaviside_ir_text(
    translator: Option<&mut HeavisideTranslator>,
    stage: u32,
    environment: *const HeavisideEnvironment,
    text: *mut *mut HeavisideText,
) -> HeavisideStatus {
    let write = |stage, guest: &dyn Environment| {
        let mut latest = LatestIr::default();
        valid(translator, "translator")?.0.translate_observed(stage, guest, &mut latest)?;
        Ok(latest.0)
    };
    // SAFETY: the caller's promise.
    unsafe { describe(stage, environment, text, write) }
}

/// Translates a stage, and lists each slow path and each difference of its module with the guest
/// instructions that cause it. The text is for people, and empty if there are none. A failure gives null.
///
/// # Safety
///
/// As for `heaviside_translate`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heaviside_explain(
    translator: Option<&mut HeavisideTranslator>,
    stage: u32,
    environment: *const HeavisideEnvironment,
    text: *mut *mut HeavisideText,
) -> HeavisideStatus {
    let write = |stage, guest: &dyn Environment| {
        Ok(format!("{:#}", valid(translator, "translator")?.0.explain(stage, guest)?))
    };
    // SAFETY: the caller's promise.
    unsafe { describe(stage, environment, text, write) }
}

/// Reads the listings of a folder, each named by a hash, and translates them in place of those programs
/// from now on. Null ends that. A pool takes the replacements that its translator has when it starts.
///
/// It fails only if the folder cannot be listed, and then changes nothing.
///
/// # Safety
///
/// `folder` is null or a C string.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heaviside_translator_set_replacements(
    translator: Option<&mut HeavisideTranslator>,
    folder: *const c_char,
) -> HeavisideStatus {
    guarded(|| {
        let translator = &mut valid(translator, "translator")?.0;
        // SAFETY: the caller's promise.
        let folder = (!folder.is_null()).then(|| unsafe { path(folder, "folder") }).transpose()?;
        let read = folder.map(|folder| {
            Replacements::read(folder).map(Into::into).map_err(|error| {
                Failure::Other(HeavisideStatus::Io, format!("{}: {error}", Text(folder.display())))
            })
        });
        translator.set_replacements(read.transpose()?);
        Ok(())
    })
}

/// Gives a line for each listing that was found broken since the last call, in reading or in
/// translating, by this translator or a pool of it. The originals of those are used.
///
/// # Safety
///
/// `text` is null or writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heaviside_replacement_problems(
    translator: Option<&HeavisideTranslator>,
    text: *mut *mut HeavisideText,
) -> HeavisideStatus {
    let make = || {
        let listings = valid(translator, "translator")?.0.replacements();
        let problems = listings.into_iter().flat_map(|it| it.take_problems());
        HeavisideText::new(problems.map(|it| format!("{}\n", Text(it))).collect())
    };
    // SAFETY: the caller's promise.
    unsafe { create(text, "text", make) }
}
