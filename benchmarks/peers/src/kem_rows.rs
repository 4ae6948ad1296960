//! Key encapsulation a row at a time: what the peers' loops share, and the same loop for ringspark.
//!
//! Every side's functions take the arguments of `rs_kem_*`, so one caller serves them all.

use std::ffi::c_void;
use std::ptr::null;

pub const SECRET: usize = 32;

pub type Handle = *const c_void;
pub type In = *const u8;
pub type Out = *mut u8;

/// Returns 0 if every row gave 0.
pub fn each_row(count: usize, mut row: impl FnMut(usize) -> i32) -> i32 {
    (0..count).fold(0, |status, i| status | row(i))
}

/// Row i of the keys, of which there may be just one.
pub unsafe fn key(keys: In, bytes: usize, key_count: usize, i: usize) -> In {
    keys.add(if key_count == 1 { 0 } else { i * bytes })
}

/// Row i of the coins, which may be null.
pub unsafe fn coin(coins: In, bytes: usize, i: usize) -> In {
    if coins.is_null() {
        null()
    } else {
        coins.add(i * bytes)
    }
}

/// In bytes.
#[repr(C)]
struct Sizes {
    public: usize,
    private: usize,
    ciphertext: usize,
    keygen_coins: usize,
    encapsulate_coins: usize,
}

/// A scheme and the three functions that take it.
#[repr(C)]
struct Scheme {
    kem: Handle,
    keygen: unsafe extern "C" fn(Handle, Out, Out, In, usize) -> i32,
    encapsulate: unsafe extern "C" fn(Handle, Out, Out, In, usize, usize, In, usize) -> i32,
    decapsulate: unsafe extern "C" fn(Handle, Out, In, usize, usize, In, usize, usize) -> i32,
    sizes: Sizes,
}

#[no_mangle]
unsafe extern "C" fn singly_keygen(s: &Scheme, pks: Out, sks: Out, coins: In, count: usize) -> i32 {
    each_row(count, |i| {
        let (pk, sk) = (pks.add(i * s.sizes.public), sks.add(i * s.sizes.private));
        (s.keygen)(s.kem, pk, sk, coin(coins, s.sizes.keygen_coins, i), 1)
    })
}

#[no_mangle]
unsafe extern "C" fn singly_encapsulate(
    s: &Scheme,
    cts: Out,
    secrets: Out,
    pks: In,
    key_bytes: usize,
    key_count: usize,
    coins: In,
    count: usize,
) -> i32 {
    each_row(count, |i| {
        let (ct, ss) = (cts.add(i * s.sizes.ciphertext), secrets.add(i * SECRET));
        let pk = key(pks, key_bytes, key_count, i);
        let message = coin(coins, s.sizes.encapsulate_coins, i);
        (s.encapsulate)(s.kem, ct, ss, pk, key_bytes, 1, message, 1)
    })
}

#[no_mangle]
unsafe extern "C" fn singly_decapsulate(
    s: &Scheme,
    secrets: Out,
    sks: In,
    key_bytes: usize,
    key_count: usize,
    cts: In,
    ct_bytes: usize,
    count: usize,
) -> i32 {
    each_row(count, |i| {
        let (ss, ct) = (secrets.add(i * SECRET), cts.add(i * ct_bytes));
        let sk = key(sks, key_bytes, key_count, i);
        (s.decapsulate)(s.kem, ss, sk, key_bytes, 1, ct, ct_bytes, 1)
    })
}
