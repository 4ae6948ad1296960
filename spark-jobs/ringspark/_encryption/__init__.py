"""Column encryption with HPKE. The cryptography itself runs in the jar."""
