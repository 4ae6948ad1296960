"""Exact products of lattice-cryptography polynomials, in process or on Apache Spark."""
