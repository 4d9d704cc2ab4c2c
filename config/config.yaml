# The export folder, which is only ever read. While it is unset, the simulated demo runs.
images: null

# Where everything goes. One folder for each experiment.
results: results

# A sheet with plant_id and any of genotype, treatment, replicate, block, sowing_date, row and
# column. Other columns are carried through.
plants: null

# auto, a layout's name, or one or more patterns like "{plant_id}/{date}/side_{angle}.png".
layout: auto

# A table of path, plant, time and view, for an export whose names do not say them.
manifest: null

# The detector's ONNX file. Unset: the starter flower model.
model: null

# Further detectors, classifiers, regressors or segmenters to run. Paths, or entries such as
# [{path: lesions.onnx, name: rust, views: [top, 90], threshold: 0.5, plant_mask: true}].
models: []

# A table of boxes made elsewhere, used in place of a model. Works without `images`.
detections: null

# auto, cpu or cuda. Only cuda asks SLURM for a GPU, and it fails rather than use the CPU.
device: auto

# Plant ids to redo from their source images. Meant for `--config rerun=ID`.
rerun: []

# Where the greenhouse is, such as America/Chicago, to turn UTC stamps into local days.
timezone: null

# Images before this local hour count with the day before. For rounds that pass midnight.
day_starts_at_hour: 0

# auto, day_first or month_first: how to read 03/04/2018 where no other date settles it.
date_order: auto

# How many jobs share each stage. Unset: up to 8 on a cluster, and one a core otherwise.
shards: null

# The side camera's scale at the turntable's axis, which turns on metric columns. It outranks
# info.txt. Where the zoom changes, use `cameras.scales`.
mm_per_px: null

# For the target `root_anatomy`: the microscope's scale, in micrometres a pixel.
um_per_px: null

# A sheet that excludes images, days or plants, or sets an event's day.
corrections: null

# The analyst's .fam, .psam or list of samples, whose order the GWAS files follow.
samples: null

cameras:
  # Millimetres per pixel for some images, such as [{view: side, setting: z500, first_date:
  # 2018-05-01, mm_per_px: 0.74}].
  scales: []

  # How to find the plant, such as [{view: side, region_px: [200, 0, 2200, 1900], pot_line_px:
  # 1650, method: auto}].
  masks: []

  # Look for a change of zoom that the names hide. Metric sizes stop at one, until `scales` has an
  # entry from that day. Set it to false if one is seen where there was none.
  find_zooms: true

  # Side cameras that you have measured, used in place of self-calibration, such as [{axis_x_px:
  # 1227, turn: clockwise, focal_px: 4673}].
  calibrations: []

detect:
  # The lowest score that counts. Unset: the model's own, or every box of `detections`.
  threshold: null

  # The longest side at which the model sees a frame. Unset: its own. Raise it for flowers under a
  # hundredth of the frame; the time grows with its square.
  input_size_px: null

store:
  # The longest side of an image's working copy. A `model` with a larger input raises it.
  working_size_px: 1280

roots:
  # For the target `root_anatomy`: a detector of `root` and `stele`. Unset: the shipped one.
  section_model: null

  # A detector of `metaxylem` in a close view of the stele. Unset: the shipped one.
  stele_model: null

training:
  # For the target `train`: detect, classify, regress or segment.
  kind: detect

  # The labelled images, as `anthesis train` takes them.
  data: null

  # The model file to write.
  out: null

  # A model to fine-tune, or the word `starter`.
  from: null

  # Batches to learn from. Unset: as `anthesis train` chooses.
  steps: null

  # The seed of every random choice. Unset: the command's own.
  seed: null

  # Any other options of `anthesis train`, such as {batch_size: 8, pretrained: false}.
  options: {}
