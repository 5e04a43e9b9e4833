"""Eyes through video."""
