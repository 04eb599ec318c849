/// Declares an enum whose variants have names in text.
///
/// One that is packed into an instruction numbers its rows. Those may end in further facts, of a type
/// that follows its name.
#[macro_export]
macro_rules! named_enum {
    ($(#[$meta:meta])* pub enum $name:ident { $($(#[$doc:meta])* $variant:ident $text:literal,)* }) => {
        $crate::named_enum! { @declare $(#[$meta])* $name { $($(#[$doc])* $variant $text,)* } }
    };
    (
        $(#[$meta:meta])*
        pub enum $name:ident $(: $facts:ty)? {
            $($(#[$doc:meta])* $variant:ident = $code:literal $text:literal $($row:expr)?,)*
        }
    ) => {
        named_enum! { @declare $(#[$meta])* $name { $($(#[$doc])* $variant = $code $text,)* } }

        impl $name {
            /// The variant with this discriminant.
            #[inline]
            pub const fn from_code(code: u8) -> Option<Self> {
                match code {
                    $($code => Some(Self::$variant),)*
                    _ => None,
                }
            }

            named_enum! { @facts $($facts)? { $($($variant $row,)?)* } }
        }
    };
    (@facts {}) => {};
    (@facts $facts:ty { $($variant:ident $row:expr,)* }) => {
        const fn facts(self) -> $facts {
            match self {
                $(Self::$variant => const { $row },)*
            }
        }
    };
    (
        @declare $(#[$meta:meta])* $name:ident
        { $($(#[$doc:meta])* $variant:ident $(= $code:literal)? $text:literal,)* }
    ) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum $name {
            $($(#[$doc])* $variant $(= $code)?,)*
        }

        impl $name {
            /// Every variant.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// Its name in text.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)*
                }
            }
        }
    };
}
