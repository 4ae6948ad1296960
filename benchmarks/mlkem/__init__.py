"""ML-KEM-768 on one core, against aws-lc-sys and libcrux."""

SCHEME = "ML-KEM-768"
