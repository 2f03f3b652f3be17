"""The functions that users call. They read their arguments, and hand the work on."""
