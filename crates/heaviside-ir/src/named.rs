/// Declares an enum that is packed into an instruction and has names in the text form. Its rows may end
/// in further facts, of a type that follows its name.
macro_rules! named_enum {
    (
        $(#[$meta:meta])*
        pub enum $name:ident: $facts:ty {
            $($(#[$variant_meta:meta])* $variant:ident = $code:literal $text:literal $row:expr,)*
        }
    ) => {
        named_enum! { $(#[$meta])* pub enum $name { $($(#[$variant_meta])* $variant = $code $text,)* } }

        impl $name {
            #[inline]
            const fn facts(self) -> $facts {
                match self {
                    $(Self::$variant => const { $row },)*
                }
            }
        }
    };
    (
        $(#[$meta:meta])*
        pub enum $name:ident {
            $($(#[$variant_meta:meta])* $variant:ident = $code:literal $text:literal,)*
        }
    ) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum $name {
            $($(#[$variant_meta])* $variant = $code,)*
        }

        impl $name {
            /// Every variant.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The variant with this discriminant.
            #[inline]
            pub const fn from_code(code: u8) -> Option<Self> {
                match code {
                    $($code => Some(Self::$variant),)*
                    _ => None,
                }
            }

            /// Its name in the text form.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)*
                }
            }
        }
    };
}
