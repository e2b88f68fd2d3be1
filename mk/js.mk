.PHONY: lint-js
LINTERS += lint-js

lint-js: node_modules/.package-lock.json
	npx tsc -p clients/js
