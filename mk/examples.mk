# make example-story   play a branching Ink story (STORY=FILE plays your own, and CONFIG=FILE sets up its cast)
# make example-chat    talk to a model at $OPENAI_BASE_URL

.PHONY: example-story example-chat test-examples lint-examples
SUITES += test-examples
LINTERS += lint-examples

build/examples/built: $(shell find clients/examples clients/js/src -type f) \
                      node_modules/.package-lock.json
	@node clients/examples/build.js $(@D)
	@touch $@

# With GESTUS set, that program serves, and is not built.
example-story example-chat: example-%: build/examples/built $(if $(GESTUS),,all)
	@GESTUS="$${GESTUS:-build/gestus}" exec node build/examples/$*/main.js "$$STORY" "$$CONFIG"

test-examples: build/examples/built $(UNDER_TEST)
	$(call node_tests,tests/examples)

lint-examples: node_modules/.package-lock.json
	npx tsc -p clients/examples
