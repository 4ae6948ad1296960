//! Measurements that Python's own overhead would hide.

use std::ffi::c_void;

type Multiply = unsafe extern "C" fn(*const c_void, *mut u8, *const u8, *const u8, u64) -> i32;

/// Calls `rs_multiply` once for each product, as Spark does. Returns 0 if every call succeeded.
#[no_mangle]
unsafe extern "C" fn multiply_one_by_one(
    multiply: Multiply,
    plan: *const c_void,
    out: *mut u8,
    a: *const u8,
    b: *const u8,
    bytes: usize,
    count: usize,
) -> i32 {
    (0..count).map(|i| i * bytes).fold(0, |status, at| {
        status | multiply(plan, out.add(at), a.add(at), b.add(at), 1)
    })
}
