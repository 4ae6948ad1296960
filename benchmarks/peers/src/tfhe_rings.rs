//! Negacyclic products from tfhe-ntt, in 32-bit and 64-bit words.

use std::slice::{from_raw_parts, from_raw_parts_mut};

macro_rules! interface {
    ($plan:ty, $word:ty, $open:ident, $close:ident, $multiply:ident) => {
        /// Null if the ring has no transform.
        #[no_mangle]
        extern "C" fn $open(n: usize, q: u64) -> Option<Box<$plan>> {
            <$plan>::try_new(n, <$word>::try_from(q).ok()?).map(Box::new)
        }

        #[no_mangle]
        extern "C" fn $close(_plan: Box<$plan>) {}

        /// out[i] = a[i] * b[i] for i < count. `spare` has room for one polynomial.
        #[no_mangle]
        unsafe extern "C" fn $multiply(
            plan: &$plan,
            spare: *mut $word,
            out: *mut $word,
            a: *const $word,
            b: *const $word,
            count: usize,
        ) {
            let n = plan.ntt_size();
            let right = from_raw_parts_mut(spare, n);
            for at in (0..count).map(|i| i * n) {
                let left = from_raw_parts_mut(out.add(at), n);
                left.copy_from_slice(from_raw_parts(a.add(at), n));
                plan.fwd(left);
                right.copy_from_slice(from_raw_parts(b.add(at), n));
                plan.fwd(right);
                plan.mul_assign_normalize(left, right);
                plan.inv(left);
            }
        }
    };
}

interface!(
    tfhe_ntt::prime32::Plan,
    u32,
    tfhe32_open,
    tfhe32_close,
    tfhe32_multiply
);
interface!(
    tfhe_ntt::prime64::Plan,
    u64,
    tfhe64_open,
    tfhe64_close,
    tfhe64_multiply
);
