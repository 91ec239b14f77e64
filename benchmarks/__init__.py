"""Each benchmark gives ratios that are measured in one run. docs/performance.md has the figures."""
