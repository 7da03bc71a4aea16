"""Parsed files on their way into the catalogue, with their history."""
