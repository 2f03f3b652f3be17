"""Harm that is confined to a few groups or to a stretch of time.

Other groups and times cannot confirm it. So it is tested on its own rows, and it must also stand
out from the spread between groups or times, or a model that is merely uneven would be accused.
"""
