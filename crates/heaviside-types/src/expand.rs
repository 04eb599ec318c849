//! What the table of guest state expands to.

/// The type or the value of a field: one, or an array with one for each index.
macro_rules! per_index {
    ($one:tt) => {
        $one
    };
    ($one:tt, $count:expr) => {
        [$one; $count]
    };
}

/// Splits each row into its state and its query.
macro_rules! guest_state {
    (
        $env:ident;
        words {$(
            $(#[$doc:meta])*
            $number:literal $query:ident = $method:ident
            $(($index:ident: $index_type:ty; $count:expr))? -> $type:ty = $default:expr, $scope:expr;
        )*}
        wide {$(
            $(#[$wide_doc:meta])*
            $wide_number:literal $wide:ident -> $wide_type:ty = $wide_default:expr, $wide_scope:expr;
            $(#[$part_doc:meta])*
            $part_query:ident $part:tt = $part_method:ident -> $part_type:ty { $part_body:expr }
        )*}
        derived { $($derived:tt)* }
    ) => {
        state! {
            $($(#[$doc])* $number $method $(($index: $index_type; $count))? -> $type
                = $default, $scope;)*
            $($(#[$wide_doc])* $wide_number $wide -> $wide_type = $wide_default, $wide_scope;)*
        }
        queries! { $env;
            $(#[doc = concat!("[`Environment::", stringify!($method), "`].")]
            $number $query $(($index: $index_type))? = $method -> $type
                { $env.$method($($index)?) })*
            $($(#[$part_doc])* $wide_number $part_query $part = $part_method -> $part_type
                { $part_body })*
            $($derived)*
        }
    };
}

macro_rules! state {
    ($(
        $(#[$doc:meta])*
        $number:literal $method:ident $(($index:ident: $index_type:ty; $count:expr))? -> $type:ty
        = $default:expr, $scope:expr;
    )*) => {
        /// One stage of a guest draw or dispatch, as the emulated GPU sees it.
        ///
        /// The translator asks only for what the program needs, and records each answer in the result's
        /// [`Dependencies`](crate::Dependencies). Only [`code`](Self::code) is required: the other
        /// methods default to the [`fallback`](Self::fallback) or to the most common state, and so will
        /// any that a later release adds.
        ///
        /// An answer must not change during one call into the translator.
        pub trait Environment {
            /// The program's bytes from `offset` on, where offset 0 is the 80-byte header of a graphics
            /// program or the first scheduling word of a compute program.
            ///
            /// The length of a program is only found by decoding it. The slice may run past its end, or
            /// stop early, as at the end of a page: the translator asks again if it needs more. An empty
            /// slice says that nothing is mapped there.
            fn code(&self, part: CodePart, offset: u32) -> &[u8];

            /// What answers for every method that this environment does not implement: a
            /// [`GuestState`], or an environment that this one wraps.
            fn fallback(&self) -> Option<&dyn Environment> {
                None
            }

            /// The constant buffer that holds bound texture handles.
            fn handle_buffer(&self) -> u8 {
                self.fallback().map_or_else(|| self.driver().handle_buffer(), |it| it.handle_buffer())
            }

            /// A word of a constant buffer, or `None` if it is not known.
            ///
            /// Asked for jump tables, and for masks that go into texture handles.
            fn constant(&self, slot: CbufSlot) -> Option<u32> {
                self.fallback()?.constant(slot)
            }

            /// The answers to all four questions about textures, or `None` to leave each to its own
            /// method.
            #[allow(unused_variables)]
            fn describe_textures(&self, source: &TextureSource) -> Option<TextureFacts> {
                None
            }

            texture_questions! {
                /// The type that the textures have, or `None` if they differ or are unknown: then the
                /// instruction's word is taken for it.
                texture_type = texture_type: Option<TextureType>;
                /// Every kind of number that the textures hold. Each kind costs an access of its own.
                texture_kinds = kinds: NumberKinds;
                /// The format that the textures have, or `None` if they differ, are unknown, or have
                /// one that is not listed.
                texture_format = format: Option<ImageFormat>;
                /// Whether the textures are rectangle textures, which are sampled by texel and not
                /// from 0 to 1.
                texture_is_rectangle = is_rectangle: bool;
            }

            $(
                $(#[$doc])*
                fn $method(&self $(, $index: $index_type)?) -> $type {
                    self.fallback().map_or($default, |it| it.$method($($index)?))
                }
            )*
        }

        /// An [`Environment`] as plain data. Each field is the answer of the method with its name.
        ///
        /// Fill one and translate it, or make it the [`fallback`](Environment::fallback) of an
        /// environment that reads code, constants and textures from live memory. Later releases add
        /// fields, so end a literal with `..GuestState::default()`.
        #[derive(Clone, Debug, PartialEq)]
        pub struct GuestState {
            /// The bytes of each [`CodePart`].
            pub code: [Vec<u8>; 2],
            /// The constant buffer with bound texture handles, if it is not the driver's own.
            pub handle_buffer: Option<u8>,
            /// The words of constant buffers that are known.
            pub constants: BTreeMap<CbufSlot, u32>,
            /// The textures that are known.
            pub textures: Vec<(TextureSource, TextureFacts)>,
            $($(#[$doc])* pub $method: per_index!($type $(, $count)?),)*
            /// As `#[non_exhaustive]`, but Heaviside's own crates name it, and so must name every field.
            #[doc(hidden)]
            pub complete: (),
        }

        impl Default for GuestState {
            fn default() -> Self {
                Self {
                    code: Default::default(),
                    handle_buffer: None,
                    constants: BTreeMap::new(),
                    textures: Vec::new(),
                    $($method: per_index!($default $(, $count)?),)*
                    complete: (),
                }
            }
        }

        impl Environment for GuestState {
            fn code(&self, part: CodePart, offset: u32) -> &[u8] {
                self.code[part as usize].get(offset as usize..).unwrap_or_default()
            }

            fn handle_buffer(&self) -> u8 {
                self.handle_buffer.unwrap_or(self.driver.handle_buffer())
            }

            fn constant(&self, slot: CbufSlot) -> Option<u32> {
                self.constants.get(&slot).copied()
            }

            fn describe_textures(&self, source: &TextureSource) -> Option<TextureFacts> {
                Some(self.textures.iter().find(|(known, _)| known == source)?.1)
            }

            $(
                fn $method(&self $(, $index: $index_type)?) -> $type {
                    self.$method $(.get($index.place()).copied().unwrap_or($default))?
                }
            )*
        }

        impl GuestState {
            /// All that `environment` answers and that can matter to `stage`, but for what lies in
            /// guest memory: code, constants and textures.
            pub fn of(stage: Stage, environment: &dyn Environment) -> Self {
                let handle_buffer = Some(environment.handle_buffer());
                let mut state = Self { handle_buffer, ..Self::default() };
                $(if Scope::includes($scope, stage, environment) {
                    let field = &mut state.$method;
                    $(for (field, $index) in field.iter_mut().zip(<$index_type>::all(stage, environment)))? {
                        *field = environment.$method($($index)?);
                    }
                })*
                state
            }

            pub(crate) fn write_rows(&self, stage: Stage, facts: &mut Facts) {
                $(if Scope::includes($scope, stage, self) {
                    let default: per_index!($type $(, $count)?) = per_index!($default $(, $count)?);
                    facts.add_row($number, &self.$method, &default);
                })*
            }

            pub(crate) fn write_named_rows(&self, base: &Self, lines: &mut Vec<String>) {
                $(Row::<($($index_type,)?)>::write(&self.$method, &base.$method, |operands| {
                    lines.push(format!(".{} {operands}", stringify!($method)));
                });)*
            }

            pub(crate) fn read_named_row<'a>(&mut self, name: &str, tokens: &mut Tokens<'a>) -> Option<Reading<'a>> {
                match name {
                    $(stringify!($method) => Some(Row::<($($index_type,)?)>::read(&mut self.$method, tokens)),)*
                    _ => None,
                }
            }

            pub(crate) fn read_row(&mut self, number: u8, place: usize, word: u32) {
                match number {
                    $($number => self.$method.set_word(place, word),)*
                    _ => {}
                }
            }
        }
    };
}

macro_rules! texture_questions {
    ($($(#[$doc:meta])* $method:ident = $field:ident: $type:ty;)*) => {$(
        $(#[$doc])*
        fn $method(&self, source: &TextureSource) -> $type {
            match (self.describe_textures(source), self.fallback()) {
                (None, Some(fallback)) => fallback.$method(source),
                (facts, _) => facts.unwrap_or_default().$field,
            }
        }
    )*};
}

macro_rules! queries {
    ($env:ident; $(
        $(#[$doc:meta])*
        $number:literal $variant:ident $(($argument:ident: $argument_type:ty))?
        = $method:ident -> $answer:ty { $body:expr }
    )*) => {
        /// One question to an [`Environment`]. Its answer is a word, encoded as [`Answer`] says.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Query {
            $($(#[$doc])* $variant $(($argument_type))?,)*
        }

        stored_enum! { Query { $($number $variant $(($argument))?,)* } }

        impl Query {
            /// The [code](Self::code) and the name of each kind of question.
            #[doc(hidden)]
            pub const NAMES: &[(u8, &str)] = &[$(($number, stringify!($variant))),*];

            /// What `environment` answers now.
            pub fn ask(&self, environment: &(impl Environment + ?Sized)) -> u32 {
                let $env = environment;
                match *self {
                    $(Self::$variant $(($argument))? => <$answer>::encode($body),)*
                }
            }

            /// What it asks about, if that is a number: an index, the code of an enum, the index of
            /// an attribute, or a slot's `buffer << 16 | offset`. Otherwise 0.
            pub fn index(&self) -> u32 {
                match *self {
                    $(Self::$variant $(($argument))? => 0u32 $(.max($argument.number()))?,)*
                }
            }

            /// The textures that it asks about, if any.
            pub fn source(&self) -> Option<TextureSource> {
                match *self {
                    $(Self::$variant $(($argument))? => None $(.or($argument.source()))?,)*
                }
            }

            /// The number of this kind of question, which is the same in every release.
            pub const fn code(&self) -> u8 {
                match self {
                    $(Self::$variant { .. } => $number,)*
                }
            }
        }

        impl Inquiry<'_> {
            $(
                $(#[$doc])*
                pub fn $method(&mut self $(, $argument: $argument_type)?) -> $answer {
                    let $env = self.environment;
                    let query = Query::$variant $(($argument))?;
                    let word = self.answer(query, || <$answer>::encode($body));
                    // The module must depend on nothing that the encoding drops.
                    <$answer>::decode(word).unwrap_or_else(|| $body)
                }
            )*
        }
    };
}
