//! What each stage and each texture allows. The verifier and the back end both go by these rules.

use heaviside_types::{ImageFormat, Stage, Texture, TextureHandles, TextureType, TextureUse};

use crate::{
    Function, ImageAccess, ImageOp, ImageTarget, Level, Op, PortKind, RawTexel, Value, Width,
};

const VERTEX: u8 = 1 << Stage::Vertex as u8;
const CONTROL: u8 = 1 << Stage::TessControl as u8;
const EVAL: u8 = 1 << Stage::TessEval as u8;
const GEOMETRY: u8 = 1 << Stage::Geometry as u8;
const FRAGMENT: u8 = 1 << Stage::Fragment as u8;
const COMPUTE: u8 = 1 << Stage::Compute as u8;
/// The stages that receive whole primitives.
const ARRAYED: u8 = CONTROL | EVAL | GEOMETRY;
/// The stages that can feed the rasterizer.
const LAST: u8 = VERTEX | EVAL | GEOMETRY;

const fn holds(stages: u8, stage: Stage) -> bool {
    stages >> stage as u8 & 1 != 0
}

impl Op {
    /// Whether `stage` can run it.
    #[inline]
    pub const fn runs_in(self, stage: Stage) -> bool {
        use Op::*;
        let stages = match self {
            Kill | Demote | Interpolate | FrontFacing | IsHelper | Ddx | Ddy => FRAGMENT,
            BeginInterlock | EndInterlock => FRAGMENT,
            EmitVertex | EndPrimitive => GEOMETRY,
            LoadOutput => CONTROL,
            Barrier | BarrierCount => CONTROL | COMPUTE,
            _ => u8::MAX,
        };
        holds(stages, stage)
    }

    /// Whether it changes memory or an image, which a host may need a loop for.
    pub const fn is_write(self) -> bool {
        matches!(self, Self::Store | Self::Atomic | Self::ImageUpdate)
    }
}

impl PortKind {
    /// Whether `stage` can read it.
    pub const fn is_input_of(self, stage: Stage) -> bool {
        use PortKind::*;
        let stages = match self {
            Varying => !COMPUTE,
            Position | PointSize => ARRAYED,
            ClipDistance | PrimitiveId => ARRAYED | FRAGMENT,
            SintAttribute | UintAttribute | VertexIndex | InstanceIndex => VERTEX,
            BaseVertex | BaseInstance | DrawIndex => VERTEX,
            Patch | TessOuter | TessInner | TessCoord => EVAL,
            PatchVertices => CONTROL | EVAL,
            InvocationId => CONTROL | GEOMETRY,
            FlatVarying | LinearVarying | FragCoord | PointCoord | Layer | Viewport => FRAGMENT,
            SamplePosition | SampleMask | SampleId => FRAGMENT,
            LocalId | LocalIndex | WorkgroupId | WorkgroupSize | SubgroupId => COMPUTE,
            SharedWords | SubgroupSize => COMPUTE,
            LocalWords | SubgroupLane | PushConstant | ScaleMark => u8::MAX,
            Color | SintColor | UintColor | Depth | ViewportMask => 0,
        };
        holds(stages, stage)
    }

    /// Whether `stage` can write it.
    pub const fn is_output_of(self, stage: Stage) -> bool {
        use PortKind::*;
        let stages = match self {
            Varying | Position | PointSize | ClipDistance => LAST | CONTROL,
            Patch | TessOuter | TessInner => CONTROL,
            Layer | Viewport | ViewportMask => LAST,
            PrimitiveId => GEOMETRY,
            Color | SintColor | UintColor | Depth | SampleMask => FRAGMENT,
            _ => 0,
        };
        holds(stages, stage)
    }

    /// Whether an access in `stage`, to an output or else to an input, names a vertex.
    #[inline]
    pub const fn is_per_vertex(self, stage: Stage, output: bool) -> bool {
        holds(if output { CONTROL } else { ARRAYED }, stage)
            && matches!(self, Self::Varying | Self::Position | Self::PointSize | Self::ClipDistance)
    }
}

pub(crate) fn rule(holds: bool, otherwise: &'static str) -> Result<(), &'static str> {
    if holds { Ok(()) } else { Err(otherwise) }
}

impl ImageAccess {
    /// How many words it yields from a bound texture of this type.
    pub fn result_words(&self, shape: TextureType) -> usize {
        match self.op {
            ImageOp::Sample if self.reference.is_some() => 1,
            ImageOp::Sample | ImageOp::Gather(_) | ImageOp::Fetch | ImageOp::Read => 4,
            ImageOp::Size => shape.extents() + usize::from(shape.is_array()),
            ImageOp::Levels | ImageOp::Samples | ImageOp::Atomic(_) => 1,
            ImageOp::Lod => 2,
            ImageOp::Write => 0,
        }
    }

    /// Checks that a host can make this access to `texture`, or says why not.
    pub fn fits(
        &self,
        texture: &Texture,
        stage: Stage,
        function: &Function,
    ) -> Result<(), &'static str> {
        let shape = texture.texture_type;
        let are_constant = self.offsets.iter().all(|&offset| function.constant(offset).is_some());
        self.fits_descriptor(texture)?;
        self.fits_shape(shape)?;
        self.fits_level(shape, shape.has_levels() && texture.usage == TextureUse::Sampled)?;
        self.fits_offsets(shape, are_constant)?;
        rule(stage == Stage::Fragment || !self.is_convergent(), "only fragments have derivatives")?;
        self.fits_data(Width::B32)
    }

    /// Checks that an access to a guest handle will fit its texture, once that is bound. Binding sees
    /// to levels that the texture lacks, to run-time offsets, and to stages without derivatives.
    pub(crate) fn fits_guest(
        &self,
        expected: Option<TextureType>,
        raw: Option<RawTexel>,
    ) -> Result<(), &'static str> {
        let is_query = matches!(self.op, ImageOp::Size | ImageOp::Levels | ImageOp::Samples);
        rule(expected.is_none() == is_query, "exactly the queries expect no type")?;
        let is_storage = self.op == ImageOp::Read || self.op.is_update();
        rule(raw.is_none() || is_storage, "only a storage image can be seen as bytes")?;
        let shape = match self.op {
            ImageOp::Samples => TextureType::D2Multisample,
            _ => expected.unwrap_or(TextureType::D2),
        };
        self.fits_shape(shape)?;
        self.fits_level(shape, true)?;
        self.fits_offsets(shape, true)?;
        self.fits_data(raw.map_or(Width::B32, |raw| raw.width))
    }

    fn fits_data(&self, width: Width) -> Result<(), &'static str> {
        let data = match self.op {
            ImageOp::Write => 4,
            ImageOp::Atomic(op) => op.data_words(width).ok_or("no such atomic has this width")?,
            _ => 0,
        };
        rule(self.data.len() == data, "the image access has the wrong amount of data")
    }

    fn fits_descriptor(&self, texture: &Texture) -> Result<(), &'static str> {
        let ImageTarget::Bound { kind, index, sampler, .. } = self.target else {
            return Err("the image access is not bound");
        };
        rule(kind == texture.kind, "the access and its texture differ in their kind of number")?;
        let single = matches!(texture.handles, TextureHandles::One(_));
        rule(index.is_none() || !single, "a single descriptor is indexed")?;
        let pooled = matches!(texture.handles, TextureHandles::Pool { .. });
        rule(
            sampler.is_some() == (pooled && self.op.is_filtered()),
            "exactly the filtered accesses to the pool name a sampler",
        )?;
        rule(texture.handles.count() != 0, "the descriptor array is empty")?;
        rule(
            texture.format.is_none_or(|format| format.kind() == kind),
            "the texture's format holds another kind of number",
        )?;
        let storage = texture.usage == TextureUse::Storage;
        let usable = match self.op {
            ImageOp::Size | ImageOp::Samples => true,
            ImageOp::Read | ImageOp::Write => storage,
            ImageOp::Atomic(op) => {
                storage
                    && op.is_native()
                    && matches!(texture.format, Some(ImageFormat::R32ui | ImageFormat::R32i))
            }
            _ => !storage,
        };
        rule(usable, "the texture's usage or format does not allow the access")
    }

    fn fits_shape(&self, shape: TextureType) -> Result<(), &'static str> {
        let layered = shape.coordinates() + usize::from(shape.is_array());
        let (allowed, coords) = match self.op {
            ImageOp::Sample => (shape.has_levels(), layered),
            ImageOp::Gather(component) => {
                (shape.has_levels() && shape.extents() == 2 && component < 4, layered)
            }
            ImageOp::Fetch => (!shape.is_cube(), layered),
            ImageOp::Size => (true, 0),
            ImageOp::Levels => (shape.has_levels(), 0),
            ImageOp::Samples => (shape.is_multisample(), 0),
            ImageOp::Lod => (shape.has_levels(), shape.coordinates()),
            // The third coordinate of a storage cube counts faces through all its layers.
            ImageOp::Read | ImageOp::Write | ImageOp::Atomic(_) => (true, layered.min(3)),
        };
        rule(allowed, "the texture's type does not allow the access")?;
        rule(self.coords.len() == coords, "the coordinates do not fit the texture's type")?;
        rule(
            self.sample.is_some() == (shape.is_multisample() && coords != 0),
            "exactly the accesses to a multisample texel name a sample",
        )?;
        let filters = matches!(self.op, ImageOp::Sample | ImageOp::Gather(_));
        rule(
            self.reference.is_none() || filters && shape != TextureType::D3,
            "the access cannot compare depths",
        )?;
        rule(
            !self.sparse || filters || matches!(self.op, ImageOp::Fetch | ImageOp::Read),
            "the access cannot report residency",
        )
    }

    fn fits_level(&self, shape: TextureType, has_levels: bool) -> Result<(), &'static str> {
        let complete = |derivatives: [Value; 3]| {
            (0..3).all(|axis| derivatives[axis].present().is_some() == (axis < shape.coordinates()))
        };
        let allowed = match (self.op, self.level) {
            (ImageOp::Sample, Level::Gradients(x, y)) => complete(x) && complete(y),
            (ImageOp::Sample, _) => true,
            (ImageOp::Size | ImageOp::Fetch, Level::Explicit(_)) => has_levels,
            (ImageOp::Size, Level::Implicit) => !has_levels,
            (_, level) => level == Level::Implicit,
        };
        rule(allowed, "the access cannot find its level in this way")?;
        // Binding raises an explicit level to its minimum.
        let is_guest = matches!(self.target, ImageTarget::Guest { .. });
        let is_open = is_guest || !matches!(self.level, Level::Explicit(_));
        let may_have_minimum = self.op == ImageOp::Sample && is_open;
        rule(self.min_level.is_none() || may_have_minimum, "only a computed level has a minimum")
    }

    fn fits_offsets(&self, shape: TextureType, are_constant: bool) -> Result<(), &'static str> {
        let allowed = match (self.op, self.offsets.len()) {
            (_, 0) => true,
            _ if shape.is_cube() || shape == TextureType::Buffer => false,
            (ImageOp::Gather(_), count) => count == 2 || count == 8 && are_constant,
            (ImageOp::Sample | ImageOp::Fetch, count) => {
                count == shape.coordinates() && are_constant
            }
            _ => false,
        };
        rule(allowed, "the access cannot take these offsets")
    }
}
