//! What a frontend must know to run a module.

use crate::{
    AttributeMask, BindingLayout, CbufSlot, Features, HandleRecipe, ImageFormat, NumberKind, Plan,
    PlanBuffer, Resource, ResourceKind, RuntimeValue, Stage, Step, TextureType,
};

macro_rules! reflected {
    ($($item:item)*) => {
        $(
            #[derive(Clone, Debug, PartialEq, Eq)]
            #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
            #[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
            $item
        )*
    };
}

reflected! {
    /// A module's resources, interface and needs. It lists only what the module really uses.
    #[non_exhaustive]
    pub struct Reflection {
        /// The stage. In a plan, a guest's program may [run in another](Self::host_stage).
        pub stage: Stage,
        /// The bytes of guest code that were read. A frontend hashes and watches these.
        pub code: CodeRange,
        /// The constant buffers, each a uniform buffer.
        pub constant_buffers: Vec<ConstantBuffer>,
        /// The storage buffers.
        pub storage_buffers: Vec<StorageBuffer>,
        /// The textures, images and texel buffers.
        pub textures: Vec<Texture>,
        /// The array of samplers that goes with [`TextureHandles::Pool`].
        pub sampler_pool: Option<SamplerPool>,
        /// The attributes read, by their address on the host: a generic's location and component
        /// are its own, and a legacy varying shows as the generic that carries it.
        pub inputs: AttributeMask,
        /// The attributes written, likewise. The frontend enables the clip distances among them.
        pub outputs: AttributeMask,
        /// Four bits for each colour target: the components written. Mask the others off.
        pub color_mask: u32,
        /// How many bytes of the [`PushConstants`](crate::PushConstants) the module declares.
        pub push_constant_bytes: u32,
        /// Other facts about the module.
        pub traits: Traits,
        /// The host features that the module uses.
        pub features: Features,
        /// Where the module may differ from the guest GPU.
        pub differences: Differences,
        /// For each [`DescriptorKind`](crate::DescriptorKind), the first binding left free.
        pub free_bindings: [u32; 4],
        /// The run-time values that the module reads.
        #[cfg_attr(feature = "serde", serde(default))]
        pub runtime_values: Vec<PlacedValue>,
        /// The uniform buffer that they are in, unless they are push constants.
        #[cfg_attr(feature = "serde", serde(default))]
        pub runtime_buffer: Option<RuntimeBuffer>,
        /// The addresses in constant buffers from which raw pointers may come. Memory that is only
        /// reached through a pointer that was loaded from memory has no entry.
        #[cfg_attr(feature = "serde", serde(default))]
        pub pointer_sources: Vec<PointerSource>,
        /// Its part in a [`Plan`], if it has one.
        #[cfg_attr(feature = "serde", serde(default))]
        pub step: Option<Step>,
        /// That plan, in the module that [draws](Step::Draw). It is not serialized.
        #[cfg_attr(feature = "serde", serde(skip))]
        pub plan: Option<Plan>,
    }

    /// A run-time value, where the [layout](crate::RuntimeLayout) has put it.
    #[derive(Copy)]
    #[non_exhaustive]
    pub struct PlacedValue {
        /// The value.
        pub value: RuntimeValue,
        /// Its offset in bytes.
        pub offset: u16,
    }

    /// The uniform buffer of run-time values, which all stages share.
    #[derive(Copy)]
    #[non_exhaustive]
    pub struct RuntimeBuffer {
        /// Its descriptor.
        pub binding: Binding,
        /// The bytes that the module may read, a multiple of 16.
        pub bytes: u32,
    }

    /// A 64-bit address in a constant buffer that a raw pointer may be based on. A buffer cache uploads
    /// the memory there before the draw.
    #[derive(Copy)]
    #[non_exhaustive]
    pub struct PointerSource {
        /// The address's low word.
        pub slot: CbufSlot,
        /// Whether code picks the address at run time, a multiple of 8 bytes from that slot.
        pub indexed: bool,
        /// Whether the module may write through it, so that the memory must be flushed later.
        pub written: bool,
    }

    /// How much of each program was read, counted from offset 0.
    #[derive(Copy, Default)]
    #[non_exhaustive]
    pub struct CodeRange {
        /// The bytes of the main program, with its header.
        pub main_bytes: u32,
        /// The bytes of the vertex A program, or 0.
        pub vertex_a_bytes: u32,
        /// The reachable guest instructions, with calls inlined.
        pub instructions: u32,
    }

    /// The place of a descriptor.
    #[derive(Copy, Default, Hash)]
    pub struct Binding {
        /// The descriptor set.
        pub set: u32,
        /// The binding within it.
        pub binding: u32,
    }

    /// A guest constant buffer. Whatever the guest has not bound reads as zero.
    #[derive(Copy)]
    #[non_exhaustive]
    pub struct ConstantBuffer {
        /// Its descriptor.
        pub binding: Binding,
        /// The hardware index.
        pub index: u8,
        /// The bytes that the module may read, a multiple of 16.
        pub bytes: u32,
        /// Whether it is read at offsets only known at run time. Then `bytes` is the most that a
        /// buffer can hold, and a shorter binding serves if robust access makes the rest read zero.
        pub indexed: bool,
    }

    /// A range of guest memory, or the table of such ranges.
    #[derive(Copy)]
    #[non_exhaustive]
    pub struct StorageBuffer {
        /// Its descriptor.
        pub binding: Binding,
        /// What to bind.
        pub source: StorageSource,
        /// Whether the module may write to it.
        pub written: bool,
    }

    /// What a storage buffer binding holds.
    #[derive(Copy, Hash)]
    #[non_exhaustive]
    pub enum StorageSource {
        /// The range whose 64-bit address and 32-bit size lie at this slot. Bind it from the address
        /// rounded down to the [granule](crate::HostProfile::storage_granule), at least to the end of
        /// the [page](crate::page_table::PAGE_BYTES) that holds its last byte, as far as that is
        /// mapped. The guest checks no size, and games use more than they state.
        Descriptor(CbufSlot),
        /// One of the ranges of guest memory that the frontend chooses to expose to raw pointers,
        /// on a host without device addresses. It starts on a multiple of 16. Bind anything to a
        /// window that is not in use.
        Window(u32),
        /// Sixteen bytes for each window: its 64-bit guest address, its 32-bit size (a multiple of
        /// 16, and 0 if unused), and four spare bytes.
        WindowTable,
        /// The stage's [texture table](crate::texture_table).
        TextureTable,
        /// The memory from the 64-bit address at this slot, with
        /// [`Pointers::Descriptors`](crate::Pointers::Descriptors). No size follows it: bind as for a
        /// [`Descriptor`](Self::Descriptor), and as much as is mapped.
        Pointer(CbufSlot),
        /// A buffer of the module's [`Plan`].
        Plan(PlanBuffer),
    }

    /// A descriptor, or an array of them, through which the module reaches guest textures.
    ///
    /// A texture fits if the frontend can view it with the given `texture_type`, `kind` and
    /// `format`. Where one does not fit, or a handle names nothing, bind a view whose components all
    /// read zero: a source with several kinds has an entry for each, and the module ORs their results.
    #[non_exhaustive]
    pub struct Texture {
        /// Its descriptor.
        pub binding: Binding,
        /// Which guest textures it holds.
        pub handles: TextureHandles,
        /// What the module does with it, which gives the descriptor's type.
        pub usage: TextureUse,
        /// The view's type. An array may be viewed as its first layer, and a texture without layers
        /// as an array of one.
        pub texture_type: TextureType,
        /// The numbers that the view must give.
        pub kind: NumberKind,
        /// The format that the view must have, if the module declares one. It can differ from the
        /// texture's own, with the same size: raw and atomic accesses see unsigned integers.
        pub format: Option<ImageFormat>,
        /// Whether it is sampled with a depth comparison.
        pub compared: bool,
        /// Whether the module reads it.
        pub read: bool,
        /// Whether the module writes it.
        pub written: bool,
        /// With resolution scaling, the bit that [marks it as scaled](crate::PushConstants::mark_scaled).
        /// In a layout with other marks, it only says that the module heeds them.
        /// With neither this nor a `table_offset`, the module needs the texture at its guest size.
        pub scale_bit: Option<u8>,
        /// The entry for its first element in the [texture table](crate::texture_table). The module
        /// has that table only if it turns out to need it.
        pub table_offset: Option<u32>,
    }

    /// The guest textures behind the elements of a descriptor array.
    #[derive(Hash)]
    #[non_exhaustive]
    pub enum TextureHandles {
        /// One descriptor.
        One(HandleRecipe),
        /// The [elements](HandleRecipe::element) of a recipe.
        Array {
            /// How to compute the handles.
            recipe: HandleRecipe,
            /// How many there are.
            count: u32,
        },
        /// Unrelated handles, among which the code chooses at run time.
        Choice(Vec<HandleRecipe>),
        /// The first `count` entries of the texture pool, without samplers.
        Pool {
            /// The length of the array.
            count: u32,
        },
    }

    /// The way in which a texture is accessed.
    #[derive(Copy, Hash)]
    #[non_exhaustive]
    pub enum TextureUse {
        /// A combined image and sampler, or a sampled image if it comes from the pool. A
        /// [`TextureType::Buffer`] is a uniform texel buffer.
        Sampled,
        /// A storage image. A [`TextureType::Buffer`] is a storage texel buffer.
        Storage,
    }

    /// The first `count` entries of the sampler pool, as an array of sampler descriptors.
    #[derive(Copy)]
    #[non_exhaustive]
    pub struct SamplerPool {
        /// Its descriptor.
        pub binding: Binding,
        /// The length of the array.
        pub count: u32,
    }
}

bitflags::bitflags! {
    /// Facts about a module that affect the pipeline around it.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
    pub struct Traits: u32 {
        /// It follows raw pointers through the [page table](crate::page_table).
        const PAGE_TABLE = 1 << 0;
        /// It may write through such pointers.
        const WRITES_POINTERS = 1 << 1;
        /// It uses subgroup operations, and counts on the profile's subgroup size.
        const SUBGROUPS = 1 << 2;
        /// It writes the fragment's depth.
        const WRITES_DEPTH = 1 << 3;
        /// It writes the sample mask.
        const WRITES_SAMPLE_MASK = 1 << 4;
        /// It may discard fragments.
        const DISCARDS = 1 << 5;
        /// It runs once for each sample.
        const PER_SAMPLE = 1 << 6;
        /// It reads the host's base vertex, base instance or draw index.
        const DRAW_PARAMETERS = 1 << 7;
        /// Its sizes are [specialization constants](crate::specialization).
        const SPECIALIZED = 1 << 8;
        /// It writes the layer or viewport from a stage where the host cannot, and passes them on
        /// in a generic varying: the pipeline needs the geometry stage that the translator
        /// generates for it.
        const NEEDS_LAYER_STAGE = 1 << 9;
    }
}

bitflags::bitflags! {
    /// The ways in which a module may give other results than the guest GPU.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
    pub struct Differences: u32 {
        /// The host may flush denormals that the guest keeps, or keep those that it flushes.
        const DENORMALS = 1 << 0;
        /// The host may round the product within a multiply-add.
        const UNFUSED_FMA = 1 << 1;
        /// Doubles are computed with the precision and range of 32-bit floats.
        const NARROW_DOUBLES = 1 << 2;
        /// Transcendentals have the host's accuracy.
        const TRANSCENDENTALS = 1 << 3;
        /// Warp operations see fewer than 32 lanes; the others appear inactive.
        const NARROW_WARP = 1 << 4;
        /// A 64-bit atomic on global memory is not atomic as a whole.
        const SPLIT_ATOMICS = 1 << 5;
        /// A descriptor index that differs between threads needs a feature that the host lacks.
        const NON_UNIFORM_INDEX = 1 << 6;
        /// Every texel is reported as resident.
        const RESIDENCY = 1 << 7;
        /// An output has no counterpart on this host, and is dropped.
        const DROPPED_OUTPUT = 1 << 8;
        /// A register that describes the guest's machine, such as its clock, reads a fixed value.
        const MACHINE_STATE = 1 << 9;
        /// A query or mode of the texture unit has no counterpart, and is approximated.
        const TEXTURE_STATE = 1 << 10;
        /// A barrier waits for the whole workgroup, where the guest names a part of it, only
        /// arrives, or may have warps that meet at different barrier instructions.
        const WHOLE_BARRIER = 1 << 11;
        /// The host may lose the sign of a zero, or assume that no infinity or NaN occurs.
        const SPECIAL_FLOATS = 1 << 12;
        /// Accesses that the guest orders between overlapping fragments are not ordered.
        const FRAGMENT_ORDER = 1 << 13;
        /// Rounding to a half has the host's direction.
        const HALF_ROUNDING = 1 << 14;
        /// Components of one varying differ in interpolation, and the host may give them all one.
        const MIXED_INTERPOLATION = 1 << 15;
        /// The guest's shared memory is cut to fit the host's. The rest reads zero, and drops writes.
        const SHARED_MEMORY = 1 << 16;
        /// A minimum, a maximum or a saturation may take -0 for +0, or the reverse.
        const ZERO_ORDER = 1 << 17;
        /// Paths join with no token, before a warp operation. The host's lanes meet there, and the
        /// guest's stay apart.
        const EARLY_REJOIN = 1 << 18;
        /// A shuffle or a derivative may read an inactive lane, which gives any value.
        const INACTIVE_LANE = 1 << 19;
        /// A warp holds the guest's threads only if the driver fills its subgroups in order.
        const LANE_ORDER = 1 << 20;
        /// Lanes may share memory or a patch's outputs with no barrier. The guest's run in step,
        /// and the host's need not.
        const LOCKSTEP = 1 << 21;
        /// A loop may wait for another thread's write, which the host need not run meanwhile.
        const SPIN_WAIT = 1 << 22;
        /// With its built-ins, the stage has more components than the host's limits promise to carry.
        const CROWDED_INTERFACE = 1 << 23;
        /// The host may fuse, reorder and factor 32-bit float arithmetic, which changes its rounding.
        const REASSOCIATION = 1 << 24;
        /// A NaN, or a float beyond an integer type's range, may convert to any integer.
        const UNSATURATED_INTEGERS = 1 << 25;
        /// A load past the end of shared or local memory gives some word within it, and not zero.
        const CLAMPED_LOADS = 1 << 26;
        /// An array or a pool is shorter than the guest's, and a later element gives its last.
        const CUT_ARRAY = 1 << 27;
        /// An address could not be traced. Unless it lies within the stated size of a descriptor whose
        /// buffer is bound, it reads zero and drops writes.
        const UNTRACED_POINTER = 1 << 28;
    }
}

impl Reflection {
    /// The reflection of a module that uses nothing.
    #[doc(hidden)]
    pub fn new(stage: Stage) -> Self {
        Self {
            stage,
            code: CodeRange::default(),
            constant_buffers: Vec::new(),
            storage_buffers: Vec::new(),
            textures: Vec::new(),
            sampler_pool: None,
            inputs: AttributeMask::NONE,
            outputs: AttributeMask::NONE,
            color_mask: 0,
            push_constant_bytes: 0,
            traits: Traits::empty(),
            features: Features::empty(),
            differences: Differences::empty(),
            free_bindings: [0; 4],
            runtime_values: Vec::new(),
            runtime_buffer: None,
            pointer_sources: Vec::new(),
            step: None,
            plan: None,
        }
    }

    /// The stage that runs the module. Its bindings and its scale bits are numbered for this one.
    pub fn host_stage(&self) -> Stage {
        self.step.map_or(self.stage, Step::host_stage)
    }

    /// The layout for the next stage, whose bindings follow this module's without a gap. `layout` is
    /// the one that this module was made with.
    pub fn next_bindings(&self, mut layout: BindingLayout) -> BindingLayout {
        if layout.runtime.offset(RuntimeValue::TextureScaleBits).is_some() {
            let kinds = [ResourceKind::Texture, ResourceKind::Image];
            for (earlier, kind) in layout.runtime.earlier_textures.iter_mut().zip(kinds) {
                let own = self.textures.iter().filter(|it| it.resource_kind() == kind).count();
                *earlier = earlier.saturating_add(own as u16);
            }
        }
        BindingLayout { first: self.free_bindings, ..layout.packed() }
    }

    /// Whether the module reads this run-time value.
    pub fn reads(&self, value: RuntimeValue) -> bool {
        self.runtime_values.iter().any(|placed| placed.value == value)
    }

    /// Gives each resource the binding that `place` names.
    #[doc(hidden)]
    pub fn rebind(&mut self, mut place: impl FnMut(Resource) -> Binding) {
        let stage = self.host_stage();
        let mut move_to = |binding: &mut Binding, kind, slot, count| {
            *binding = place(Resource { stage, kind, slot, count, binding: *binding });
        };
        for it in &mut self.constant_buffers {
            let slot = CbufSlot::new(it.index, 0);
            move_to(&mut it.binding, ResourceKind::ConstantBuffer, Some(slot), 1);
        }
        for it in &mut self.storage_buffers {
            move_to(&mut it.binding, ResourceKind::StorageBuffer, it.source.slot(), 1);
        }
        for it in &mut self.textures {
            let (kind, part) =
                (it.resource_kind(), it.handles.recipe(0).and_then(|it| it.parts[0]));
            move_to(&mut it.binding, kind, part.map(|part| part.slot), it.handles.count());
        }
        if let Some(pool) = &mut self.sampler_pool {
            move_to(&mut pool.binding, ResourceKind::SamplerPool, None, pool.count);
        }
        if let Some(buffer) = &mut self.runtime_buffer {
            move_to(&mut buffer.binding, ResourceKind::RuntimeValues, None, 1);
        }
    }
}

impl PlacedValue {
    #[doc(hidden)]
    pub const fn new(value: RuntimeValue, offset: u16) -> Self {
        Self { value, offset }
    }
}

impl RuntimeBuffer {
    #[doc(hidden)]
    pub const fn new(binding: Binding, bytes: u32) -> Self {
        Self { binding, bytes }
    }
}

impl PointerSource {
    #[doc(hidden)]
    pub const fn new(slot: CbufSlot, indexed: bool, written: bool) -> Self {
        Self { slot, indexed, written }
    }
}

impl StorageSource {
    /// Where the buffer's address lies, if the guest has one for it.
    pub const fn slot(self) -> Option<CbufSlot> {
        match self {
            Self::Descriptor(slot) | Self::Pointer(slot) => Some(slot),
            _ => None,
        }
    }
}

impl ConstantBuffer {
    #[doc(hidden)]
    pub const fn new(binding: Binding, index: u8, bytes: u32, indexed: bool) -> Self {
        Self { binding, index, bytes, indexed }
    }
}

impl StorageBuffer {
    #[doc(hidden)]
    pub const fn new(binding: Binding, source: StorageSource, written: bool) -> Self {
        Self { binding, source, written }
    }
}

impl SamplerPool {
    #[doc(hidden)]
    pub const fn new(binding: Binding, count: u32) -> Self {
        Self { binding, count }
    }
}

impl Texture {
    /// The kind of its descriptors.
    pub const fn resource_kind(&self) -> ResourceKind {
        match (self.usage, self.texture_type) {
            (TextureUse::Sampled, TextureType::Buffer) => ResourceKind::TexelBuffer,
            (TextureUse::Storage, TextureType::Buffer) => ResourceKind::ImageBuffer,
            (TextureUse::Sampled, _) => ResourceKind::Texture,
            (TextureUse::Storage, _) => ResourceKind::Image,
        }
    }

    /// A texture that is not yet bound, read or written.
    #[doc(hidden)]
    pub const fn new(
        handles: TextureHandles,
        usage: TextureUse,
        texture_type: TextureType,
        kind: NumberKind,
    ) -> Self {
        Self {
            binding: Binding { set: 0, binding: 0 },
            handles,
            usage,
            texture_type,
            kind,
            format: None,
            compared: false,
            read: false,
            written: false,
            scale_bit: None,
            table_offset: None,
        }
    }
}

impl TextureHandles {
    /// The number of descriptors.
    pub const fn count(&self) -> u32 {
        match self {
            Self::One(_) => 1,
            Self::Choice(recipes) => recipes.len() as u32,
            Self::Array { count, .. } | Self::Pool { count } => *count,
        }
    }

    /// The recipe for one descriptor's handle, or `None` for the pool, where `index` is itself the
    /// place of the texture.
    pub fn recipe(&self, index: u32) -> Option<HandleRecipe> {
        match self {
            Self::One(recipe) => Some(*recipe),
            Self::Array { recipe, .. } => Some(recipe.element(index)),
            Self::Choice(recipes) => recipes.get(index as usize).copied(),
            Self::Pool { .. } => None,
        }
    }
}
