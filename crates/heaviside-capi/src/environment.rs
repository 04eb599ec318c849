//! The guest's state: plain fields for registers, and callbacks for all that takes an argument.

use std::cell::{Cell, RefCell};
use std::ffi::c_void;
use std::sync::LazyLock;

use heaviside::{
    Attribute, AttributeMask, CbufSlot, CodePart, CompareFunction, Environment, FeedbackSlot,
    GuestDriver, GuestState, ImageFormat, NumberKind, NumberKinds, Switch, TessDomain, TessSpacing,
    TextureFacts, TextureSource, TextureType, Topology, VertexInput,
};

use crate::status::{Failure, Fallible, guarded, valid};
use crate::textures::Described;
use crate::{HeavisideStatus, HeavisideTextureFacts, HeavisideTextureSource, sized};

/// Stands for a texture type, a format or a buffer that is not known.
pub const HEAVISIDE_UNKNOWN: u32 = 0xffff_ffff;

/// Where transform feedback puts one 32-bit component of each vertex.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct HeavisideFeedbackSlot {
    /// The buffer, 0 to 3.
    pub buffer: u8,
    /// The geometry stream that feeds it, 0 to 3.
    pub stream: u8,
    /// Bytes from the start of a vertex's record: a multiple of four, below 512.
    pub offset: u16,
    /// Bytes from one record to the next: a multiple of four.
    pub stride: u16,
}

/// One stage of a guest draw or dispatch. Start from `heaviside_environment_init`.
///
/// Only `code` is required: any other callback may be null. No answer may change during a call.
/// In a mask of attributes, bit n of word w stands for the address 4 * (32 * w + n).
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct HeavisideEnvironment {
    /// The size of this struct.
    pub size: usize,
    /// Passed to each callback.
    pub user: *mut c_void,
    /// The bytes of a `HEAVISIDE_PART_` from `offset` on, and their number in `length`. They may
    /// stop early, as at the end of a page, and must stay valid until the translation ends. Return
    /// null where nothing is mapped. Offset 0 is the header of a graphics program.
    pub code: Option<
        unsafe extern "C" fn(
            user: *mut c_void,
            part: u32,
            offset: u32,
            length: *mut usize,
        ) -> *const u8,
    >,
    /// Gives a word of a constant buffer, or returns false. Asked for jump tables and handle masks.
    pub constant: Option<
        unsafe extern "C" fn(user: *mut c_void, buffer: u32, offset: u32, word: *mut u32) -> bool,
    >,
    /// The size of the constant buffer bound at an index, or 0. The default is 64 KiB.
    pub constant_buffer_bytes: Option<unsafe extern "C" fn(user: *mut c_void, buffer: u32) -> u32>,
    /// Describes the textures that an instruction may reach, once for each source in a call of the
    /// library. `source` is valid for this call only. `heaviside_texture_facts_decode` can answer.
    pub describe_textures: Option<
        unsafe extern "C" fn(
            user: *mut c_void,
            source: *const HeavisideTextureSource,
            facts: *mut HeavisideTextureFacts,
        ),
    >,
    /// The `HEAVISIDE_VERTEX_INPUT_` of an attribute, 0 to 31. The default is float.
    pub vertex_input: Option<unsafe extern "C" fn(user: *mut c_void, location: u32) -> u32>,
    /// The `HEAVISIDE_KIND_` of a colour target, 0 to 7. The default is float.
    pub target_kind: Option<unsafe extern "C" fn(user: *mut c_void, target: u32) -> u32>,
    /// Says where the output at a byte address is captured, or returns false.
    pub feedback: Option<
        unsafe extern "C" fn(
            user: *mut c_void,
            address: u32,
            slot: *mut HeavisideFeedbackSlot,
        ) -> bool,
    >,
    /// Bit n says that the `HEAVISIDE_SWITCH_` n is on.
    pub switches: u64,
    /// The address of each `HEAVISIDE_PART_` within the code segment, for absolute jumps.
    pub code_addresses: [u32; 2],
    /// The `HEAVISIDE_DRIVER_` that laid out the constant buffers.
    pub driver: u32,
    /// The constant buffer with bound texture handles, or `HEAVISIDE_UNKNOWN` for the driver's own.
    pub handle_buffer: u32,
    /// A bit for each bound constant buffer.
    pub bound_constant_buffers: u32,
    /// The threads of a compute workgroup along x, y and z.
    pub workgroup_size: [u32; 3],
    /// The bytes of shared memory of a compute workgroup.
    pub shared_memory_bytes: u32,
    /// The bytes of local memory of a compute thread.
    pub local_memory_bytes: u32,
    /// The entries of the texture pool.
    pub texture_pool_size: u32,
    /// The entries of the sampler pool.
    pub sampler_pool_size: u32,
    /// Whether `previous_outputs` is known.
    pub has_previous_stage: bool,
    /// The outputs in the header of the stage before. Other inputs read (0, 0, 0, 1).
    pub previous_outputs: [u32; 8],
    /// The inputs in the header of the stage after, or all ones. Other varyings are dropped.
    pub next_inputs: [u32; 8],
    /// The attributes that a passthrough geometry stage does not copy.
    pub passthrough_exclusions: [u32; 8],
    /// The `HEAVISIDE_TOPOLOGY_` that reaches the geometry stage.
    pub topology: u32,
    /// A `HEAVISIDE_TESS_DOMAIN_`.
    pub tess_domain: u32,
    /// A `HEAVISIDE_TESS_SPACING_`.
    pub tess_spacing: u32,
    /// The `HEAVISIDE_COMPARE_` of target 0's alpha with the reference.
    pub alpha_test: u32,
    /// That reference. Read only with `bake_state`.
    pub alpha_reference: f32,
    /// The point size register. Read only with `bake_state`.
    pub point_size: f32,
    /// Not read. It is padding in a struct of the first release.
    pub reserved: u32,
    /// The `patch_words` in the header of the control stage, for an evaluation stage.
    pub patch_words: u32,
    /// The factor of scaled textures. Read only if `HEAVISIDE_VALUE_TEXTURE_SCALE` has no offset.
    pub texture_scale: f32,
}

static USUAL: LazyLock<GuestState> = LazyLock::new(GuestState::default);

impl Default for HeavisideEnvironment {
    fn default() -> Self {
        // No `..`, so that new state cannot be left out. What is passed over here has a callback.
        let GuestState {
            code: _,
            constants: _,
            constant_buffer_bytes: _,
            textures: _,
            vertex_input: _,
            target_kind: _,
            feedback: _,
            switch,
            code_address,
            driver,
            handle_buffer,
            bound_constant_buffers,
            workgroup_size,
            shared_memory_bytes,
            local_memory_bytes,
            texture_pool_size,
            sampler_pool_size,
            previous_outputs,
            next_inputs,
            passthrough_exclusions,
            topology,
            tess_domain,
            tess_spacing,
            alpha_test,
            alpha_reference,
            point_size,
            patch_words,
            texture_scale,
            complete: (),
        } = *USUAL;
        Self {
            size: size_of::<Self>(),
            user: std::ptr::null_mut(),
            code: None,
            constant: None,
            constant_buffer_bytes: None,
            describe_textures: None,
            vertex_input: None,
            target_kind: None,
            feedback: None,
            switches: switch.iter().rfold(0, |bits, &is_on| bits << 1 | u64::from(is_on)),
            code_addresses: code_address,
            driver: driver.code(),
            handle_buffer: handle_buffer.map_or(HEAVISIDE_UNKNOWN, u32::from),
            bound_constant_buffers,
            workgroup_size,
            shared_memory_bytes,
            local_memory_bytes,
            texture_pool_size,
            sampler_pool_size,
            has_previous_stage: previous_outputs.is_some(),
            previous_outputs: previous_outputs.unwrap_or(AttributeMask::ALL).words(),
            next_inputs: next_inputs.words(),
            passthrough_exclusions: passthrough_exclusions.words(),
            topology: topology.code(),
            tess_domain: tess_domain.code(),
            tess_spacing: tess_spacing.code(),
            alpha_test: alpha_test.code(),
            alpha_reference,
            point_size,
            reserved: 0,
            patch_words,
            texture_scale,
        }
    }
}

/// Fills in the most common state, with no callbacks.
///
/// # Safety
///
/// `environment` is null or as large as it says.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heaviside_environment_init(
    environment: *mut HeavisideEnvironment,
) -> HeavisideStatus {
    // SAFETY: the caller's promise.
    guarded(|| unsafe { sized::write(environment, Default::default(), "environment") })
}

/// An environment whose callbacks the caller has vouched for.
pub(crate) struct Guest {
    state: HeavisideEnvironment,
    /// An answer that was out of range. The trait cannot fail, so this fails the call at its end.
    invalid: Cell<Option<&'static str>>,
    described: RefCell<Described>,
}

impl Guest {
    /// Lends the caller's environment to `work`.
    ///
    /// # Safety
    ///
    /// As for [`new`](Self::new).
    pub(crate) unsafe fn lend<T>(
        environment: *const HeavisideEnvironment,
        work: impl FnOnce(&Self) -> T,
    ) -> Fallible<T> {
        // SAFETY: the caller's promise.
        let guest = unsafe { Self::new(environment) }?;
        let result = work(&guest);
        guest.check_answers().map(|()| result)
    }

    /// # Safety
    ///
    /// `environment` is null or as large as it says, and its callbacks do what their comments say for
    /// as long as the result lives.
    pub(crate) unsafe fn new(environment: *const HeavisideEnvironment) -> Fallible<Self> {
        // SAFETY: the caller's promise.
        let state = unsafe { sized::read(environment, "environment") }?;
        valid(state.code, "environment.code")?;
        // State from a later release cannot go unheeded.
        let known = Switch::ALL.iter().fold(0, |bits, switch| bits | 1 << switch.code());
        valid((state.switches & !known == 0).then_some(()), "environment.switches")?;
        Ok(Self { state, invalid: Cell::new(None), described: RefCell::default() })
    }

    pub(crate) fn check_answers(&self) -> Fallible {
        self.invalid.get().map_or(Ok(()), |name| Err(Failure::Argument(name)))
    }

    fn checked<T>(&self, answer: Option<T>, name: &'static str) -> Option<T> {
        if answer.is_none() {
            self.invalid.set(Some(name));
        }
        answer
    }

    /// The same for an answer that may be [`HEAVISIDE_UNKNOWN`].
    fn known<T>(&self, code: u32, decode: fn(u32) -> Option<T>, name: &'static str) -> Option<T> {
        if code == HEAVISIDE_UNKNOWN { None } else { self.checked(decode(code), name) }
    }

    fn ask(
        &self,
        callback: Option<unsafe extern "C" fn(*mut c_void, u32) -> u32>,
        index: u8,
    ) -> Option<u32> {
        // SAFETY: `lend`'s caller vouched for the callback.
        callback.map(|callback| unsafe { callback(self.state.user, index.into()) })
    }
}

/// Methods that decode the field of the same name.
macro_rules! coded_fields {
    ($($field:ident: $type:ident),*) => {
        $(fn $field(&self) -> $type {
            let name = concat!("environment.", stringify!($field));
            self.checked($type::from_code(self.state.$field), name).unwrap_or(USUAL.$field())
        })*
    };
}

/// Methods that return the field of the same name.
macro_rules! plain_fields {
    ($($field:ident: $type:ty),*) => {
        $(fn $field(&self) -> $type {
            self.state.$field
        })*
    };
}

impl Environment for Guest {
    coded_fields! {
        driver: GuestDriver, topology: Topology, tess_domain: TessDomain, tess_spacing: TessSpacing,
        alpha_test: CompareFunction
    }

    plain_fields! {
        bound_constant_buffers: u32, workgroup_size: [u32; 3], shared_memory_bytes: u32,
        local_memory_bytes: u32, texture_pool_size: u32, sampler_pool_size: u32,
        alpha_reference: f32, point_size: f32, patch_words: u32, texture_scale: f32
    }

    fn code(&self, part: CodePart, offset: u32) -> &[u8] {
        let Some(code) = self.state.code else { return &[] };
        let mut length = 0;
        // SAFETY: `lend`'s caller vouched for the callback, and so for the bytes that it returns.
        unsafe {
            let bytes = code(self.state.user, part.code(), offset, &mut length);
            if bytes.is_null() { &[] } else { std::slice::from_raw_parts(bytes, length) }
        }
    }

    fn code_address(&self, part: CodePart) -> u32 {
        self.state.code_addresses[part as usize]
    }

    fn handle_buffer(&self) -> u8 {
        let decode = |index| u8::try_from(index).ok().filter(|&index| index < CbufSlot::BUFFERS);
        self.known(self.state.handle_buffer, decode, "environment.handle_buffer")
            .unwrap_or_else(|| self.driver().handle_buffer())
    }

    fn constant(&self, slot: CbufSlot) -> Option<u32> {
        let (constant, mut word) = (self.state.constant?, 0);
        // SAFETY: `lend`'s caller vouched for the callback.
        unsafe { constant(self.state.user, slot.buffer.into(), slot.offset.into(), &mut word) }
            .then_some(word)
    }

    fn constant_buffer_bytes(&self, buffer: u8) -> u32 {
        self.ask(self.state.constant_buffer_bytes, buffer)
            .unwrap_or(USUAL.constant_buffer_bytes(buffer))
    }

    fn switch(&self, switch: Switch) -> bool {
        self.state.switches >> switch.code() & 1 != 0
    }

    fn describe_textures(&self, source: &TextureSource) -> Option<TextureFacts> {
        let describe = self.state.describe_textures?;
        Some(self.described.borrow_mut().get_or(source, || {
            let mut facts = HeavisideTextureFacts::new(TextureFacts::default());
            // SAFETY: `lend`'s caller vouched for the callback.
            unsafe { describe(self.state.user, &HeavisideTextureSource(*source), &mut facts) };
            let kinds = self.checked(NumberKinds::from_bits(facts.kinds), "facts.kinds");
            TextureFacts::new(
                self.known(facts.texture_type, TextureType::from_code, "facts.texture_type"),
                kinds.unwrap_or(NumberKinds::FLOAT),
                self.known(facts.format, ImageFormat::from_code, "facts.format"),
                facts.is_rectangle,
            )
        }))
    }

    fn vertex_input(&self, location: u8) -> VertexInput {
        self.ask(self.state.vertex_input, location)
            .and_then(|code| self.checked(VertexInput::from_code(code), "a vertex input"))
            .unwrap_or(USUAL.vertex_input(location))
    }

    fn target_kind(&self, target: u8) -> NumberKind {
        self.ask(self.state.target_kind, target)
            .and_then(|code| self.checked(NumberKind::from_code(code), "a target's kind"))
            .unwrap_or(USUAL.target_kind(target))
    }

    fn previous_outputs(&self) -> Option<AttributeMask> {
        let outputs = AttributeMask::from_words(self.state.previous_outputs);
        self.state.has_previous_stage.then_some(outputs)
    }

    fn next_inputs(&self) -> AttributeMask {
        AttributeMask::from_words(self.state.next_inputs)
    }

    fn passthrough_exclusions(&self) -> AttributeMask {
        AttributeMask::from_words(self.state.passthrough_exclusions)
    }

    fn feedback(&self, attribute: Attribute) -> Option<FeedbackSlot> {
        let (feedback, mut slot) = (self.state.feedback?, HeavisideFeedbackSlot::default());
        // SAFETY: `lend`'s caller vouched for the callback.
        unsafe { feedback(self.state.user, attribute.address().into(), &mut slot) }.then_some(())?;
        let HeavisideFeedbackSlot { buffer, stream, offset, stride } = slot;
        let fits = buffer < 4 && stream < 4 && offset < 512 && (offset | stride).is_multiple_of(4);
        self.checked(
            fits.then_some(FeedbackSlot { buffer, stream, offset, stride }),
            "a feedback slot",
        )
    }
}
