//! Structs that start with their size, so that a program and a library of different releases agree.
//!
//! Only the bytes that both sides know are copied. A release may therefore only append fields, and
//! the first of them must start at the old `sizeof`, not within its padding.

use crate::status::{Failure, Fallible, valid};

const SIZE_FIELD: usize = size_of::<usize>();

/// How many bytes after the size field both sides know.
///
/// # Safety
///
/// `theirs` is null or starts with a `usize`.
unsafe fn shared_bytes<T>(theirs: *const T, name: &'static str) -> Fallible<usize> {
    // SAFETY: the caller's promise.
    match unsafe { theirs.cast::<usize>().as_ref() } {
        // A size that is no struct's could cut a pointer in two.
        Some(&size) if size >= SIZE_FIELD && size.is_multiple_of(SIZE_FIELD) => {
            Ok(size.min(size_of::<T>()) - SIZE_FIELD)
        }
        _ => Err(Failure::Argument(name)),
    }
}

/// The caller's struct, with defaults for the fields that its release lacks.
///
/// # Safety
///
/// `T` starts with a `usize`, and `theirs` is null or has as many valid bytes as that says.
pub(crate) unsafe fn read<T: Copy + Default>(theirs: *const T, name: &'static str) -> Fallible<T> {
    let mut ours = T::default();
    // SAFETY: both structs have these bytes.
    unsafe { copy_fields(theirs, &raw mut ours, shared_bytes(theirs, name)?) };
    Ok(ours)
}

/// Fills the fields that the caller's struct has, and leaves its size.
///
/// # Safety
///
/// `T` starts with a `usize`, and `theirs` is null or has as many writable bytes as that says.
pub(crate) unsafe fn write<T: Copy>(theirs: *mut T, ours: T, name: &'static str) -> Fallible {
    // SAFETY: both structs have these bytes.
    unsafe { copy_fields(&raw const ours, theirs, shared_bytes(theirs, name)?) };
    Ok(())
}

/// # Safety
///
/// Both have `bytes` after their size fields.
unsafe fn copy_fields<T>(from: *const T, to: *mut T, bytes: usize) {
    // SAFETY: the caller's promise.
    unsafe {
        std::ptr::copy(from.cast::<u8>().add(SIZE_FIELD), to.cast::<u8>().add(SIZE_FIELD), bytes)
    }
}

/// Stores a result that has no size of its own, over what may be uninitialized.
///
/// # Safety
///
/// `place` is null or writable.
pub(crate) unsafe fn put<T>(place: *mut T, value: T, name: &'static str) -> Fallible {
    let place = std::ptr::NonNull::new(place).ok_or(Failure::Argument(name))?;
    // SAFETY: the caller's promise.
    unsafe { place.write(value) };
    Ok(())
}

/// Tells the length of `ours`, and copies it unless the caller only asks for that, with no `capacity`.
///
/// # Safety
///
/// `bytes` is null or has room for `capacity`, and `length` is null or writable.
pub(crate) unsafe fn give(
    ours: &[u8],
    bytes: *mut u8,
    capacity: usize,
    length: *mut usize,
) -> Fallible {
    // SAFETY: the caller's promise.
    unsafe {
        put(length, ours.len(), "length")?;
        if capacity > 0 {
            let place = valid(std::ptr::NonNull::new(bytes), "bytes")?;
            valid(capacity.checked_sub(ours.len()), "capacity")?;
            place.as_ptr().copy_from(ours.as_ptr(), ours.len());
        }
    }
    Ok(())
}

/// The caller's bytes.
///
/// # Safety
///
/// `start` is null, or has `length` bytes for as long as the result is used.
pub(crate) unsafe fn bytes<'a>(
    start: *const u8,
    length: usize,
    name: &'static str,
) -> Fallible<&'a [u8]> {
    // SAFETY: the caller's promise.
    let bytes = (!start.is_null()).then(|| unsafe { std::slice::from_raw_parts(start, length) });
    bytes.ok_or(Failure::Argument(name))
}

/// The caller's array, which may be null if it is empty.
///
/// # Safety
///
/// `first` is null, or has `count` elements for as long as the result is used.
pub(crate) unsafe fn array<'a, T>(
    first: *const T,
    count: usize,
    name: &'static str,
) -> Fallible<&'a [T]> {
    // SAFETY: the caller's promise.
    let array = (!first.is_null()).then(|| unsafe { std::slice::from_raw_parts(first, count) });
    array.or((count == 0).then_some(&[])).ok_or(Failure::Argument(name))
}
