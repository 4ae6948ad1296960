//! Ring products from the AVX2 code in the pqcrypto crates: out[i] = a[i] * b[i] for i < count.

extern crate pqcrypto_mldsa;
extern crate pqcrypto_mlkem;
extern crate pqcrypto_ntru;

#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct Poly<T, const N: usize>([T; N]);

type Kyber = Poly<i16, 256>;
type Dilithium = Poly<i32, 256>;

extern "C" {
    fn PQCLEAN_MLKEM768_AVX2_poly_ntt(a: *mut Kyber);
    fn PQCLEAN_MLKEM768_AVX2_poly_basemul_montgomery(
        r: *mut Kyber,
        a: *const Kyber,
        b: *const Kyber,
    );
    fn PQCLEAN_MLKEM768_AVX2_poly_invntt_tomont(a: *mut Kyber);
    fn PQCLEAN_MLKEM768_AVX2_poly_reduce(a: *mut Kyber);

    fn PQCLEAN_MLDSA65_AVX2_poly_ntt(a: *mut Dilithium);
    fn PQCLEAN_MLDSA65_AVX2_poly_pointwise_montgomery(
        r: *mut Dilithium,
        a: *const Dilithium,
        b: *const Dilithium,
    );
    fn PQCLEAN_MLDSA65_AVX2_poly_invntt_tomont(a: *mut Dilithium);
    fn PQCLEAN_MLDSA65_AVX2_poly_caddq(a: *mut Dilithium);
}

/// The transforms work in place, so they get copies of the operands.
macro_rules! through_transform {
    ($name:ident, $poly:ty, $forward:ident, $pointwise:ident, $inverse:ident, $reduce:ident) => {
        #[no_mangle]
        unsafe extern "C" fn $name(
            out: *mut $poly,
            a: *const $poly,
            b: *const $poly,
            count: usize,
        ) {
            for i in 0..count {
                let (mut left, mut right) = (*a.add(i), *b.add(i));
                $forward(&mut left);
                $forward(&mut right);
                $pointwise(out.add(i), &left, &right);
                $inverse(out.add(i));
                $reduce(out.add(i));
            }
        }
    };
}

through_transform!(
    multiply_kyber,
    Kyber,
    PQCLEAN_MLKEM768_AVX2_poly_ntt,
    PQCLEAN_MLKEM768_AVX2_poly_basemul_montgomery,
    PQCLEAN_MLKEM768_AVX2_poly_invntt_tomont,
    PQCLEAN_MLKEM768_AVX2_poly_reduce
);
through_transform!(
    multiply_dilithium,
    Dilithium,
    PQCLEAN_MLDSA65_AVX2_poly_ntt,
    PQCLEAN_MLDSA65_AVX2_poly_pointwise_montgomery,
    PQCLEAN_MLDSA65_AVX2_poly_invntt_tomont,
    PQCLEAN_MLDSA65_AVX2_poly_caddq
);

/// NTRU polynomials are padded with zeros to a multiple of 32 coefficients.
macro_rules! ntru {
    ($name:ident, $padded:literal, $product:ident) => {
        #[no_mangle]
        unsafe extern "C" fn $name(out: *mut u16, a: *const u16, b: *const u16, count: usize) {
            extern "C" {
                fn $product(r: *mut u16, a: *const u16, b: *const u16);
            }
            for at in (0..count).map(|i| i * $padded) {
                $product(out.add(at), a.add(at), b.add(at));
            }
        }
    };
}

ntru!(
    multiply_ntruhps2048509,
    512,
    PQCLEAN_NTRUHPS2048509_AVX2_poly_Rq_mul
);
ntru!(
    multiply_ntruhps2048677,
    704,
    PQCLEAN_NTRUHPS2048677_AVX2_poly_Rq_mul
);
ntru!(
    multiply_ntruhps4096821,
    832,
    PQCLEAN_NTRUHPS4096821_AVX2_poly_Rq_mul
);
ntru!(
    multiply_ntruhrss701,
    704,
    PQCLEAN_NTRUHRSS701_AVX2_poly_Rq_mul
);
