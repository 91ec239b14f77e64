"""Records as text: figures, tables, CSV, Markdown and HTML."""
