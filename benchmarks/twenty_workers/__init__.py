"""Both strategies on twenty worker containers."""
