"""Results, history, kept logs, and changes between runs."""
