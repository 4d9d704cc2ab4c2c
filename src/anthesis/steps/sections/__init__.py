"""The jobs of the target `root_anatomy`."""
