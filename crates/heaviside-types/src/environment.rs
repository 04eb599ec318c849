//! The table of guest state.
//!
//! A row yields a method of [`Environment`], a field of [`GuestState`], a [`Query`], a fact of recordings
//! and a directive of listings. It reads `number query = method(index; count) -> type = default, scope;`.
//! Files hold the numbers and leave out defaults, so neither is ever changed.

use std::collections::BTreeMap;

use crate::directives::Row;
use crate::guest_state::{Argument, Facts, Index, Scope, Scope::*, Words};
use crate::spelling::{Reading, Tokens};
use crate::{
    Answer, Attribute, AttributeMask, CbufSlot, CodePart, CompareFunction, FeedbackSlot,
    GuestDriver, ImageFormat, Inquiry, NumberKind, NumberKinds, Stage, Stored, Switch, TessDomain,
    TessSpacing, TextureFacts, TextureSource, TextureType, Topology, VertexInput,
};

guest_state! { env;
    // State that is asked for whole.
    words {
        /// The address of offset 0 within the guest's code segment. Only absolute jumps need it.
        0 CodeAddress = code_address(part: CodePart; 2) -> u32 = 0, Always;

        /// The driver that laid out the constant buffers.
        1 Driver = driver -> GuestDriver = GuestDriver::Nvn, Always;

        /// The size in bytes of the buffer bound at an index, or 0 if there is none.
        ///
        /// It bounds an array of handles whose length the code does not show.
        4 ConstantBufferBytes = constant_buffer_bytes(buffer: u8; CbufSlot::BUFFERS as usize) -> u32
            = CbufSlot::BUFFER_BYTES, Always;

        /// A bit for each bound constant buffer. Asked when code picks the buffer at run time.
        5 BoundConstantBuffers = bound_constant_buffers -> u32
            = (1 << CbufSlot::BUFFERS) - 1, Always;

        /// Whether a piece of two-valued state is on.
        6 Switch = switch(switch: Switch; 64) -> bool = false, Always;

        /// The bytes of shared memory that a compute workgroup has. For 0, a program that uses it
        /// all the same gets 48 KiB.
        8 SharedMemoryBytes = shared_memory_bytes -> u32 = 0, Only(Stage::Compute);

        /// The bytes of local memory that a compute thread has, with those of its call stack. Graphics
        /// programs state their own. For 0, a program that uses it all the same gets 4 KiB.
        9 LocalMemoryBytes = local_memory_bytes -> u32 = 0, Only(Stage::Compute);

        /// How many entries the texture pool has.
        10 TexturePoolSize = texture_pool_size -> u32 = 4096, Always;

        /// How many entries the sampler pool has.
        11 SamplerPoolSize = sampler_pool_size -> u32 = 256, Always;

        /// The format of a vertex attribute, 0 to 31.
        12 VertexInput = vertex_input(location: u8; 32) -> VertexInput
            = VertexInput::Float, Only(Stage::Vertex);

        /// The primitives that reach the geometry stage.
        16 Topology = topology -> Topology = Topology::Triangles, Graphics;

        /// What the tessellator subdivides.
        18 TessDomain = tess_domain -> TessDomain = TessDomain::Triangles, Graphics;

        /// How the tessellator rounds its levels.
        19 TessSpacing = tess_spacing -> TessSpacing = TessSpacing::Equal, Graphics;

        /// Where an output is captured. Asked only with [`Switch::TransformFeedback`].
        20 Feedback = feedback(attribute: Attribute; 256) -> Option<FeedbackSlot>
            = None, With(Switch::TransformFeedback);

        /// The numbers that a colour target, 0 to 7, holds.
        21 TargetKind = target_kind(target: u8; 8) -> NumberKind
            = NumberKind::Float, Only(Stage::Fragment);

        /// The test of target 0's alpha against the reference.
        22 AlphaTest = alpha_test -> CompareFunction
            = CompareFunction::Always, Only(Stage::Fragment);

        /// The alpha test's reference. Asked only if it is [compiled in](crate::Options::bake_state).
        23 AlphaReference = alpha_reference -> f32 = 0.0, Only(Stage::Fragment);

        /// The point size register. Asked only if it is [compiled in](crate::Options::bake_state).
        24 PointSize = point_size -> f32 = 1.0, Graphics;

        /// The words of patch data in the header of the control stage, with the six of the levels.
        ///
        /// Asked when an evaluation stage reads its patch at a run-time index. With the default, that
        /// stage has inputs which the control stage lacks, and Vulkan forbids that.
        25 PatchWords = patch_words -> u32 = 128, Only(Stage::TessEval);

        /// The factor by which scaled textures are larger. Asked only if the layout has no place for
        /// [it](crate::RuntimeValue::TextureScale).
        26 TextureScale = texture_scale -> f32 = 1.0, Always;
    }

    // State that is asked for by the part, so that a module depends on no more than it uses.
    wide {
        /// The threads of a compute workgroup along x, y and z.
        7 workgroup_size -> [u32; 3] = [1; 3], Only(Stage::Compute);
        /// One axis, 0 to 2, of [`Environment::workgroup_size`].
        WorkgroupSize(axis: u8) = workgroup_size -> u32
            { env.workgroup_size()[usize::from(axis % 3)] }

        /// The output map in the header of the stage before this one, if it is known.
        ///
        /// An input outside it reads (0, 0, 0, 1). Legacy varyings also find their locations by it.
        14 previous_outputs -> Option<AttributeMask> = None, Graphics;
        /// Whether [`Environment::previous_outputs`] holds the attribute, or gives no map.
        PreviousWrites(attribute: Attribute) = previous_writes -> bool
            { env.previous_outputs().unwrap_or(AttributeMask::ALL).contains(attribute) }

        /// The input map in the header of the stage after this one. Varyings outside it are dropped.
        ///
        /// Before a passthrough geometry program keep the default: it copies more than its map lists.
        15 next_inputs -> AttributeMask = AttributeMask::ALL, Graphics;
        /// Whether [`Environment::next_inputs`] holds the attribute.
        NextReads(attribute: Attribute) = next_reads -> bool
            { env.next_inputs().contains(attribute) }

        /// The attributes that a passthrough geometry stage does not copy.
        17 passthrough_exclusions -> AttributeMask = AttributeMask::NONE, Only(Stage::Geometry);
        /// Whether [`Environment::passthrough_exclusions`] holds the attribute.
        PassthroughExcludes(attribute: Attribute) = passthrough_excludes -> bool
            { env.passthrough_exclusions().contains(attribute) }
    }

    // Questions whose answers follow from other state, or from guest memory.
    derived {
        /// [`Environment::handle_buffer`].
        2 HandleBuffer = handle_buffer -> u8 { env.handle_buffer() }
        /// The word that [`Environment::constant`] gives, or 0 if it gives none.
        3 Constant(slot: CbufSlot) = constant_or_zero -> u32 { env.constant(slot).unwrap_or(0) }
        /// Whether [`Environment::previous_outputs`] gives a map.
        13 PreviousStageKnown = previous_stage_known -> bool { env.previous_outputs().is_some() }
        /// Whether [`Environment::constant`] knows the word.
        128 ConstantKnown(slot: CbufSlot) = constant_known -> bool { env.constant(slot).is_some() }
        /// [`Environment::texture_type`].
        129 TextureType(source: TextureSource) = texture_type -> Option<TextureType>
            { env.texture_type(&source) }
        /// [`Environment::texture_kinds`].
        130 TextureKinds(source: TextureSource) = texture_kinds -> NumberKinds
            { env.texture_kinds(&source) & NumberKinds::all() }
        /// [`Environment::texture_format`].
        131 TextureFormat(source: TextureSource) = texture_format -> Option<ImageFormat>
            { env.texture_format(&source) }
        /// [`Environment::texture_is_rectangle`].
        132 TextureIsRectangle(source: TextureSource) = texture_is_rectangle -> bool
            { env.texture_is_rectangle(&source) }
    }
}
