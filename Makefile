# Everything is installed under this folder, apart from the programs that scripts/install-programs names.
BIN := $(CURDIR)/.venv/bin
export PATH := $(BIN):$(PATH):$(CURDIR)/.tools/bin:/usr/sbin
INSTALL := uv pip install --quiet --compile-bytecode --python $(BIN)/python --constraint requirements.lock
TAG := 0.1.0

.PHONY: demo test test-deploy images wheels lint check-contract check-install lock reproduction benchmarks

demo: .venv/installed
	$(BIN)/cogfront run five-four --out results/five-four

test: .venv/installed-dev
	scripts/install-programs nats-server sbcl pgrep
	$(BIN)/pytest --numprocesses auto --dist worksteal

# Uses only the engine and cluster that the DEPLOY_ variables name: see docs/deployment.md.
test-deploy: .venv/installed-dev
	$(BIN)/pytest deploy/tests --timeout 1800 --verbose

images:
	for image in cogfront:cogfront tower:cogfront-tower; do \
		docker build --file deploy/Dockerfile $(BASE:%=--build-arg BASE=%) --target $${image%:*} \
			--tag $(REGISTRY:%=%/)$${image#*:}:$(TAG) . || exit; \
	done

wheels: .venv/bin/python
	deploy/fetch-wheels

lint: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

check-contract: .venv/installed
	cd proto && npx --yes @bufbuild/buf@1.76.0 lint
	scripts/generate-proto --check

check-install: .venv/installed
	scripts/check-install

reproduction: .venv/installed
	$(BIN)/python scripts/reproduce_lane_gobet.py docs/lane-gobet.md

benchmarks: .venv/installed-dev
	env $(INSTALL) --group peers
	benchmarks/run

lock: .venv/bin/python
	env uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate --all-extras --group dev \
		pyproject.toml --output-file requirements.lock

.venv/bin/python:
	command -v uv >/dev/null || { scripts/install-programs venv && python3 -m venv .tools && .tools/bin/pip install --quiet uv; }
	env uv venv --quiet --allow-existing --python '>=3.11' .venv

.venv/installed: pyproject.toml requirements.lock | .venv/bin/python
	env $(INSTALL) --editable .
	touch $@

.venv/installed-dev: .venv/installed
	env $(INSTALL) --group dev
	touch $@
