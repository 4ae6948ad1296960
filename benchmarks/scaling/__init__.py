"""The scaling study: both models against real runs on 1 to 20 capped nodes."""
