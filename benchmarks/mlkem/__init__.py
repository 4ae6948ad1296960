"""ML-KEM-768 on one core, against aws-lc-sys and libcrux."""
