"""Passes that work on branches, loops and open conditionals."""
