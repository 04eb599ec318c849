//! Accesses to textures and images. Each loads its descriptor anew, so none is in a phi.

use arrayvec::ArrayVec;
use heaviside_ir::{AtomicOp, ImageAccess, ImageOp, ImageTarget, Inst, Level, Value};
use heaviside_types::{Error, Quirks, Texture};
use spirv::{ImageOperands, Op as Spv, Scope, StorageClass};

use crate::assembler::Id;
use crate::capabilities::Need;
use crate::sweep::Sweep;
use crate::textures::{Reached, texel_type};
use crate::types::{BOOL, FLOAT, SINT, UINT, vector};
use crate::values::Form;
use crate::{malformed, unsupported};

/// The operands of an image instruction, after its result.
type Operands = ArrayVec<u32, 10>;

/// The instruction that reads texels, and the one that also reports residency.
fn read_ops(access: &ImageAccess) -> [Spv; 2] {
    let explicit = matches!(access.level, Level::Explicit(_) | Level::Gradients(..));
    match (access.op, access.reference.is_some(), explicit) {
        (ImageOp::Sample, false, false) => {
            [Spv::ImageSampleImplicitLod, Spv::ImageSparseSampleImplicitLod]
        }
        (ImageOp::Sample, false, true) => {
            [Spv::ImageSampleExplicitLod, Spv::ImageSparseSampleExplicitLod]
        }
        (ImageOp::Sample, true, false) => {
            [Spv::ImageSampleDrefImplicitLod, Spv::ImageSparseSampleDrefImplicitLod]
        }
        (ImageOp::Sample, true, true) => {
            [Spv::ImageSampleDrefExplicitLod, Spv::ImageSparseSampleDrefExplicitLod]
        }
        (ImageOp::Gather(_), false, _) => [Spv::ImageGather, Spv::ImageSparseGather],
        (ImageOp::Gather(_), true, _) => [Spv::ImageDrefGather, Spv::ImageSparseDrefGather],
        (ImageOp::Fetch, ..) => [Spv::ImageFetch, Spv::ImageSparseFetch],
        _ => [Spv::ImageRead, Spv::ImageSparseRead],
    }
}

impl Sweep<'_> {
    pub fn image(&mut self, value: Value, inst: &Inst) -> Result<(), Error> {
        let access = self.function.image(inst);
        let ImageTarget::Bound { texture: id, index, sampler, .. } = access.target else {
            return Err(malformed("a texture handle was not bound"));
        };
        let texture = self.module.textures.get(usize::from(id.0));
        let texture = texture.ok_or_else(|| malformed("there is no such texture"))?;
        access.fits(texture, self.stage, self.function).map_err(malformed)?;
        self.check_offsets(access)?;
        let words = access.result_words(texture.texture_type);
        if usize::from(inst.mods) != words + usize::from(access.sparse) {
            return Err(malformed("an image access has the wrong number of results"));
        }

        let entry = self.texture(id, texture);
        let noted = &mut self.textures.entries[usize::from(id.0)];
        noted.read |= access.op != ImageOp::Write;
        noted.written |= access.op.is_update();
        let pointer = self.reach(entry.descriptor, Some(texture), index);
        if let ImageOp::Atomic(op) = access.op {
            return self.image_atomic(value, access, texture, op, pointer);
        }
        let mut image = self.derive(Spv::Load, entry.descriptor.ty, pointer, &[]);
        if let Some(sampler) = sampler {
            image = self.combine(image, entry.image, sampler);
        } else if entry.descriptor.ty != entry.image && !access.op.is_filtered() {
            image = self.derive(Spv::Image, entry.image, image, &[]);
        }
        match access.op {
            ImageOp::Size | ImageOp::Levels | ImageOp::Samples | ImageOp::Lod => {
                self.query(value, access, words, image.id);
            }
            ImageOp::Write => self.write_texel(access, texture, image.id),
            _ => self.read_texels(value, access, texture, words, image.id),
        }
        Ok(())
    }

    /// Binding fits a guest's offsets to the host. A frontend's own module may still have others.
    fn check_offsets(&self, access: &ImageAccess) -> Result<(), Error> {
        let range = match access.op {
            ImageOp::Gather(_) => &self.profile.gather_offsets,
            _ => &self.profile.texel_offsets,
        };
        let mut constants = access.offsets.iter().filter_map(|&it| self.function.constant(it));
        if constants.all(|offset| range.contains(&(offset as i32))) {
            return Ok(());
        }
        Err(unsupported("a texel offset is out of the host's range"))
    }

    fn query(&mut self, value: Value, access: &ImageAccess, words: usize, image: Id) {
        self.asm.need(Need::ImageQuery);
        let (op, scalar, operand) = match (access.op, access.level) {
            (ImageOp::Lod, _) => {
                (Spv::ImageQueryLod, FLOAT, Some(self.compose(FLOAT, &access.coords)))
            }
            (ImageOp::Levels, _) => (Spv::ImageQueryLevels, UINT, None),
            (ImageOp::Samples, _) => (Spv::ImageQuerySamples, UINT, None),
            (_, Level::Explicit(level)) => (Spv::ImageQuerySizeLod, UINT, Some(self.int(level))),
            _ => (Spv::ImageQuerySize, UINT, None),
        };
        let id = self.asm.id();
        self.asm.code.put_list(op, [vector(scalar, words), id, image], operand.as_slice());
        self.split(value, scalar, words, id);
    }

    fn read_texels(
        &mut self,
        value: Value,
        access: &ImageAccess,
        texture: &Texture,
        words: usize,
        image: Id,
    ) {
        if access.op == ImageOp::Read && texture.format.is_none() {
            self.asm.need(Need::StorageImageReadWithoutFormat);
        }
        let place = if access.op.is_filtered() { FLOAT } else { UINT };
        let mut operands = Operands::new();
        operands.push(image);
        operands.push(self.compose(place, &access.coords));
        match (access.reference, access.op) {
            (Some(reference), _) => operands.push(self.float(reference)),
            (None, ImageOp::Gather(component)) => operands.push(self.asm.uint(component.into())),
            _ => {}
        }
        self.optional_operands(access, texture, &mut operands);

        let scalar = texel_type(texture.kind);
        let ([dense, sparse], ty) = (read_ops(access), vector(scalar, words));
        let resident = value.result(words);
        let texels = if access.sparse && !self.demand(resident).is_empty() {
            self.asm.need(Need::SparseResidency);
            let both = self.asm.unique(Spv::TypeStruct, &[UINT, ty]);
            let both = self.asm.op_list(sparse, both, &operands);
            let code = self.asm.extract(UINT, both, 0);
            let id = self.asm.op(Spv::ImageSparseTexelsResident, BOOL, [code]);
            self.set(resident, Form::Int, id);
            self.asm.extract(ty, both, 1)
        } else {
            self.asm.op_list(dense, ty, &operands)
        };
        self.split(value, scalar, words, texels);
    }

    fn write_texel(&mut self, access: &ImageAccess, texture: &Texture, image: Id) {
        if texture.format.is_none() {
            self.asm.need(Need::StorageImageWriteWithoutFormat);
        }
        let mut operands = Operands::new();
        operands.push(self.compose(UINT, &access.coords));
        operands.push(self.compose(texel_type(texture.kind), &access.data));
        self.optional_operands(access, texture, &mut operands);
        self.asm.code.put_list(Spv::ImageWrite, [image], &operands);
    }

    fn image_atomic(
        &mut self,
        value: Value,
        access: &ImageAccess,
        texture: &Texture,
        op: AtomicOp,
        image: Reached,
    ) -> Result<(), Error> {
        let ty = texel_type(texture.kind);
        let coords = self.compose(UINT, &access.coords);
        let sample = match access.sample {
            Some(sample) => self.int(sample),
            None => self.asm.uint(0),
        };
        let pointer = self.asm.pointer(StorageClass::Image, ty);
        let texel = self.derive(Spv::ImageTexelPointer, pointer, image, &[coords, sample]);
        let mut data = [0; 2];
        for (datum, &word) in data.iter_mut().zip(&access.data) {
            *datum = self.compose(ty, &[word]);
        }
        let old = self.update(op, ty, texel.id, Scope::Device, data)?;
        self.extract_results(value, ty, 1, old);
        Ok(())
    }

    /// Appends the mask of optional operands, and those in the order of its bits.
    fn optional_operands(&mut self, access: &ImageAccess, texture: &Texture, out: &mut Operands) {
        let start = out.len();
        out.push(0);
        let mut add = |bit: ImageOperands, id: Id| {
            out[start] |= bit.bits();
            out.push(id);
        };
        let shape = texture.texture_type;
        match access.level {
            Level::Implicit if access.op == ImageOp::Fetch && shape.has_levels() => {
                add(ImageOperands::LOD, self.asm.uint(0));
            }
            Level::Implicit => {}
            Level::Bias(bias) => add(ImageOperands::BIAS, self.float(bias)),
            Level::Explicit(level) if access.op.is_filtered() => {
                add(ImageOperands::LOD, self.float(level));
            }
            Level::Explicit(level) => add(ImageOperands::LOD, self.int(level)),
            Level::Gradients(x, y) => {
                for axis in [x, y] {
                    add(ImageOperands::GRAD, self.compose(FLOAT, &axis[..shape.coordinates()]));
                }
            }
        }
        if !access.offsets.is_empty() {
            let (bit, id) = self.offsets(&access.offsets);
            add(bit, id);
        }
        if let Some(sample) = access.sample {
            add(ImageOperands::SAMPLE, self.int(sample));
        }
        if let Some(level) = access.min_level {
            self.asm.need(Need::MinLod);
            add(ImageOperands::MIN_LOD, self.float(level));
        }
        if out[start] == 0 {
            out.pop();
        }
    }

    fn offsets(&mut self, offsets: &[Value]) -> (ImageOperands, Id) {
        if offsets.len() == 8 {
            self.asm.need(Need::ImageGatherExtended);
            let pairs: ArrayVec<Id, 4> =
                offsets.chunks(2).map(|pair| self.signed_constants(pair)).collect();
            let ty = self.asm.array(vector(SINT, 2), 4);
            (ImageOperands::CONST_OFFSETS, self.asm.constant_of(Spv::ConstantComposite, ty, &pairs))
        } else if offsets.iter().all(|&offset| self.function.constant(offset).is_some()) {
            (ImageOperands::CONST_OFFSET, self.signed_constants(offsets))
        } else {
            self.asm.need(Need::ImageGatherExtended);
            let signed = self.profile.quirks.contains(Quirks::STRICT_SIGNEDNESS);
            (ImageOperands::OFFSET, self.compose(if signed { SINT } else { UINT }, offsets))
        }
    }

    fn signed_constants(&mut self, values: &[Value]) -> Id {
        let words = values.iter().filter_map(|&value| self.function.constant(value));
        let ids: ArrayVec<Id, 3> = words.map(|word| self.asm.constant(SINT, word as u32)).collect();
        match ids[..] {
            [only] => only,
            _ => self.asm.constant_of(Spv::ConstantComposite, vector(SINT, ids.len()), &ids),
        }
    }
}
