.PHONY: bench
BENCHMARKS := $(sort $(wildcard tests/bench/*.c))
BENCH_SUPPORT := $(call sources,tests/bench/support,*.c)

build/tests/bench/%: build/obj/tests/bench/%.o $(BENCH_SUPPORT:%.c=build/obj/%.o) build/libgestus.a
	@mkdir -p $(@D)
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ $(ENGINE_LIBS) -o $@

# mallinfo counts the free memory in glibc's thread cache as used, so that cache is off while memory is measured.
bench: $(BENCHMARKS:%.c=build/%) | build/gestus node_modules/.package-lock.json
	@build/tests/bench/character times
	@GLIBC_TUNABLES=glibc.malloc.tcache_count=0 build/tests/bench/character memory
	@build/tests/bench/solver
	@for script in server voices abuse; do echo; node tests/bench/$$script.js || exit 1; done
