PYTHON ?= python3
BIN := .venv/bin
UV := uv==0.14.0
INSTALL := $(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python
KAFKA_PORT ?= 9092

.PHONY: run test setup lint kafka faults soak bench bench-gpu lock

run: setup
	$(BIN)/wiredesk run examples/stories.jsonl --table

test: setup
	$(BIN)/pytest

setup: .venv/installed

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

kafka: setup
	$(BIN)/python -m tests.support.servers $(KAFKA_PORT)

faults: setup
	$(BIN)/python -m tests.faults
	$(BIN)/python -m tests.faults --exactly-once

soak: setup
	$(BIN)/python -m benchmarks.overload soak

bench: .venv/peers
	$(BIN)/python -m benchmarks.engine
	$(BIN)/python -m benchmarks.text
	$(BIN)/python -m benchmarks.text growth
	$(BIN)/python -m benchmarks.sentences
	$(BIN)/python -m benchmarks.long_documents
	$(BIN)/python -m benchmarks.feeds
	$(BIN)/python -m benchmarks.fact_check
	$(BIN)/python -m benchmarks.pipeline
	$(BIN)/python -m benchmarks.overload
	$(BIN)/python -m benchmarks.alerts
	$(BIN)/python -m benchmarks.console

bench-gpu: .venv/peers
	$(BIN)/python -m benchmarks.gpu

# Quix Streams needs older Kafka and pydantic libraries than ours, so it gets a folder of its own.
.venv/peers: .venv/installed
	$(INSTALL) -c requirements.lock -r pyproject.toml --extra peers
	$(INSTALL) --target .venv/quix quixstreams==3.28.0
	touch $@

lock: $(BIN)/uv
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
		--extra dev pyproject.toml -o requirements.lock

.venv/installed: requirements.lock pyproject.toml | $(BIN)/uv
	@echo "Installing into .venv. The first time, this downloads about 3 GB." >&2
	$(INSTALL) -r requirements.lock
	$(INSTALL) --no-deps -e .
	touch $@

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.exit("wiredesk needs Python 3.11 or newer: try make PYTHON=python3.12" if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet $(UV)
