# docs/contributing.md describes the targets.

# Every dependency has a wheel for these, as .ci/test_wheels.py checks.
SUPPORTED_PYTHONS := 3.11 3.12 3.13 3.14
IS_SUPPORTED := -c 'import sys; sys.exit("%d.%d" % sys.version_info[:2] not in sys.argv)' $(SUPPORTED_PYTHONS)
ADVICE := Install a Python from $(firstword $(SUPPORTED_PYTHONS)) to $(lastword $(SUPPORTED_PYTHONS))
# A newer python3 is the last resort: its wheels may have appeared since.
PYTHON ?= $(shell for python in python3 $(SUPPORTED_PYTHONS:%=python%); do \
	$$python $(IS_SUPPORTED) 2>/dev/null && echo $$python && exit; done; echo python3)
BIN := .venv/bin
# Recursive makes and the editors' tests find uv and spade-lsp here.
WITH_VENV := PATH="$(CURDIR)/$(BIN):$$PATH"

# Builds nothing but our own package, so that no compiler starts.
WHEELS_ONLY := --only-binary :all: --no-binary spade-lsp
install = $(BIN)/uv pip install --quiet --compile-bytecode --python .venv $(WHEELS_ONLY) --editable $(1) || { \
	$(BIN)/python $(IS_SUPPORTED) || \
	echo "$$($(BIN)/python --version) is not supported yet. $(ADVICE), delete .venv, and run make again." >&2; exit 1; }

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
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
		{ echo "$(PYTHON) is missing or too old. $(ADVICE), or name one: make PYTHON=/path/to/python" >&2; exit 1; }
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --only-binary :all: 'uv>=0.9,<1'

.venv/installed: pyproject.toml | $(BIN)/uv
	@echo "Installing spade-lsp into .venv"
	@$(call install,.)
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/uv
	@echo "Installing spade-lsp and its development tools into .venv"
	@$(call install,'.[dev]')
	touch .venv/installed $@
