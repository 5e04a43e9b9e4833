"""The steps that the methods are made of."""
