//! The peers behind a C interface, one module for each family.
//!
//! Callers pass buffers of the stated sizes, aligned to 64 bytes.

mod harness;
mod pqclean_rings;
mod tfhe_rings;
