.PHONY: bench
BENCHMARKS := $(sort $(wildcard tests/bench/*.c))

build/tests/bench/%: build/obj/tests/bench/%.o build/libgestus.a
	@mkdir -p $(@D)
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ $(ENGINE_LIBS) -o $@

bench: $(BENCHMARKS:%.c=build/%) | build/gestus node_modules/.package-lock.json
	@for program in $^; do $$program || exit 1; done
	@node tests/bench/voices.js
	@node tests/bench/abuse.js
