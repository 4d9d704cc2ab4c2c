"""Planning for the target `root_anatomy`, whose images belong to no plant or day."""
