//! NTRU round 3 from the AVX2 code in pqcrypto-ntru, through its own three entry points.

use crate::kem_rows::{each_row, key, In, Out, SECRET};
use std::ptr::{copy_nonoverlapping, null};

/// The next of the fixed coins, or null for the crate's own source. Benchmarks use one thread.
static mut COINS: In = null();

#[no_mangle]
unsafe extern "C" fn __wrap_PQCRYPTO_RUST_randombytes(out: Out, bytes: usize) -> i32 {
    extern "C" {
        fn __real_PQCRYPTO_RUST_randombytes(out: Out, bytes: usize) -> i32;
    }
    let coins = COINS;
    if coins.is_null() {
        return __real_PQCRYPTO_RUST_randombytes(out, bytes);
    }
    copy_nonoverlapping(coins, out, bytes);
    COINS = coins.add(bytes);
    0
}

struct Set {
    public_bytes: usize, // a ciphertext has as many
    private_bytes: usize,
    keypair: unsafe extern "C" fn(Out, Out) -> i32,
    enc: unsafe extern "C" fn(Out, Out, In) -> i32,
    dec: unsafe extern "C" fn(Out, In, In) -> i32,
}

/// Defines a function that returns the set, which is the first argument of those below.
macro_rules! set {
    ($name:ident, $upper:literal) => {
        #[no_mangle]
        extern "C" fn $name() -> &'static Set {
            extern "C" {
                #[link_name = concat!("PQCLEAN_", $upper, "_AVX2_crypto_kem_keypair")]
                fn keypair(pk: Out, sk: Out) -> i32;
                #[link_name = concat!("PQCLEAN_", $upper, "_AVX2_crypto_kem_enc")]
                fn enc(ct: Out, ss: Out, pk: In) -> i32;
                #[link_name = concat!("PQCLEAN_", $upper, "_AVX2_crypto_kem_dec")]
                fn dec(ss: Out, ct: In, sk: In) -> i32;
            }
            static SET: Set = Set {
                public_bytes: pqcrypto_ntru::$name::public_key_bytes(),
                private_bytes: pqcrypto_ntru::$name::secret_key_bytes(),
                keypair,
                enc,
                dec,
            };
            &SET
        }
    };
}

set!(ntruhps2048509, "NTRUHPS2048509");
set!(ntruhps2048677, "NTRUHPS2048677");
set!(ntruhps4096821, "NTRUHPS4096821");
set!(ntruhrss701, "NTRUHRSS701");

#[no_mangle]
unsafe extern "C" fn ntru_keygen(set: &Set, pks: Out, sks: Out, coins: In, count: usize) -> i32 {
    COINS = coins;
    each_row(count, |i| {
        let pk = pks.add(i * set.public_bytes);
        (set.keypair)(pk, sks.add(i * set.private_bytes))
    })
}

#[no_mangle]
unsafe extern "C" fn ntru_encapsulate(
    set: &Set,
    cts: Out,
    secrets: Out,
    pks: In,
    key_bytes: usize,
    key_count: usize,
    coins: In,
    count: usize,
) -> i32 {
    COINS = coins;
    each_row(count, |i| {
        let (ct, ss) = (cts.add(i * set.public_bytes), secrets.add(i * SECRET));
        (set.enc)(ct, ss, key(pks, key_bytes, key_count, i))
    })
}

#[no_mangle]
unsafe extern "C" fn ntru_decapsulate(
    set: &Set,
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
        (set.dec)(ss, ct, key(sks, key_bytes, key_count, i))
    })
}
