# make fuzz            a short, repeatable run of every libFuzzer target in tests/fuzz
# make fuzz-long       each in turn for FUZZ_SECONDS, keeping what it learns in build/fuzz/corpus
# FUZZERS="bml bvh" picks some.
.PHONY: fuzzers fuzz fuzz-long
FUZZ_CC ?= clang
FUZZ_SECONDS ?= 600
FUZZERS ?= $(patsubst tests/fuzz/fuzz_%.c,%,$(wildcard tests/fuzz/fuzz_*.c))
FUZZ_SUPPORT := $(filter-out tests/fuzz/fuzz_%,$(wildcard tests/fuzz/*.c))

# clang counts NULL + 0, the end of an empty list, as an overflow. gcc's build makes that check without this case.
FUZZ_FLAGS = $(SANITIZE) -fno-sanitize=pointer-overflow -fsanitize=fuzzer-no-link \
             -fno-sanitize-coverage=stack-depth $(FUZZ_LESS)
# Tracing comparisons helps a parser past its magic words, and only slows the arithmetic of motion.
$(foreach part,body face math rig speech,build/fuzz/obj/bml/$(part)/%): FUZZ_LESS = -fno-sanitize-coverage=trace-cmp
build/fuzz/%: private override CC = $(FUZZ_CC)
build/fuzz/%: private override WERROR =
$(eval $(call flavour,build/fuzz,$$(FUZZ_FLAGS)))
$(patsubst %.c,build/fuzz/obj/%.o,$(ENGINE) $(SERVER) $(wildcard tests/fuzz/*.c tests/support/*.c)): | build/setup/fuzz
build/setup/fuzz: build/setup/test
-include $(call sources,build/fuzz/obj,*.d)

# Of the server, only what reads input is traced. The rest comes from the plain build, for the linker to pick from.
FUZZ_TRACED = $(FUZZ_SUPPORT) tests/support/plain_voice.c server/config/config.c server/voice/voices.c server/voice/job.c \
              server/record/recording_read.c server/record/script.c server/record/script_file.c \
              $(wildcard server/table/*.c)
build/fuzz/libserver.a: $(FUZZ_TRACED:%.c=build/fuzz/obj/%.o) \
                        $(patsubst %.c,build/obj/%.o,$(filter-out server/main.c $(FUZZ_TRACED),$(SERVER)))
	@rm -f $@ && $(AR) qcs $@ $^

build/fuzz/bin/%: build/fuzz/obj/tests/fuzz/fuzz_%.o build/fuzz/obj/tests/fuzz/mutator.o build/fuzz/libserver.a \
                  build/fuzz/libgestus.a
	@mkdir -p $(@D)
	@$(CC) $(SANITIZE) -fsanitize=fuzzer $(LDFLAGS) $^ -Wl,--as-needed $(SERVER_LIBS) -o $@

build/fuzz/seeds/made: tests/fuzz/seeds.js tests/support/doll.js tests/support/compress.js $(wildcard tests/fuzz/seeds/* tests/e2e/recordings/* docs/*.md schemas/*) \
                       $(wildcard config/*.json) $(EXAMPLES) | build/gestus
	@GESTUS=build/gestus node $< $(@D) && touch $@

# What once failed is kept in tests/fuzz/found. Seeds are listed, since the order of a folder differs between machines.
run_fuzzer = $(FIXED_ADDRESSES) $< -dict=build/fuzz/seeds/$*.dict -artifact_prefix=build/fuzz/$*- -timeout=120 \
             -malloc_limit_mb=1024 $(2) $(1) \
             -seed_inputs=$$(echo $(call sources,build/fuzz/seeds/$* tests/fuzz/found/$*,*) | tr " " ,) > build/fuzz/$*.log 2>&1 \
             || { tail -n 60 build/fuzz/$*.log; exit 1; }; echo "$*: $$(grep -a DONE build/fuzz/$*.log)"

# Addresses differ from run to run, so a repeatable one cannot learn from what is compared.
FUZZ_RUNS = 1000
fuzz-short-%: build/fuzz/bin/% build/fuzz/seeds/made
	@rm -rf build/fuzz/short/$* && mkdir -p build/fuzz/short/$*
	@$(call run_fuzzer,build/fuzz/short/$*,-seed=1 -runs=$(FUZZ_RUNS) -use_cmp=0 -use_memmem=0 -reload=0)

fuzz-long-%: build/fuzz/bin/% build/fuzz/seeds/made
	@mkdir -p build/fuzz/corpus/$*
	@$(call run_fuzzer,build/fuzz/corpus/$*,-max_total_time=$(FUZZ_SECONDS))

fuzzers: $(FUZZERS:%=build/fuzz/bin/%)

fuzz: $(FUZZERS:%=fuzz-short-%) build/gestus node_modules/.package-lock.json
	GESTUS=build/gestus node --test --test-reporter=spec tests/fuzz/frames.test.js

fuzz-long:
	@for name in $(FUZZERS); do $(MAKE) fuzz-long-$$name || exit 1; done
