//! A typed view of the translator's own builder, which can then change freely.

use std::marker::PhantomData;

use heaviside_ir::{Access, BufferId, Module, Op, PortKind, Space, Value, Width};
use heaviside_types::{CbufSlot, StorageSource};

use sealed::Untyped;

mod sealed {
    pub trait Untyped {
        fn wrap(value: super::Value) -> Self;
        fn value(self) -> super::Value;
    }
}

/// A [`Bool`], a [`Word`] or a [`Long`].
pub trait Scalar: Copy + Untyped {}

macro_rules! scalars {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug)]
        pub struct $name(pub(super) Value);

        impl Scalar for $name {}

        impl Untyped for $name {
            fn wrap(value: Value) -> Self {
                Self(value)
            }

            fn value(self) -> Value {
                self.0
            }
        }
    )*};
}

scalars! {
    /// True or false.
    Bool;
    /// 32 bits, which each operation reads as an integer or as a float.
    Word;
    /// 64 bits, likewise.
    Long;
}

/// A place that each thread has for itself, and can assign.
#[derive(Clone, Copy, Debug)]
pub struct Variable<T>(heaviside_opt::Variable, PhantomData<T>);

/// A storage buffer.
#[derive(Clone, Copy, Debug)]
pub struct Buffer(BufferId);

/// Makes a compute [`Module`], one operation at a time. The arithmetic has the names of the text form.
///
/// Values, variables and buffers belong to the builder that made them, and another may panic on them.
/// What is made within a closure ends with it: a result leaves through an older [`Variable`].
#[derive(Debug)]
pub struct Builder {
    pub(super) inner: heaviside_opt::Builder,
    /// Those in scope, any of which a loop may assign.
    variables: Vec<heaviside_opt::Variable>,
}

impl Builder {
    /// Starts a shader whose workgroups have this many threads along x, y and z.
    pub fn compute(workgroup_size: [u32; 3]) -> Self {
        let mut inner = heaviside_opt::Builder::default();
        inner.module_mut().interface.workgroup_size = workgroup_size;
        Self { inner, variables: Vec::new() }
    }

    /// The finished shader.
    pub fn finish(mut self) -> Module {
        std::mem::take(self.inner.module_mut())
    }

    /// A constant.
    pub fn bool(&mut self, value: bool) -> Bool {
        Bool(Value::of_bool(value))
    }

    /// A constant.
    pub fn word(&mut self, bits: u32) -> Word {
        Word(self.inner.word(bits))
    }

    /// A constant.
    pub fn float(&mut self, value: f32) -> Word {
        self.word(value.to_bits())
    }

    /// A constant.
    pub fn long(&mut self, bits: u64) -> Long {
        Long(self.inner.long(bits))
    }

    /// The low and the high word.
    pub fn unpack(&mut self, long: Long) -> [Word; 2] {
        self.inner.unpack(long.0).map(Word)
    }

    /// One of two values.
    pub fn select<T: Scalar>(&mut self, condition: Bool, if_true: T, if_false: T) -> T {
        T::wrap(self.inner.select(condition.0, if_true.value(), if_false.value()))
    }

    /// The thread's place in the whole dispatch, along x, y and z.
    pub fn global_id(&mut self) -> [Word; 3] {
        let b = &mut self.inner;
        let size = b.module().interface.workgroup_size;
        [0, 1, 2].map(|axis| {
            let group = b.input(PortKind::WorkgroupId.at(axis));
            let first = b.imul(group, size[usize::from(axis)]);
            let local = b.input(PortKind::LocalId.at(axis));
            Word(b.iadd(first, local))
        })
    }

    /// A word of a constant buffer.
    pub fn constant_buffer_word(&mut self, slot: CbufSlot) -> Word {
        Word(self.inner.cbuf(slot))
    }

    /// Declares a storage buffer, which the reflection lists under `source`.
    ///
    /// # Panics
    ///
    /// After 256 of them.
    pub fn buffer(&mut self, source: StorageSource) -> Buffer {
        let buffers = &mut self.inner.module_mut().buffers;
        let id = u8::try_from(buffers.len()).expect("a module has at most 256 storage buffers");
        buffers.push(source);
        Buffer(BufferId(id))
    }

    /// Element `index` of a buffer of words.
    pub fn load(&mut self, buffer: Buffer, index: Word) -> Word {
        Word(self.access(Op::Load, buffer, Width::B32, [index]).result(0))
    }

    /// Element `index` of a buffer of 64-bit numbers.
    pub fn load_long(&mut self, buffer: Buffer, index: Word) -> Long {
        let words = self.access(Op::Load, buffer, Width::B64, [index]);
        self.pack(Word(words.result(0)), Word(words.result(1)))
    }

    /// Writes element `index` of a buffer of words.
    pub fn store(&mut self, buffer: Buffer, index: Word, value: Word) {
        self.access(Op::Store, buffer, Width::B32, [index, value]);
    }

    /// Writes element `index` of a buffer of 64-bit numbers.
    pub fn store_long(&mut self, buffer: Buffer, index: Word, value: Long) {
        let [low, high] = self.unpack(value);
        self.access(Op::Store, buffer, Width::B64, [index, low, high]);
    }

    fn access<const N: usize>(
        &mut self,
        op: Op,
        buffer: Buffer,
        width: Width,
        operands: [Word; N],
    ) -> Value {
        let access = Access { buffer: buffer.0, ..Access::new(Space::Storage, width) };
        self.inner.emit_list(access.inst(op), operands.map(Word::value))
    }

    /// A new variable.
    pub fn variable<T: Scalar>(&mut self, initial: T) -> Variable<T> {
        let variable = self.inner.variable(initial.value());
        self.variables.push(variable);
        Variable(variable, PhantomData)
    }

    /// What a variable holds now.
    pub fn get<T: Scalar>(&self, variable: Variable<T>) -> T {
        T::wrap(self.inner.get(variable.0))
    }

    /// Assigns a variable.
    pub fn set<T: Scalar>(&mut self, variable: Variable<T>, value: T) {
        self.inner.set(variable.0, value.value());
    }

    /// Runs `body` if `condition` is true.
    pub fn when(&mut self, condition: Bool, body: impl FnOnce(&mut Self)) {
        self.inner.begin_if(condition.0);
        self.scope(body);
        self.inner.end_if();
    }

    /// Runs `condition` before each round of `body`, until it gives false.
    pub fn repeat_while(
        &mut self,
        condition: impl FnOnce(&mut Self) -> Bool,
        body: impl FnOnce(&mut Self),
    ) {
        self.inner.begin_loop(self.variables.iter().copied());
        self.scope(|b| {
            let goes_on = condition(b);
            let is_done = b.not(goes_on);
            b.inner.break_if(is_done.0);
            body(b);
        });
        self.inner.end_loop();
    }

    fn scope(&mut self, body: impl FnOnce(&mut Self)) {
        let older = self.variables.len();
        body(self);
        self.variables.truncate(older);
    }
}
