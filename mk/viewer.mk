# make thumbnails   draw the cards of the viewer's galleries again

# The editor completes from the schemas.
build/web/index.html: $(wildcard schemas/*.xsd)

.PHONY: thumbnails
thumbnails: build/gestus build/setup/test node_modules/.package-lock.json
	scripts/viewer-thumbnails.js
