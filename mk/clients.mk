# make bridge          start the bridge for ASAP and SmartBody (ARGS="--help" passes flags)
# make test-clients    the Python and Godot clients, VMC output and the ActiveMQ bridge, against the real server
# make test-agents     the Pipecat and LiveKit extras, against the real frameworks, and the voice agent guide
# make lint-python     ruff on all Python, and strict mypy on the client

.PHONY: bridge test-clients test-agents lint-python lint-bridge
SUITES += test-clients test-agents
LINTERS += lint-python lint-bridge

test-clients: $(UNDER_TEST)
	GESTUS=build/asan/gestus PYTHONPATH=clients/python/src PYTHONDONTWRITEBYTECODE=1 \
	    "$$(scripts/find-python)" -m unittest discover --verbose --start-directory tests/clients/python
	$(call node_tests,tests/clients)

AGENTS = build/agents-python

$(AGENTS)/ready: tests/agents/requirements.txt | build/setup/test
	python=$$(scripts/find-python) && $$python -m venv --clear --without-pip $(@D) && \
	    $$python -m pip --python $(@D)/bin/python install --quiet --no-deps --no-compile --requirement $<
	@touch $@

# Only the modules that are imported get compiled, and none beside the sources.
test-agents: export PYTHONPYCACHEPREFIX = $(CURDIR)/$(AGENTS)/pycache
test-agents: $(UNDER_TEST) $(AGENTS)/ready
	GESTUS=build/asan/gestus PYTHONPATH=clients/python/src:tests/clients/python \
	    $(AGENTS)/bin/python -m unittest discover --verbose --start-directory tests/agents
	$(call node_tests,tests/agents)

lint-python: build/setup/lint $(AGENTS)/ready
	shellcheck scripts/find-python scripts/find-ruff
	ruff=$$(scripts/find-ruff) && $$ruff check . && $$ruff format --check .
	MYPYPATH=clients/python/src $(AGENTS)/bin/python -m mypy --strict --cache-dir build/mypy-cache \
	    clients/python/src/gestus clients/python/examples

BRIDGE = build/bridge/gestus-bridge.cjs

$(BRIDGE): $(call sources,clients/bridge clients/js/src,*.[jt]s) node_modules/.package-lock.json
	node clients/bridge/build.js $(@D)

bridge: $(BRIDGE)
	@exec node $(BRIDGE) $(ARGS)

lint-bridge: node_modules/.package-lock.json
	npx tsc -p clients/bridge
