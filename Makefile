# docs/contributing.md describes the targets.

PYTHON ?= python3
BIN := .venv/bin
# Recursive makes and the editors' tests find uv and spade-lsp here.
WITH_VENV := PATH="$(CURDIR)/$(BIN):$$PATH"

.PHONY: demo test test-windows check docs test-editors check-editors vsix bench

demo: .venv/installed
	$(BIN)/spade-lsp run fixtures/examples/county-join/pipeline.spade.yaml

test: .venv/installed-dev
	$(BIN)/pytest --numprocesses auto --dist worksteal --quiet

test-windows: .venv/installed
	.ci/wine -m pytest --numprocesses auto --quiet tests/windows

check: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy --platform win32 --cache-dir .mypy_cache/win32
	$(BIN)/lint-imports

docs: .venv/installed-dev
	$(BIN)/python -m tests.rules_page

test-editors: .venv/installed
	$(WITH_VENV) $(MAKE) -C editors test

check-editors: .venv/installed
	$(WITH_VENV) $(MAKE) -C editors check

vsix: .venv/installed
	$(WITH_VENV) $(MAKE) -C editors vsix

bench: .venv/installed-dev
	npm --prefix benchmarks/peers ci
	$(BIN)/uv venv --quiet --allow-existing --python .venv benchmarks/peers/.venv
	$(BIN)/uv pip install --quiet --compile-bytecode --python benchmarks/peers/.venv -r benchmarks/peers/requirements.txt
	$(BIN)/uv venv --quiet --allow-existing --python .venv benchmarks/peers/snakemake/.venv
	$(BIN)/uv pip install --quiet --compile-bytecode --python benchmarks/peers/snakemake/.venv -r benchmarks/peers/snakemake/requirements.txt
	$(BIN)/python -m benchmarks.editor
	$(BIN)/python -m benchmarks.runner
	$(BIN)/python -m benchmarks.cluster

$(BIN)/uv:
	$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or newer is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check 'uv>=0.9,<1'

.venv/installed: pyproject.toml | $(BIN)/uv
	$(BIN)/uv pip install --quiet --compile-bytecode --python .venv --editable .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/uv
	$(BIN)/uv pip install --quiet --compile-bytecode --python .venv --editable '.[dev]'
	touch .venv/installed $@
