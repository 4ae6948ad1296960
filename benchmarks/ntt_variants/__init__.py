"""NTT variants for n = 1024 and q = 12289: radix, instruction set and reduction."""
