"""The built-in entries, and the loader that reads them and users' alike."""
