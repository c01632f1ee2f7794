//! Keeps a thread's syntax trees and items, which all point at each other, and frees them together.

use std::any::Any;
use std::cell::RefCell;

thread_local! {
    static KEPT: RefCell<Vec<*mut dyn Any>> = RefCell::default();
}

/// The reference is good until this thread calls [`release`].
pub fn keep<T: 'static>(value: T) -> &'static T {
    let pointer = Box::into_raw(Box::new(value));
    KEPT.with_borrow_mut(|kept| kept.push(pointer));
    // SAFETY: it comes from a box, which only `release` frees and nothing changes.
    unsafe { &*pointer }
}

/// # Safety
/// No reference that [`keep`] has given on this thread may be used afterwards.
pub unsafe fn release() {
    for pointer in KEPT.take() {
        // SAFETY: each box is taken back once. What is kept owns plain data, and dropping that
        // follows none of its references to other kept values.
        drop(unsafe { Box::from_raw(pointer) });
    }
}

/// Tells apart things that are kept.
pub fn address<T>(value: &T) -> usize {
    std::ptr::from_ref(value).addr()
}

#[cfg(test)]
pub fn count() -> usize {
    KEPT.with_borrow(Vec::len)
}
