"""The screen. Views are pure functions from a snapshot to styled lines; terminal.py calls curses."""
