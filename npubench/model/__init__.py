"""Plain data: dtypes, shapes, operators, calls, cases, records, settings and errors."""
