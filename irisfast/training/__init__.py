"""Fitting the trained methods. Nothing here is imported to segment."""
