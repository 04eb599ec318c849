//! The bytes of values that a cache stores.
//!
//! Recordings hold these bytes, so a number here is never changed or reused.

use crate::{Attribute, CbufSlot, CodePart, HandlePart, HandleRecipe, Switch, TextureSource};

/// A value with a stable, little-endian encoding.
pub trait Stored: Sized {
    /// Appends the value.
    fn store(&self, bytes: &mut Vec<u8>);
    /// Takes a value from the front of `bytes`, if one is there.
    fn load(bytes: &mut &[u8]) -> Option<Self>;
}

macro_rules! integers {
    ($($type:ty),*) => {$(
        impl Stored for $type {
            fn store(&self, bytes: &mut Vec<u8>) {
                bytes.extend_from_slice(&self.to_le_bytes());
            }

            fn load(bytes: &mut &[u8]) -> Option<Self> {
                let (value, rest) = bytes.split_first_chunk()?;
                *bytes = rest;
                Some(Self::from_le_bytes(*value))
            }
        }
    )*};
}

integers!(u8, u16, u32, u64);

macro_rules! one_byte {
    ($($type:ty: $to:expr, $from:expr;)*) => {$(
        impl Stored for $type {
            fn store(&self, bytes: &mut Vec<u8>) {
                bytes.push($to(*self) as u8);
            }

            fn load(bytes: &mut &[u8]) -> Option<Self> {
                $from(u8::load(bytes)?.into())
            }
        }
    )*};
}

one_byte! {
    CodePart: CodePart::code, CodePart::from_code;
    Switch: Switch::code, Switch::from_code;
    Attribute: Attribute::index, |index| Some(Attribute::from_index(index));
}

macro_rules! structs {
    ($($type:ident { $($field:ident),* })*) => {$(
        impl Stored for $type {
            fn store(&self, bytes: &mut Vec<u8>) {
                let Self { $($field),* } = self;
                $($field.store(bytes);)*
            }

            fn load(bytes: &mut &[u8]) -> Option<Self> {
                Some(Self { $($field: Stored::load(bytes)?),* })
            }
        }
    )*};
}

structs! {
    CbufSlot { buffer, offset }
    HandlePart { slot, stride, shift, mask }
    HandleRecipe { parts, constant }
}

impl Stored for [Option<HandlePart>; 2] {
    fn store(&self, bytes: &mut Vec<u8>) {
        for part in self {
            bytes.push(part.is_some().into());
            part.iter().for_each(|part| part.store(bytes));
        }
    }

    fn load(bytes: &mut &[u8]) -> Option<Self> {
        let mut part = || match u8::load(bytes)? {
            0 => Some(None),
            1 => HandlePart::load(bytes).map(Some),
            _ => None,
        };
        Some([part()?, part()?])
    }
}

macro_rules! stored_enum {
    ($($type:ident {
        $($code:literal $variant:ident $(($argument:ident))? $({ $($field:ident),* })?,)*
    })*) => {$(
        impl Stored for $type {
            fn store(&self, bytes: &mut Vec<u8>) {
                match self {
                    $(Self::$variant $(($argument))? $({ $($field),* })? => {
                        bytes.push($code);
                        $($argument.store(bytes);)?
                        $($($field.store(bytes);)*)?
                    })*
                }
            }

            #[inline]
            fn load(bytes: &mut &[u8]) -> Option<Self> {
                match u8::load(bytes)? {
                    $($code => {
                        $(let $argument = Stored::load(bytes)?;)?
                        $($(let $field = Stored::load(bytes)?;)*)?
                        Some(Self::$variant $(($argument))? $({ $($field),* })?)
                    })*
                    _ => None,
                }
            }
        }
    )*};
}

stored_enum! {
    TextureSource {
        0 Recipe { recipe, count },
        1 Pool,
    }
}
