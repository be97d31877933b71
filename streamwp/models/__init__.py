"""Win-probability models, behind the interface in `base`."""
