"""Keeps the manual's figures in step with the published results. It is not installed with the tools."""
