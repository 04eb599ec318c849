//! The start of a module: capabilities, the entry point and its execution modes.

use heaviside_ir::{DenormalMode, OutputPrimitive};
use heaviside_types::{
    DenormalControl, Differences, Error, Features, Quirks, Stage, TessDomain, TessSpacing,
    Topology, Traits,
};
use spirv::{
    AddressingModel, ExecutionMode as Mode, ExecutionModel, FPFastMathMode, MemoryModel, Op as Spv,
};

use crate::assembler::{MAX_WORDS, within_limit};
use crate::capabilities::Need;
use crate::sweep::Sweep;
use crate::types::{DOUBLE, FLOAT, GLSL, HALF, MAIN};
use crate::unsupported;

/// The words of `OpEntryPoint` before its variables.
const ENTRY_POINT_WORDS: usize = 5;

/// What the host may do to the arithmetic of a relaxed module. NaNs and infinities stay: a module that
/// disowns them is undefined when one arrives, and saturating one is everyday practice.
const RELAXED: FPFastMathMode = FPFastMathMode::NSZ
    .union(FPFastMathMode::ALLOW_RECIP)
    .union(FPFastMathMode::ALLOW_CONTRACT)
    .union(FPFastMathMode::ALLOW_REASSOC)
    .union(FPFastMathMode::ALLOW_TRANSFORM);

impl Sweep<'_> {
    pub fn write_entry_point(&mut self) -> Result<(), Error> {
        self.asm.need(Need::Shader);
        let model = self.stage_modes();
        if self.asm.needs.has(Need::TransformFeedback) {
            self.mode(Mode::Xfb, &[]);
        }
        self.float_modes();
        self.denormal_modes()?;
        let reconverges = self.convergent && self.profile.has(Features::MAXIMAL_RECONVERGENCE);
        if reconverges {
            self.reflection.features |= Features::MAXIMAL_RECONVERGENCE;
            self.mode(Mode::MaximallyReconvergesKHR, &[]);
        }

        let (needs, out) = (self.asm.needs, &mut self.asm.preamble);
        self.reflection.features |= needs.write(out, self.profile)?;
        if reconverges {
            out.put_text(Spv::Extension, &[], "SPV_KHR_maximal_reconvergence", &[]);
        }
        out.put_text(Spv::ExtInstImport, &[GLSL], "GLSL.std.450", &[]);
        let addressing = match needs.has(Need::PhysicalStorageBufferAddresses) {
            true => AddressingModel::PhysicalStorageBuffer64,
            false => AddressingModel::Logical,
        };
        out.put(Spv::MemoryModel, [addressing as u32, MemoryModel::GLSL450 as u32]);
        within_limit(ENTRY_POINT_WORDS + self.asm.interface.len(), MAX_WORDS)?;
        out.put_text(Spv::EntryPoint, &[model as u32, MAIN], "main", &self.asm.interface);
        Ok(())
    }

    fn mode(&mut self, mode: Mode, operands: &[u32]) {
        self.asm.modes.put_list(Spv::ExecutionMode, [MAIN, mode as u32], operands);
    }

    fn stage_modes(&mut self) -> ExecutionModel {
        let (interface, tessellation) = (self.interface, self.interface.tessellation);
        match self.stage {
            Stage::Vertex => ExecutionModel::Vertex,
            Stage::TessControl => {
                self.asm.need(Need::Tessellation);
                self.mode(Mode::OutputVertices, &[tessellation.output_vertices.max(1)]);
                ExecutionModel::TessellationControl
            }
            Stage::TessEval => {
                self.asm.need(Need::Tessellation);
                let domain = match tessellation.domain {
                    TessDomain::Isolines => Mode::Isolines,
                    TessDomain::Triangles => Mode::Triangles,
                    TessDomain::Quads => Mode::Quads,
                };
                let spacing = match tessellation.spacing {
                    TessSpacing::Equal => Mode::SpacingEqual,
                    TessSpacing::FractionalOdd => Mode::SpacingFractionalOdd,
                    TessSpacing::FractionalEven => Mode::SpacingFractionalEven,
                };
                let order =
                    if tessellation.clockwise { Mode::VertexOrderCw } else { Mode::VertexOrderCcw };
                [domain, spacing, order].into_iter().for_each(|mode| self.mode(mode, &[]));
                ExecutionModel::TessellationEvaluation
            }
            Stage::Geometry => {
                self.geometry_modes();
                ExecutionModel::Geometry
            }
            Stage::Fragment => {
                let interlocks = self.asm.needs.has(Need::FragmentShaderPixelInterlockEXT);
                let modes = [
                    (Mode::OriginUpperLeft, true),
                    (Mode::EarlyFragmentTests, interface.early_depth_test),
                    (Mode::DepthReplacing, self.reflection.traits.contains(Traits::WRITES_DEPTH)),
                    (Mode::PixelInterlockOrderedEXT, interlocks),
                ];
                for (mode, _) in modes.into_iter().filter(|(_, applies)| *applies) {
                    self.mode(mode, &[]);
                }
                ExecutionModel::Fragment
            }
            Stage::Compute => {
                self.mode(Mode::LocalSize, &interface.workgroup_size.map(|size| size.max(1)));
                ExecutionModel::GLCompute
            }
        }
    }

    fn geometry_modes(&mut self) {
        self.asm.need(Need::Geometry);
        let geometry = self.interface.geometry;
        let input = match geometry.input {
            Topology::Points => Mode::InputPoints,
            Topology::Lines => Mode::InputLines,
            Topology::LinesAdjacency => Mode::InputLinesAdjacency,
            Topology::Triangles => Mode::Triangles,
            Topology::TrianglesAdjacency => Mode::InputTrianglesAdjacency,
        };
        let output = match geometry.output {
            OutputPrimitive::Points => Mode::OutputPoints,
            OutputPrimitive::LineStrip => Mode::OutputLineStrip,
            OutputPrimitive::TriangleStrip => Mode::OutputTriangleStrip,
        };
        self.mode(input, &[]);
        self.mode(output, &[]);
        self.mode(Mode::OutputVertices, &[geometry.max_vertices.max(1)]);
        self.mode(Mode::Invocations, &[geometry.invocations.max(1)]);
    }

    /// Asks the host to keep signed zeros, infinities and NaNs, in each width that is computed with.
    fn float_modes(&mut self) {
        let widths = [
            (self.numbers.halves, HALF, 16, Features::PRESERVE_SPECIALS_16),
            (self.numbers.floats, FLOAT, 32, Features::PRESERVE_SPECIALS_32),
            (self.numbers.doubles, DOUBLE, 64, Features::PRESERVE_SPECIALS_64),
        ];
        for (_, ty, bits, preserves) in widths.into_iter().filter(|width| width.0) {
            let mut liberties = FPFastMathMode::NONE;
            if (self.interface.relaxed || self.interface.contracts) && ty != DOUBLE {
                liberties = RELAXED;
                self.reflection.differences |=
                    Differences::REASSOCIATION | Differences::SPECIAL_FLOATS;
            }
            if self.profile.protects_all_floats() {
                self.asm.need(Need::FloatControls2);
                self.reflection.features |= preserves;
                let operands =
                    [MAIN, Mode::FPFastMathDefault as u32, ty, self.asm.uint(liberties.bits())];
                self.asm.modes.put(Spv::ExecutionModeId, operands);
            } else if self.profile.has(preserves) {
                self.asm.need(Need::SignedZeroInfNanPreserve);
                self.reflection.features |= preserves;
                self.mode(Mode::SignedZeroInfNanPreserve, &[bits]);
            } else {
                self.reflection.differences |= Differences::SPECIAL_FLOATS;
            }
        }
    }

    fn denormal_modes(&mut self) -> Result<(), Error> {
        let Self { interface, .. } = *self;
        for (bits, wanted) in [(32, interface.denormals_32), (64, interface.denormals_64)] {
            let (control, need, mode) = match (wanted, bits) {
                (DenormalMode::Host, _) => continue,
                (_, 64) if !self.numbers.doubles => continue,
                (DenormalMode::Flush, 32) => {
                    (DenormalControl::FLUSH_32, Need::DenormFlushToZero, Mode::DenormFlushToZero)
                }
                (DenormalMode::Preserve, 32) => {
                    (DenormalControl::PRESERVE_32, Need::DenormPreserve, Mode::DenormPreserve)
                }
                (DenormalMode::Preserve, _) => {
                    (DenormalControl::PRESERVE_64, Need::DenormPreserve, Mode::DenormPreserve)
                }
                (DenormalMode::Flush, _) => {
                    return Err(unsupported("no host can be asked to flush 64-bit denormals"));
                }
            };
            if !self.profile.denormals.contains(control) {
                return Err(unsupported("the host lacks the requested mode for denormals"));
            }
            self.asm.need(need);
            self.mode(mode, &[bits]);
        }
        if self.numbers.halves && self.can_keep_denormal_halves() {
            self.asm.need(Need::DenormPreserve);
            self.mode(Mode::DenormPreserve, &[16]);
        }
        Ok(())
    }

    /// A host may need halves and doubles to have the same mode.
    fn can_keep_denormal_halves(&self) -> bool {
        self.profile.denormals.contains(DenormalControl::PRESERVE_16)
            && !self.profile.quirks.contains(Quirks::BROKEN_FLOAT_CONTROLS)
            && (!self.numbers.doubles || self.interface.denormals_64 == DenormalMode::Preserve)
    }
}
