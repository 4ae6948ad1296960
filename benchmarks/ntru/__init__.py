"""NTRU round 3 on one core, against pqcrypto-ntru."""
