"""A sweep, its scheduler, the steps of one case, and resuming."""
