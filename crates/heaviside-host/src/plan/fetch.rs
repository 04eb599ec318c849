//! What a host's input assembly gives a vertex stage: its index, and its attributes in any format.

use heaviside_ir::{FloatMode, Op, Value};
use heaviside_types::plan::Encoding;
use heaviside_types::plan::layout::{AttributeWord, Parameter};
use heaviside_types::{PlanBuffer, VertexInput};

use crate::Context;

/// No result is denormal, and a conversion's accuracy is that of any host's own.
const CONVERSION: FloatMode = FloatMode::IEEE.with(FloatMode::HOST);

impl Context<'_, '_> {
    /// The index at a position of an instance, and whether it restarts. Without indices it is the position.
    pub(super) fn index_at(&mut self, position: Value) -> (Value, Value) {
        let (bytes, index) = (self.parameter(Parameter::IndexBytes), self.b.variable(position));
        let is_indexed = self.b.ine(bytes, 0);
        self.when(is_indexed, |cx| {
            let offset = cx.parameter(Parameter::IndexOffset);
            let address = cx.element(offset, position, bytes);
            let (place, byte) = (cx.b.ushr(address, 2), cx.b.iand(address, 3));
            let (word, start) = (cx.load_word(PlanBuffer::Indices, place), cx.b.shl(byte, 3));
            let bits = cx.b.shl(bytes, 3);
            let loaded = cx.b.uextract(word, start, bits);
            cx.b.set(index, loaded);
        });
        let (index, restart) = (self.b.get(index), self.parameter(Parameter::RestartIndex));
        let (restarts, is_restart) =
            (self.parameter_is(Parameter::Restarts, 1), self.b.ieq(index, restart));
        (index, self.b.and(restarts, is_restart))
    }

    pub(super) fn begin_vertex(&mut self) {
        let (number, vertices) =
            (self.number_thread(Parameter::VertexThreads), self.divisor(Parameter::Vertices));
        let [instance, position] = self.divide(number, vertices);
        let (index, is_restart) = self.index_at(position);
        self.b.when(is_restart, |b| b.exit());
        let base = self.parameter(Parameter::BaseVertex);
        (self.scratch.thread.id, self.scratch.thread.instance) =
            (self.b.iadd(index, base), instance);
    }

    /// A component of an attribute that is not disabled.
    pub(crate) fn fetch_attribute(
        &mut self,
        location: u8,
        component: u8,
        input: VertexInput,
    ) -> Value {
        let place = AttributeWord::Components.of(location) + u32::from(component);
        let described = self.load_word(PlanBuffer::Parameters, place);
        let (first_bit, size) = (self.b.iand(described, 0xff), self.b.ushr(described, 8));
        let field = self.field_of_element(location, first_bit);
        let (unsigned, signed) = (self.b.uextract(field, 0, size), self.b.sextract(field, 0, size));
        let value = match input {
            VertexInput::Uint => unsigned,
            VertexInput::Sint => signed,
            VertexInput::Uscaled => self.b.float_op(Op::UToF, CONVERSION, [unsigned]),
            VertexInput::Sscaled => self.b.float_op(Op::SToF, CONVERSION, [signed]),
            _ => {
                let encoding =
                    self.load_word(PlanBuffer::Parameters, AttributeWord::Encoding.of(location));
                self.decode_float(encoding, size, [unsigned, signed])
            }
        };
        let is_integer = matches!(input, VertexInput::Uint | VertexInput::Sint);
        let one = if is_integer { 1 } else { 1f32.to_bits() };
        let is_absent = self.b.ieq(size, 0);
        self.b.select(is_absent, if component == 3 { one } else { 0 }, value)
    }

    /// The 32 bits from `first_bit` of the thread's element. Past the buffer's end, robust access answers.
    fn field_of_element(&mut self, location: u8, first_bit: Value) -> Value {
        let super::Thread { id, instance, .. } = self.scratch.thread;
        let [offset, stride] = [AttributeWord::Offset, AttributeWord::Stride]
            .map(|word| self.load_word(PlanBuffer::Parameters, word.of(location)));
        let divisor = self.load_words(PlanBuffer::Parameters, AttributeWord::Divisor.of(location));
        let ([turn, _], base) =
            (self.divide(instance, divisor), self.parameter(Parameter::BaseInstance));
        let (is_per_vertex, of_instance) = (self.b.ieq(divisor[0], 0), self.b.iadd(turn, base));
        let index = self.b.select(is_per_vertex, id, of_instance);
        let address = self.element(offset, index, stride);

        let byte = self.b.iand(address, 3);
        let bit = self.element(first_bit, byte, 8);
        let (word, later) = (self.b.ushr(address, 2), self.b.ushr(bit, 5));
        let first = self.b.iadd(word, later);
        let [low, high] = self.load_words(PlanBuffer::Attribute(location), first);
        let b = &mut *self.b;
        // Two shifts, since one by 32 is unspecified.
        let (shift, doubled) = (b.iand(bit, 31), b.shl(high, 1));
        let rest = b.ixor(shift, 31);
        let (low, high) = (b.ushr(low, shift), b.shl(doubled, rest));
        b.ior(low, high)
    }

    fn decode_float(
        &mut self,
        encoding: Value,
        size: Value,
        [unsigned, signed]: [Value; 2],
    ) -> Value {
        let b = &mut *self.b;
        // A float without a sign is a half that lacks that and its lowest bits.
        let (narrow, is_single) = (b.umin(size, 15), b.ieq(size, 32));
        let missing = b.isub(15, narrow);
        let half = b.shl(unsigned, missing);
        let [widened, _] = b.unpack_halves(half);
        let float = b.select(is_single, unsigned, widened);

        let greatest = b.uextract(u32::MAX, 0, size);
        let greatest_signed = b.ushr(greatest, 1);
        let [unorm, snorm] = [(Op::UToF, unsigned, greatest), (Op::SToF, signed, greatest_signed)]
            .map(|(conversion, number, greatest)| {
                let [number, greatest] =
                    [number, greatest].map(|it| b.float_op(conversion, CONVERSION, [it]));
                b.fdiv(CONVERSION, number, greatest)
            });
        let snorm = b.fmax(CONVERSION, snorm, -1.0);
        [(Encoding::Unorm, unorm), (Encoding::Snorm, snorm)].into_iter().fold(
            float,
            |other, (named, value)| {
                let is_named = b.ieq(encoding, named.code());
                b.select(is_named, value, other)
            },
        )
    }
}
