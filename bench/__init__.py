"""Measures the speed and memory targets beside `cat` and beside peers. docs/performance.md gives the method."""
