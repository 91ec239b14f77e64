"""From flags, tables and case files to cases."""
