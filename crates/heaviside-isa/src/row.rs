//! The macro that expands the encoding table.
//!
//! ```text
//! Name "MNEMONIC" Effect [Form pattern/mask, ...] unguarded? { field: Type = place | Form place => "usual", ... }
//! ```
//!
//! A pattern and its mask cover a word's top 16 bits. A place is a first bit, `(first, length)`,
//! `(first, length, rest)` for a field in two runs, or `_` for a field that a form lacks. The text
//! may leave out a field that has its usual value.

macro_rules! place {
    ($type:ty;) => {
        Bits::NONE
    };
    ($type:ty; _) => {
        Bits::NONE
    };
    ($type:ty; ($first:literal, $length:literal)) => {
        Bits::run($first, $length)
    };
    ($type:ty; ($first:literal, $length:literal, $rest:literal)) => {
        Bits { low: ($first, $length), high: ($rest, <$type>::WIDTH - $length) }
    };
    ($type:ty; $first:literal) => {
        Bits::run($first, <$type>::WIDTH)
    };
}

/// Evaluates `$then` with the field's place as a constant, so that each form gets its own shifts.
macro_rules! by_form {
    ($form:expr, |$bits:ident| $then:expr, $type:ty; $($default:tt $(| $other:ident $place:tt)*)?) => {
        match $form {
            $($(Form::$other => {
                let $bits = const { place!($type; $place) };
                $then
            })*)?
            _ => {
                let $bits = const { place!($type; $($default)?) };
                $then
            }
        }
    };
}

macro_rules! encodings {
    ($(
        $(#[$doc:meta])*
        $name:ident $mnemonic:literal $effect:ident [$($form:ident $pattern:literal / $mask:literal),+]
        $($unguarded:ident)?
        { $($field:ident: $type:ty $(= $default:tt $(| $other:ident $place:tt)*)? $(=> $usual:literal)?),* $(,)? }
    )*) => {
        /// An operation, whatever its form.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Opcode {
            $($(#[$doc])* $name,)*
        }

        /// An instruction, as the typed view of its operation.
        #[derive(Clone, Copy, Debug)]
        pub enum View {
            $($(#[$doc])* $name(views::$name),)*
        }

        impl Opcode {
            /// Every operation.
            pub const ALL: &[Self] = &[$(Self::$name),*];

            /// What it does beside writing its results.
            #[inline]
            pub const fn effect(self) -> Effect {
                const TABLE: &[Effect] = &[$(Effect::$effect),*];
                TABLE[self as usize]
            }

            /// Whether the operation has a guard.
            pub(crate) const fn is_guarded(self) -> bool {
                match self {
                    $(Self::$name => const { stringify!($($unguarded)?).is_empty() },)*
                }
            }

            /// The operation's row of the table.
            pub const fn encoding(self) -> &'static Encoding {
                match self {
                    $(Self::$name => const { &Encoding {
                        mnemonic: $mnemonic,
                        guarded: Self::$name.is_guarded(),
                        patterns: &[$(Pattern { form: Form::$form, bits: $pattern, mask: $mask }),+],
                        fields: &[$(FieldInfo {
                            name: stringify!($field),
                            syntax: <$type>::SYNTAX,
                            usual: concat!($($usual)?),
                            placed_by_form: <$type>::WIDTH == 0,
                            bits: |form| {
                                by_form!(form, |bits| bits, $type; $($default $(| $other $place)*)?)
                            },
                        }),*],
                    } },)*
                }
            }
        }

        impl Instruction {
            /// The instruction with its fields named.
            #[inline(always)]
            pub fn view(self) -> View {
                let (word, form) = (self.word(), self.form());
                match self.opcode() {
                    $(Opcode::$name => View::$name(views::$name { word, form }),)*
                }
            }

            /// The destinations that the row names, each as one register.
            pub(crate) fn named_writes(self) -> Writes {
                let mut writes = Writes::NONE;
                match self.view() {
                    $(View::$name(_view) => { $(<$type>::note_write(_view.$field(), &mut writes);)* })*
                }
                writes
            }
        }

        /// A struct for each operation, with an accessor for each field.
        pub mod views {
            use super::*;

            $(
                $(#[$doc])*
                #[derive(Clone, Copy, Debug)]
                pub struct $name {
                    pub(super) word: u64,
                    pub(super) form: Form,
                }

                impl $name {
                    /// The whole word.
                    #[inline]
                    pub fn word(self) -> u64 {
                        self.word
                    }

                    /// The form.
                    #[inline]
                    pub fn form(self) -> Form {
                        self.form
                    }

                    $(
                        #[doc = concat!("The field of type `", stringify!($type), "`.")]
                        #[inline]
                        pub fn $field(self) -> <$type as Field>::Value {
                            let code = by_form!(
                                self.form, |bits| bits.extract(self.word), $type;
                                $($default $(| $other $place)*)?
                            );
                            <$type>::decode(code, self.word, self.form)
                        }
                    )*
                }
            )*
        }
    };
}
