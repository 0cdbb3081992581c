"""The format of the tape, on which small work is recorded for one fixed kernel to run. Pure."""
