# Needs only Python 3.11 or newer. Everything is installed into .venv.
PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
ANTHESIS_DATA ?= ../shared/data

.PHONY: demo test lint generated starter-model root-models

demo: .venv/pipeline-installed
	@$(BIN)/snakemake --config images= plants= detections= corrections= results=results

test: .venv/tools-installed
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --numprocesses 3 --dist worksteal

lint: .venv/tools-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/snakefmt --check Snakefile workflow
	$(BIN)/snakemake --lint --config results=.snakemake/lint

# After a change to a setting or a column. A test fails until this is run.
generated: .venv/pipeline-installed
	$(BIN)/python docs/generate.py

starter-model: .venv/tools-installed
	$(BIN)/python resources/starter/training_set.py $(ANTHESIS_DATA) build/first first
	$(BIN)/anthesis train detect build/first --out build/first.onnx --steps 12000 --input-size 1280
	$(BIN)/python resources/starter/training_set.py $(ANTHESIS_DATA) build/second second
	$(BIN)/anthesis train detect build/second --out resources/flower.onnx --from build/first.onnx \
		--steps 1400 --learning-rate 0.0005 --input-size 1280
	$(BIN)/python resources/starter/set_input_size.py resources/flower.onnx 640

root-models: .venv/tools-installed
	$(BIN)/python resources/roots/train.py $(ANTHESIS_DATA) resources

.venv/pipeline-installed: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Needs Python 3.11 or newer: make PYTHON=python3.11")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	@touch $@

.venv/tools-installed: .venv/pipeline-installed
	$(BIN)/pip install --quiet --no-compile --editable ".[dev,serve,train]"
	@touch $@
