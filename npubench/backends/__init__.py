"""The ways to run a side. table.py lists them."""
