"""Hostile input for the core, made from a string of bytes that Hypothesis or libFuzzer supplies."""
