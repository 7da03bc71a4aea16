"""Stored models: train, store, load and forecast."""
