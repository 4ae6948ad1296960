"""The 18 homomorphic-encryption sizes against NTL, and the largest on Spark."""
