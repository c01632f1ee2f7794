"""Turns saved results into Markdown and SVG."""
