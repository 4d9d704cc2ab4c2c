"""Labelled images as users have them, read into one form."""
