# For `--sdm conda`: the libraries alone, since jobs run the code that planned the run.
# `make generated` writes this file.
channels:
- conda-forge
dependencies:
- python =3.11
- pip
- pip:
  - charset-normalizer>=3.4
  - defusedxml>=0.7
  - fastexcel>=0.22
  - imagecodecs>=2026.1
  - jinja2>=3.1
  - numpy>=2.2
  - onnxruntime-gpu>=1.23
  - opencv-python-headless>=4.12
  - pillow>=12
  - polars>=2.2,<3
  - pyarrow>=22
  - pydantic>=2.12,<3
  - pyyaml>=6
  - scipy>=1.16
  - typer>=0.20
  - tzdata
  - xxhash>=3.5
  - zarr>=3.1.6,<4
  - onnx>=1.19
  - onnxscript>=0.7
  - timm>=1.0.20
  - torch>=2.9
  - torchvision>=0.24
