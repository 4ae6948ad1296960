"""Column encryption against Spark's aes_encrypt and a pandas UDF over `cryptography`."""
