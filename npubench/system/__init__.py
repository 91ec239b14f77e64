"""Child processes, locks, scratch space, paths and text width."""
