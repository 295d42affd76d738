"""Labelling, scoring and reporting on a recording."""
