//! Records: the outputs of one vertex, as they pass from step to step through memory.

use heaviside_ir::{PortKind, Value};
use heaviside_opt::Operand;
use heaviside_types::plan::layout::Parameter;
use heaviside_types::{Attribute, AttributeMask, Error, PlanBuffer, Stage, Step};

use crate::Context;

/// The attributes that a record holds, in order.
#[derive(Clone, Copy, Debug)]
pub(super) struct Record(pub AttributeMask);

impl Record {
    pub fn new(outputs: impl IntoIterator<Item = Attribute>) -> Self {
        Self(outputs.into_iter().chain((0..4).map(|it| Attribute::POSITION.plus(it))).collect())
    }

    pub fn words(&self) -> u32 {
        self.0.words().into_iter().map(u32::count_ones).sum()
    }

    /// Each attribute, with its word.
    pub fn places(&self) -> impl Iterator<Item = (u32, Attribute)> + use<> {
        (0..).zip(self.0.iter())
    }
}

impl Context<'_, '_> {
    /// Stores what the output variables hold.
    pub(super) fn store_record(&mut self, record: Record, address: Value) {
        for (word, attribute) in record.places() {
            let place = self.b.iadd(address, word);
            self.store_word(
                PlanBuffer::Scratch,
                place,
                self.b.get(self.output_variable(attribute)),
            );
        }
    }

    /// Ends the thread of a vertex program.
    pub(crate) fn store_vertex_record(&mut self) {
        let (record, first) = (
            Record::new(self.scratch.guest.outputs.iter()),
            self.parameter(Parameter::VertexRecords),
        );
        let address = self.element(first, self.scratch.thread.number, record.words());
        self.store_record(record, address);
    }

    /// An input of a geometry program.
    pub(crate) fn load_from_record(&mut self, attribute: Attribute, vertex: Value) -> Value {
        match self.layout().input.places().find(|place| place.1 == attribute) {
            Some((word, _)) => self.load_input_word(word, vertex),
            None => self.b.float(attribute.default_value()),
        }
    }

    /// The input whose attribute has this `index`, or zero, among those `candidates` that the host can
    /// index. They are taken out of the set. Only records can be indexed.
    pub fn index_inputs(
        &mut self,
        index: Value,
        candidates: &mut AttributeMask,
        vertex: Value,
    ) -> Value {
        if self.options.step != Some(Step::Primitives) {
            return Value::ZERO;
        }
        let listed = self.scratch.guest.inputs;
        let is_read =
            |attribute| listed.contains(attribute) && attribute != Attribute::PRIMITIVE_ID;
        let places = Vec::from_iter(self.layout().input.places().filter(|place| is_read(place.1)));
        let (mut word, mut is_found) = (Value::ZERO, Value::FALSE);
        for run in places.chunk_by(|earlier, later| earlier.1.plus(1) == later.1) {
            let (first_word, first) = run[0];
            let distance = self.b.isub(index, u32::from(first.index()));
            let (is_within, own) =
                (self.b.ult(distance, run.len() as u32), self.b.iadd(distance, first_word));
            (word, is_found) =
                (self.b.select(is_within, own, word), self.b.or(is_found, is_within));
        }
        *candidates =
            candidates.iter().filter(|&it| places.iter().all(|place| place.1 != it)).collect();
        let value = self.load_input_word(word, vertex);
        self.b.select(is_found, value, Value::ZERO)
    }

    fn load_input_word(&mut self, word: impl Operand, vertex: Value) -> Value {
        let vertices = self.layout().shape.input.vertices() as usize;
        let records = self.scratch.thread.inputs;
        let mut record = records[vertices - 1];
        for (number, &other) in records[..vertices - 1].iter().enumerate().rev() {
            let is_named = self.b.ieq(vertex, number as u32);
            record = self.b.select(is_named, other, record);
        }
        let place = self.b.iadd(record, word);
        self.load_word(PlanBuffer::Scratch, place)
    }

    /// The whole of the vertex stage that draws.
    pub(super) fn draw_record(&mut self) -> Result<(), Error> {
        let (output, drawn) = (self.layout().output, self.parameter(Parameter::Drawn));
        let vertex = self.b.input(PortKind::VertexIndex);
        let entry = self.element(drawn, vertex, 2);
        let [address, mut primitive] = self.load_words(PlanBuffer::Scratch, entry);
        for (word, attribute) in output.places() {
            let place = self.b.iadd(address, word);
            let value = self.load_word(PlanBuffer::Scratch, place);
            self.b.set(self.output_variable(attribute), value);
            if attribute == Attribute::PRIMITIVE_ID && self.guest_stage() == Stage::Geometry {
                primitive = value;
            }
        }
        self.scratch.guest.outputs = output.0;
        self.pass_primitive_id(primitive);
        self.store_vertex()
    }
}
