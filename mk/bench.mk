# make bench-voices   how well Whisper understands each voice, how soon it starts, and how many talkers a core carries
.PHONY: bench bench-voices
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
	@build/tests/bench/lips
	@build/tests/bench/paths
	@for script in server voices bake abuse; do echo; node tests/bench/$$script.js || exit 1; done

VOICES ?= en_US-ljspeech-medium en_US-john-medium en_GB-cori-high slt kal16 espeak

build/bench-python/ready: tests/bench/requirements.txt | build/setup/bench
	python3 -m venv $(@D) && $(@D)/bin/pip install --quiet --requirement $<
	@touch $@

build/setup/bench: build/setup/build

bench-voices: build/gestus build/libonnxruntime.so.1 build/bench-python/ready node_modules/.package-lock.json
	@build/gestus voices get $(filter %-low %-medium %-high,$(VOICES))
	@build/bench-python/bin/python tests/bench/listen.py $(VOICES)
	@PYTHON=build/bench-python/bin/python node tests/bench/speech.js $(VOICES)
