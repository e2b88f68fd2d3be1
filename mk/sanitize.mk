# make tsan       the end-to-end tests that keep the most threads busy, under ThreadSanitizer
# make soak       a simulated day of blocks; it fails if memory grows or timing gets worse
.PHONY: tsan soak

# These runtimes cannot cope with the widest address randomisation of recent kernels.
FIXED_ADDRESSES = $(shell setarch -R true 2>/dev/null && echo setarch -R)

TSAN_FLAGS = -O1 -g1 -fno-omit-frame-pointer -fsanitize=thread
$(eval $(call flavour,build/tsan,$$(TSAN_FLAGS)))
-include $(call sources,build/tsan/obj,*.d)

TSAN_TESTS ?= tests/e2e/recording-features.test.js tests/e2e/audio.test.js

build/tsan/web: | build/web/index.html
	@mkdir -p $(@D) && ln -sfn ../web $@

# Every process writes its reports to a file, so that one from a voice worker counts too.
tsan: build/tsan/gestus build/tsan/web build/setup/test
	@rm -f build/tsan/report.*
	@status=0; GESTUS=build/tsan/gestus TSAN_OPTIONS="log_path='$(CURDIR)/build/tsan/report'" \
	    $(FIXED_ADDRESSES) node --test --test-reporter=spec $(TSAN_TESTS) || status=1; \
	for report in build/tsan/report.*; do [ ! -e $$report ] || { cat $$report; status=1; }; done; exit $$status

build/soak: $(patsubst %.c,build/obj/%.o,$(wildcard tests/soak/*.c) tests/support/plain_voice.c) build/libgestus.a
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ $(ENGINE_LIBS) -o $@

soak: build/soak
	@build/soak
