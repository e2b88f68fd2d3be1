# make test-structure   imports point one way: among folders, headers, the files of a folder, and the clients' modules
.PHONY: test-structure
SUITES += test-structure

test-structure: build/gestus node_modules/.package-lock.json
	OBJECTS=build/obj node --test --test-reporter=spec tests/structure/imports.test.js
