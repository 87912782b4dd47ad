# `make run` and `make test` install whatever they need, system libraries included.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PROJECT ?= bimanual-spread
SCREEN := $(DISPLAY)$(WAYLAND_DISPLAY)
XVFB := xvfb-run -a -s "-screen 0 2800x1800x24"

.PHONY: run bench test lint system install

run: install
ifeq ($(SCREEN),)
	@echo "There is no display, so $(PROJECT) runs in the terminal, in the simulator."
	$(BIN)/tasp run $(PROJECT) --approve all
else
	$(BIN)/tasp $(PROJECT)
endif

test: install test-ros2 test-spot
	$(XVFB) $(BIN)/python -m pytest $(PYTEST)

# DATA is a folder of outside problems; docs/figures.md says what is in it, and how to name peers.
bench: install
	$(BIN)/python benchmarks/everything.py build/bench $(if $(DATA),--data $(DATA))

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install: $(VENV)/installed

system:
	@PYTHON=$(PYTHON) scripts/install-system-packages

$(VENV)/installed: pyproject.toml constraints.txt | system
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@

include ros2.mk
include spot.mk
