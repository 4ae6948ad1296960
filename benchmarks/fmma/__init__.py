"""FMMA against Montgomery modulo 65537, and RingLWE-FMMA against NewHope."""
