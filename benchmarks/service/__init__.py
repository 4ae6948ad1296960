"""A request to the warm service against an empty query."""
