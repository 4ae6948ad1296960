fn main() {
    // Lets src/pqclean_ntru.rs hand the peer the same coins that ringspark gets.
    println!("cargo:rustc-cdylib-link-arg=-Wl,--wrap=PQCRYPTO_RUST_randombytes");
}
