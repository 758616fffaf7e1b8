PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --no-deps
COMPILE := $(BIN)/uv pip compile --quiet --universal --python-version 3.11 --generate-hashes \
	--custom-compile-command "make requirements"

.PHONY: example test lint e2e benchmark requirements

example: .venv/.runtime
	$(BIN)/shipledger check examples/change/after --base examples/change/before

test: .venv/.dev
	$(BIN)/pytest -q -n auto

lint: .venv/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# Needs the programs that .ci/install-tools installs.
e2e: .venv/.dev
	$(BIN)/pytest -q -m e2e

benchmark: .venv/.dev
	$(BIN)/python -m benchmarks $(PARTS)

# After a change to the dependencies in pyproject.toml. UPGRADE=--upgrade moves every pin.
requirements: .venv/.dev
	$(COMPILE) $(UPGRADE) pyproject.toml --extra server --group dev -o requirements/dev.txt
	$(COMPILE) -c requirements/dev.txt pyproject.toml -o requirements/runtime.txt
	$(COMPILE) -c requirements/dev.txt pyproject.toml --extra server -o requirements/server.txt
	$(COMPILE) -c requirements/dev.txt --group build -o requirements/build.txt
	$(COMPILE) -c requirements/dev.txt --group installer -o requirements/installer.txt

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or later is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/.runtime: requirements/runtime.txt requirements/build.txt | $(BIN)/python
	$(INSTALL) --require-hashes $(addprefix -r ,$^)
	$(INSTALL) --no-build-isolation --editable .
	@touch $@

.venv/.dev: requirements/dev.txt | .venv/.runtime
	$(INSTALL) --require-hashes -r $<
	@touch $@
