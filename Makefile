# The first target that needs it creates .venv with $(PYTHON).
# VENV=active uses the active environment instead, such as the one of environment.yml.
# TORCH_BUILD=cpu gives the new .venv that build from PyTorch's own index, in place of PyPI's.
PYTHON ?= python3
VENV ?= .venv
SCRATCH := _build/scratch
BENCHMARKS ?= $(patsubst tests/benchmarks/bench_%.py,%,$(sort $(wildcard tests/benchmarks/bench_*.py)))

ifeq ($(VENV),active)
RUN := python
else
RUN := $(VENV)/bin/python
READY := $(VENV)/.installed
endif

INSTALL = $(RUN) -m pip install --quiet --disable-pip-version-check --constraint constraints.txt
render = $(RUN) -c "from jupyter_book.cli.main import main; main()" build $(1) --path-output . \
	--toc "$(CURDIR)/book/_toc.yml" --all --quiet -W -n --keep-going

.PHONY: help reproduce rehearse book browser test regress lint bench
.NOTPARALLEL:

help: ## List these targets
	@awk -F':.*## ' '/^[a-z]+:.*## /{printf "make %-10s %s\n", $$1, $$2}' Makefile

reproduce: $(READY) ## Run every chapter and build the book; add SEEDS=1 for a quick look
ifdef SEEDS
	$(MAKE) rehearse
	$(call render,$(SCRATCH))
else
	$(RUN) book/execute.py
	$(call render,.)
endif

rehearse: $(READY) ## Run every chapter in a scratch copy, leaving the recorded results alone
	rm -rf $(SCRATCH) && mkdir -p $(SCRATCH)
	cp -R _config.yml book notebooks replication $(SCRATCH)
	$(RUN) $(SCRATCH)/book/execute.py $(if $(SEEDS),--seeds $(SEEDS)) \
		$(NOTEBOOKS:%.ipynb=$(SCRATCH)/%.py)

book: $(READY) ## Render _build/html from the recorded outputs; trains nothing
	$(call render,.)

browser: $(READY) ## Check the built book and a report in Chromium; run after make book
	$(RUN) -m pytest tests/browser

test: $(READY) ## Run the tests
	$(RUN) -m pytest --numprocesses logical --maxprocesses 4 --dist loadfile

regress: $(READY) ## Run the notebooks again and compare them with the recorded results
	REPLICATION_CHECK_RECORD="$(CURDIR)/book/record" $(RUN) -m pytest --exitfirst \
		--nbval --nbval-current-env --nbval-cell-timeout 3600 $(or $(NOTEBOOKS),notebooks/*.ipynb)

lint: $(READY) ## Check style and types
	$(RUN) -m ruff check .
	$(RUN) -m ruff format --check .
	$(RUN) -m mypy

bench: $(READY) ## Measure speed and memory against the alternatives; BENCHMARKS="gru px" picks some
	$(INSTALL) --editable ".[bench]"
	for name in $(BENCHMARKS); do echo "== $$name"; $(RUN) tests/benchmarks/bench_$$name.py || exit; done

$(VENV)/.installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(0 if (3, 11) <= sys.version_info[:2] <= (3, 14) else \
		"The pinned libraries need Python 3.11 to 3.14. Name one, as in: make PYTHON=python3.14")'
	$(PYTHON) -m venv $(VENV)
ifdef TORCH_BUILD
	$(INSTALL) --no-deps --index-url https://download.pytorch.org/whl/$(TORCH_BUILD) torch
endif
	$(INSTALL) --editable ".[book,dask,test]"
	touch $@
