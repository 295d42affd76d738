"""Splits, metrics, replay and reports."""
