//! What a frontend must know to run a module. Lists are read by index, so that their items can grow.

use heaviside::{Binding, CbufSlot, Reflection, StorageSource, TextureHandles, TextureUse};

use crate::status::{Failure, Fallible, guarded, valid};
use crate::{HEAVISIDE_UNKNOWN, HeavisideRecipe, HeavisideShader, HeavisideStatus, sized};

/// The place of a descriptor.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct HeavisideBinding {
    /// The descriptor set.
    pub set: u32,
    /// The binding within it.
    pub binding: u32,
}

impl From<Binding> for HeavisideBinding {
    fn from(Binding { set, binding }: Binding) -> Self {
        Self { set, binding }
    }
}

impl From<HeavisideBinding> for Binding {
    fn from(HeavisideBinding { set, binding }: HeavisideBinding) -> Self {
        Self { set, binding }
    }
}

/// A module's resources, interface and needs.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct HeavisideReflection {
    /// The size of this struct.
    pub size: usize,
    /// The `HEAVISIDE_FEATURE_` bits that the module uses.
    pub features: u64,
    /// A `HEAVISIDE_STAGE_`.
    pub stage: u32,
    /// The bytes that were read of each `HEAVISIDE_PART_`. Hash and watch these.
    pub code_bytes: [u32; 2],
    /// The reachable guest instructions, with calls inlined.
    pub instructions: u32,
    /// The items of `heaviside_shader_constant_buffer`.
    pub constant_buffer_count: u32,
    /// The items of `heaviside_shader_storage_buffer`.
    pub storage_buffer_count: u32,
    /// The items of `heaviside_shader_texture`.
    pub texture_count: u32,
    /// How many entries of the sampler pool to bind as an array of samplers. Most often 0.
    pub sampler_pool_count: u32,
    /// The descriptor of that array.
    pub sampler_pool: HeavisideBinding,
    /// The mask of attributes read, by their address on the host.
    pub inputs: [u32; 8],
    /// The mask of those written. Enable the clip distances among them.
    pub outputs: [u32; 8],
    /// Four bits for each colour target: the components written. Mask the others off.
    pub color_mask: u32,
    /// How many bytes of the push constants the module declares.
    pub push_constant_bytes: u32,
    /// `HEAVISIDE_TRAIT_` bits.
    pub traits: u32,
    /// Where the module may differ from the guest GPU: `HEAVISIDE_DIFFERENCE_` bits.
    pub differences: u32,
    /// For each `HEAVISIDE_DESCRIPTOR_` kind, the first binding left free.
    pub free_bindings: [u32; 4],
    /// Bit n says that the module reads the `HEAVISIDE_VALUE_` n.
    pub runtime_values: u32,
    /// How many bytes of their uniform buffer it may read, or 0 if it has none.
    pub value_buffer_bytes: u32,
    /// The descriptor of that buffer.
    pub value_buffer: HeavisideBinding,
    /// The items of `heaviside_shader_pointer_source`.
    pub pointer_source_count: u32,
    /// The items of `heaviside_shader_dependency`.
    pub dependency_count: u32,
    /// The `HEAVISIDE_STAGE_` that runs it. Only in a plan is that not `stage`, which then says whose
    /// constant buffers to bind.
    pub host_stage: u32,
}

/// A guest constant buffer, to bind as a uniform buffer.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct HeavisideConstantBuffer {
    /// The size of this struct.
    pub size: usize,
    /// Its descriptor.
    pub binding: HeavisideBinding,
    /// The hardware index.
    pub index: u32,
    /// The bytes that the module may read, a multiple of 16.
    pub bytes: u32,
    /// Whether it is read at run-time offsets. Then `bytes` is the most that a buffer can hold.
    pub indexed: bool,
}

/// What a storage buffer binding holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub enum HeavisideStorageSource {
    /// The range whose 64-bit address and 32-bit size lie in a constant buffer. Bind it from the
    /// address rounded down to the profile's `storage_alignment`, or to 16 if that is larger, at
    /// least to the end of the page that holds its last byte. Games use more than they state.
    #[default]
    Descriptor = 0,
    /// A range of guest memory that you choose to expose to raw pointers.
    Window = 1,
    /// Sixteen bytes for each window: its 64-bit guest address, its 32-bit size, and four spare.
    WindowTable = 2,
    /// With `HEAVISIDE_SWITCH_TEXTURE_TABLE`, a 32-bit entry for each element of each texture that has
    /// a `table_offset`: 0 for no guest texture, or else its `HEAVISIDE_TEXTURE_` type plus one, with
    /// the bits `HEAVISIDE_TEXTURE_TABLE_RECTANGLE` and `HEAVISIDE_TEXTURE_TABLE_SCALED`.
    TextureTable = 3,
    /// With `HEAVISIDE_POINTERS_DESCRIPTORS`, the memory from a 64-bit address in a constant buffer. No
    /// size follows that: bind as for a descriptor, and as much as is mapped.
    Pointer = 4,
    /// A buffer of a plan.
    Plan = 5,
}

/// A storage buffer.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct HeavisideStorageBuffer {
    /// The size of this struct.
    pub size: usize,
    /// Its descriptor.
    pub binding: HeavisideBinding,
    /// What to bind.
    pub source: HeavisideStorageSource,
    /// The constant buffer with the guest's descriptor or pointer.
    pub descriptor_buffer: u32,
    /// The offset of that descriptor, in bytes.
    pub descriptor_offset: u32,
    /// The number of a window, or a `HEAVISIDE_PLAN_`.
    pub window: u32,
    /// Whether the module may write to it.
    pub written: bool,
}

/// A 64-bit address in a constant buffer that a raw pointer may be based on. Upload the memory there
/// before the draw.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct HeavisidePointerSource {
    /// The size of this struct.
    pub size: usize,
    /// The constant buffer.
    pub buffer: u32,
    /// The offset of the address, in bytes.
    pub offset: u32,
    /// Whether code picks the address at run time, a multiple of 8 bytes from there.
    pub indexed: bool,
    /// Whether the module may write through it.
    pub written: bool,
}

/// How the handles of a texture's descriptors belong together.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub enum HeavisideShape {
    /// There is one.
    #[default]
    One = 0,
    /// They follow from the first one's recipe, by its `strides`.
    Array = 1,
    /// Each has a recipe of its own.
    Choice = 2,
    /// Element n is entry n of the texture pool.
    Pool = 3,
}

/// A descriptor, or an array of them, through which the module reaches guest textures.
///
/// Where a guest texture cannot be viewed with this type, kind and format, bind one that reads zero.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct HeavisideTexture {
    /// The size of this struct.
    pub size: usize,
    /// Its descriptor.
    pub binding: HeavisideBinding,
    /// The length of the array.
    pub count: u32,
    /// The view's `HEAVISIDE_TEXTURE_` type. A buffer is a texel buffer.
    pub texture_type: u32,
    /// The `HEAVISIDE_KIND_` of number that the view must give.
    pub kind: u32,
    /// The `HEAVISIDE_FORMAT_` that it must have, or `HEAVISIDE_UNKNOWN` for any.
    pub format: u32,
    /// The bit that marks it as scaled, or `HEAVISIDE_UNKNOWN` if it must have its guest size.
    pub scale_bit: u32,
    /// Whether element n is entry n of the texture pool, without a sampler. Otherwise
    /// `heaviside_shader_texture_recipe` gives each element's handle.
    pub is_pool: bool,
    /// Whether it is a storage image, and not a sampled one.
    pub is_storage: bool,
    /// Whether it is sampled with a depth comparison.
    pub compared: bool,
    /// Whether the module reads it.
    pub read: bool,
    /// Whether the module writes it.
    pub written: bool,
    /// The entry of the texture table for its first element, or `HEAVISIDE_UNKNOWN`. A texture that
    /// has one may be scaled without a `scale_bit`.
    pub table_offset: u32,
    /// How its handles belong together.
    pub shape: HeavisideShape,
}

/// Fills the caller's struct from a shader's reflection.
///
/// # Safety
///
/// As for [`sized::write`].
unsafe fn reflect<T: Copy>(
    shader: Option<&HeavisideShader>,
    place: *mut T,
    describe: impl FnOnce(&Reflection) -> Fallible<T>,
) -> HeavisideStatus {
    guarded(|| {
        let described = describe(valid(shader, "shader")?.0.reflection())?;
        // SAFETY: the caller's promise.
        unsafe { sized::write(place, described, "the struct to fill") }
    })
}

fn item<T>(list: &[T], index: u32) -> Fallible<&T> {
    valid(list.get(index as usize), "index")
}

/// Fills in a shader's reflection.
///
/// # Safety
///
/// `reflection` is null or as large as it says.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heaviside_shader_reflection(
    shader: Option<&HeavisideShader>,
    reflection: *mut HeavisideReflection,
) -> HeavisideStatus {
    let describe = |module: &Reflection| {
        Ok(HeavisideReflection {
            size: size_of::<HeavisideReflection>(),
            features: module.features.bits(),
            stage: module.stage.code(),
            code_bytes: [module.code.main_bytes, module.code.vertex_a_bytes],
            instructions: module.code.instructions,
            constant_buffer_count: module.constant_buffers.len() as u32,
            storage_buffer_count: module.storage_buffers.len() as u32,
            texture_count: module.textures.len() as u32,
            sampler_pool_count: module.sampler_pool.map_or(0, |pool| pool.count),
            sampler_pool: module.sampler_pool.map(|pool| pool.binding.into()).unwrap_or_default(),
            inputs: module.inputs.words(),
            outputs: module.outputs.words(),
            color_mask: module.color_mask,
            push_constant_bytes: module.push_constant_bytes,
            traits: module.traits.bits(),
            differences: module.differences.bits(),
            free_bindings: module.free_bindings,
            runtime_values: module.runtime_values.iter().map(|it| 1 << it.value.code()).sum(),
            value_buffer_bytes: module.runtime_buffer.map_or(0, |it| it.bytes),
            value_buffer: module.runtime_buffer.map(|it| it.binding.into()).unwrap_or_default(),
            pointer_source_count: module.pointer_sources.len() as u32,
            dependency_count: shader.map_or(0, |it| it.0.dependencies().iter().len() as u32),
            host_stage: module.host_stage().code(),
        })
    };
    // SAFETY: the caller's promise.
    unsafe { reflect(shader, reflection, describe) }
}

/// Fills in one of a shader's constant buffers.
///
/// # Safety
///
/// `buffer` is null or as large as it says.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heaviside_shader_constant_buffer(
    shader: Option<&HeavisideShader>,
    index: u32,
    buffer: *mut HeavisideConstantBuffer,
) -> HeavisideStatus {
    let describe = |module: &Reflection| {
        let buffer = item(&module.constant_buffers, index)?;
        Ok(HeavisideConstantBuffer {
            size: size_of::<HeavisideConstantBuffer>(),
            binding: buffer.binding.into(),
            index: buffer.index.into(),
            bytes: buffer.bytes,
            indexed: buffer.indexed,
        })
    };
    // SAFETY: the caller's promise.
    unsafe { reflect(shader, buffer, describe) }
}

/// Fills in one of a shader's storage buffers.
///
/// # Safety
///
/// `buffer` is null or as large as it says.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heaviside_shader_storage_buffer(
    shader: Option<&HeavisideShader>,
    index: u32,
    buffer: *mut HeavisideStorageBuffer,
) -> HeavisideStatus {
    let describe = |module: &Reflection| {
        let (buffer, no_slot) = (item(&module.storage_buffers, index)?, CbufSlot::new(0, 0));
        let (source, slot, window) = match buffer.source {
            StorageSource::Descriptor(slot) => (HeavisideStorageSource::Descriptor, slot, 0),
            StorageSource::Pointer(slot) => (HeavisideStorageSource::Pointer, slot, 0),
            StorageSource::Window(window) => (HeavisideStorageSource::Window, no_slot, window),
            StorageSource::WindowTable => (HeavisideStorageSource::WindowTable, no_slot, 0),
            StorageSource::TextureTable => (HeavisideStorageSource::TextureTable, no_slot, 0),
            StorageSource::Plan(buffer) => (HeavisideStorageSource::Plan, no_slot, buffer.code()),
            _ => return Err(Failure::Internal("a storage source has no counterpart in C")),
        };
        Ok(HeavisideStorageBuffer {
            size: size_of::<HeavisideStorageBuffer>(),
            binding: buffer.binding.into(),
            source,
            descriptor_buffer: slot.buffer.into(),
            descriptor_offset: slot.offset.into(),
            window,
            written: buffer.written,
        })
    };
    // SAFETY: the caller's promise.
    unsafe { reflect(shader, buffer, describe) }
}

/// Fills in one of the places that a shader's raw pointers may come from.
///
/// # Safety
///
/// `source` is null or as large as it says.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heaviside_shader_pointer_source(
    shader: Option<&HeavisideShader>,
    index: u32,
    source: *mut HeavisidePointerSource,
) -> HeavisideStatus {
    let describe = |module: &Reflection| {
        let source = item(&module.pointer_sources, index)?;
        Ok(HeavisidePointerSource {
            size: size_of::<HeavisidePointerSource>(),
            buffer: source.slot.buffer.into(),
            offset: source.slot.offset.into(),
            indexed: source.indexed,
            written: source.written,
        })
    };
    // SAFETY: the caller's promise.
    unsafe { reflect(shader, source, describe) }
}

/// Fills in one of a shader's textures, images and texel buffers.
///
/// # Safety
///
/// `texture` is null or as large as it says.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heaviside_shader_texture(
    shader: Option<&HeavisideShader>,
    index: u32,
    texture: *mut HeavisideTexture,
) -> HeavisideStatus {
    let describe = |module: &Reflection| {
        let texture = item(&module.textures, index)?;
        Ok(HeavisideTexture {
            size: size_of::<HeavisideTexture>(),
            binding: texture.binding.into(),
            count: texture.handles.count(),
            texture_type: texture.texture_type.code(),
            kind: texture.kind.code(),
            format: texture.format.map_or(HEAVISIDE_UNKNOWN, |format| format.code()),
            scale_bit: texture.scale_bit.map_or(HEAVISIDE_UNKNOWN, u32::from),
            is_pool: matches!(texture.handles, TextureHandles::Pool { .. }),
            is_storage: texture.usage == TextureUse::Storage,
            compared: texture.compared,
            read: texture.read,
            written: texture.written,
            table_offset: texture.table_offset.unwrap_or(HEAVISIDE_UNKNOWN),
            shape: match texture.handles {
                TextureHandles::One(_) => HeavisideShape::One,
                TextureHandles::Array { .. } => HeavisideShape::Array,
                TextureHandles::Pool { .. } => HeavisideShape::Pool,
                _ => HeavisideShape::Choice,
            },
        })
    };
    // SAFETY: the caller's promise.
    unsafe { reflect(shader, texture, describe) }
}

/// Fills in the recipe for the handle of one element of a texture that is not the pool.
///
/// # Safety
///
/// `recipe` is null or as large as it says.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heaviside_shader_texture_recipe(
    shader: Option<&HeavisideShader>,
    index: u32,
    element: u32,
    recipe: *mut HeavisideRecipe,
) -> HeavisideStatus {
    let describe = |module: &Reflection| {
        let handles = &item(&module.textures, index)?.handles;
        let found = handles.recipe(element).filter(|_| element < handles.count());
        Ok(match (handles, valid(found, "element")?) {
            (TextureHandles::Array { recipe, .. }, _) => HeavisideRecipe::element(recipe, element),
            (_, single) => HeavisideRecipe::element(&single, 0),
        })
    };
    // SAFETY: the caller's promise.
    unsafe { reflect(shader, recipe, describe) }
}
