# make bridge          start the bridge for ASAP and SmartBody (ARGS="--help" passes flags)
# make test-clients    the Python and Godot clients, VMC output and the ActiveMQ bridge, against the real server
# make lint-python     ruff on all Python, and strict mypy on the client

.PHONY: bridge test-clients lint-python lint-bridge
SUITES += test-clients
LINTERS += lint-python lint-bridge

test-clients: $(UNDER_TEST)
	GESTUS=build/asan/gestus PYTHONPATH=clients/python/src PYTHONDONTWRITEBYTECODE=1 \
	    "$$(scripts/find-python)" -m unittest discover --verbose --start-directory tests/clients/python
	$(call node_tests,tests/clients)

lint-python: build/setup/lint
	shellcheck scripts/find-python scripts/find-ruff
	ruff=$$(scripts/find-ruff) && $$ruff check . && $$ruff format --check .
	MYPYPATH=clients/python/src "$$(scripts/find-python mypy)" -m mypy --strict --cache-dir build/mypy-cache \
	    clients/python/src/gestus clients/python/examples

BRIDGE = build/bridge/gestus-bridge.cjs

$(BRIDGE): $(call sources,clients/bridge clients/js/src,*.[jt]s) node_modules/.package-lock.json
	node clients/bridge/build.js $(@D)

bridge: $(BRIDGE)
	@exec node $(BRIDGE) $(ARGS)

lint-bridge: node_modules/.package-lock.json
	npx tsc -p clients/bridge
