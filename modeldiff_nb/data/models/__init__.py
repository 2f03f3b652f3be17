"""Fitted models, and how each library is asked for predictions."""
