"""Logs, diagnoses, traces and ranking."""
