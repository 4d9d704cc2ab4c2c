"""The images of a finished run that are most worth labelling."""
