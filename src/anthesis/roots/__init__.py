"""Root anatomy from images of cross-sections."""
