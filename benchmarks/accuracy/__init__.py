"""Experiments on accuracy. Each runs as a module, and its docstring gives the command."""
