"""Input past these limits is refused. Each lies well above real use; docs/inputs.md lists them."""

MAX_IMAGE_PIXELS = 150_000_000
MAX_IMAGE_BYTES = 1_000_000_000
MAX_INFO_TXT_BYTES = 1_000_000
MAX_METADATA_BYTES = 1_000_000_000
MAX_SHEET_BYTES = 50_000_000
MAX_FOLDER_DEPTH = 32
MAX_PLANT_ID_CHARACTERS = 200

# Not a refusal: larger images are shrunk to this, unless the model or the settings ask for more.
WORKING_SIZE_PX = 1280
# Boxes are kept down to this score, so that a change of threshold needs no new inference.
LOWEST_SCORE = 0.05
# Nor is this: a detector keeps an image's best boxes.
MAX_BOXES_PER_IMAGE = 1000
# Nested boxes are dropped after that limit, so a count that met it can end a little under it.
NEARLY_MAX_BOXES = 900
