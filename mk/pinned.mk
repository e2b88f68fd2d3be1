# make test-pinned   seeded scenes give the frames and messages of tests/pinned/hashes.txt, with vector and plain lanes
# make pin           write that file again, after a change that is meant to alter them
.PHONY: test-pinned pin
SUITES += test-pinned

PINNED_SOURCES = tests/pinned/pinned.c tests/support/plain_voice.c
PINNED_INPUTS = tests/fuzz/seeds/arms.bvh $(call sources,tests/pinned/scenes,*.txt)

$(eval $(call flavour,build/plain,-O0 -DPLAIN_LANES -DCHECK_CONTRACTS))
-include $(call sources,build/plain/obj,*.d)

build/pinned build/plain/pinned: %/pinned: $(addprefix %/obj/,$(PINNED_SOURCES:.c=.o)) %/libgestus.a
	@$(CC) $(LDFLAGS) $^ $(ENGINE_LIBS) -o $@

test-pinned: build/pinned build/plain/pinned
	@for program in $^; do $$program $(PINNED_INPUTS) | diff tests/pinned/hashes.txt - || \
	    { echo "$$program differs. If that is meant, look at the motion, then run make pin."; exit 1; }; done

pin: build/pinned
	$< $(PINNED_INPUTS) > tests/pinned/hashes.txt
