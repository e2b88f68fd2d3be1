.PHONY: bench
BENCHMARKS := $(sort $(wildcard tests/bench/*.c))
BENCH_SUPPORT := $(call sources,tests/bench/support,*.c)

build/tests/bench/%: build/obj/tests/bench/%.o $(BENCH_SUPPORT:%.c=build/obj/%.o) build/libgestus.a
	@mkdir -p $(@D)
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ $(ENGINE_LIBS) -o $@

bench: $(BENCHMARKS:%.c=build/%) | build/gestus node_modules/.package-lock.json
	@for program in $^; do $$program || exit 1; done
	@for script in server voices abuse; do node tests/bench/$$script.js || exit 1; done
