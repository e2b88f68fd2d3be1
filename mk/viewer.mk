# make thumbnails   draw the cards of the viewer's galleries again

# The editor completes from the schemas.
build/web/index.html: $(wildcard schemas/*.xsd)

.PHONY: thumbnails
thumbnails: build/gestus build/setup/test node_modules/.package-lock.json
	scripts/viewer-thumbnails.js

# The README's picture.
.PHONY: animation
ANIMATED = [happy:0.4] Hello! You send me the words, and I do the rest. I find the stresses in my own voice, \
           and my whole body follows them. Shall we try?
animation: all
	echo '{"type":"say","text":"$(ANIMATED)"}' | \
	    build/gestus film - --out build/talking.mp4 --fps 20 --size 420x480 --camera full:12 --seed 3
	ffmpeg -v error -y -i build/talking.mp4 -an -c:v libwebp_anim -q:v 62 -loop 0 docs/talking.webp
