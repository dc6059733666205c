# Each target sets up what it needs in .venv. On Windows, use the commands in the README.
PYTHON ?= python3
BIN = .venv/bin

.PHONY: run site test quick check lowest bench screenshot

run: .venv/app
	$(BIN)/python -m bpe serve

site: .venv/app
	$(BIN)/python -m bpe site -o course $(ARGS)

test: .venv/dev
	-@command -v npm >/dev/null && $(MAKE) -s node_modules
	$(BIN)/pytest -n 3 --dist worksteal $(ARGS)

# For the edit loop: no browser, no pages, no outside data, and fewer random examples.
quick: .venv/dev
	$(BIN)/pytest -n 2 --dist worksteal -r fE --quick $(ARGS)

check: .venv/dev node_modules
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	node_modules/.bin/biome ci --error-on-warnings

# The tests again, with the lowest version of each package that requirements.txt allows.
lowest:
	$(PYTHON) -m venv .venv/lowest
	sed 's/>=/==/' requirements.txt > .venv/lowest/requirements.txt
	.venv/lowest/bin/pip install -q -r .venv/lowest/requirements.txt -r requirements-dev.txt
	.venv/lowest/bin/pytest -n 2 --dist worksteal $(ARGS)

bench: .venv/dev
	for name in engine families comparing marking mutants library_limits \
		keystrokes player pages site app_limits classroom; do \
		$(BIN)/python -m benchmarks.$$name || exit; \
	done

screenshot: .venv/dev
	$(BIN)/python -m docs.screenshot
	$(BIN)/python -m docs.animation

.venv/app: requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -r requirements.txt
	touch $@

.venv/dev: .venv/app requirements-dev.txt
	$(BIN)/pip install -q -r requirements.txt -r requirements-dev.txt
	touch $@

node_modules: package.json
	npm install --no-package-lock --no-audit --no-fund
	touch $@
