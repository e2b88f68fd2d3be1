# make            build build/gestus and its viewer
# make run        build, then serve (ARGS="--audio" passes flags)
# make test       every suite that needs no corpus, under AddressSanitizer and UBSan
# make corpus     play other projects' BML, and check the motion of the examples (needs ../shared)
# make bench      print the benchmarks
# make gallery    draw every gesture into docs/gallery.md
# make schemas    write the config's schemas and config/defaults.json from config/settings/
# make lint       formatters, linters and the type checker
# make format     rewrite the sources in the project's style
# Further targets are in mk/.

MAKEFLAGS += --no-builtin-rules --no-print-directory -j$(shell nproc)
.SECONDARY:
.DELETE_ON_ERROR:

CFLAGS ?= -O2 -g
CXXFLAGS ?= -O2
# Fused multiply-adds differ between processors, and a recording must replay bit for bit.
C_OPTIONS = -std=c11 -D_GNU_SOURCE -ffp-contract=off -fno-math-errno -I. \
            $(patsubst -I%,-isystem %,$(shell pkg-config --cflags libxml-2.0))
WARNINGS = -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla $(WERROR)
# Line tables are all that a sanitizer's report needs.
SANITIZE = -O1 -g1 -DCHECK_CONTRACTS -fno-omit-frame-pointer -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all
ENGINE_LIBS = -lxml2 -licui18n -licuuc -lcjson -lkissfft-float -lmeshoptimizer -lm
FLITE_LIBS = -lflite_cmu_us_slt -lflite_cmu_us_rms -lflite_cmu_us_awb -lflite_cmu_us_kal16 -lflite_usenglish \
             -lflite_cmulex -lflite
SOUND_LIBS = -lavformat -lavcodec -lswresample -lavutil -lm
SERVER_LIBS = -lwebsockets -lportaudio -lcurl -lssl -lcrypto -llo -lcsv $(FLITE_LIBS) -pthread $(ENGINE_LIBS)

sources = $(sort $(shell find $(1) -name '$(2)' 2>/dev/null))
ENGINE := $(call sources,bml,*.c) build/defaults.c build/lip_weights.c
SOUND := $(call sources,server/sound,*.c)
PIPER := $(call sources,server/piper,*.c)
SERVER := $(filter-out server/espeak/% $(SOUND) $(PIPER),$(call sources,server,*.c))
UNIT_TESTS := $(call sources,tests/unit,test_*.c)
TEST_SUPPORT := $(filter-out $(UNIT_TESTS),$(call sources,tests/unit,*.c))
C_FILES := $(call sources,bml server tests,*.[ch]) server/draco/main.cc
LIBRARY_FILES := $(filter-out config/defaults.json,$(sort $(wildcard config/*.json)))
EXAMPLES := $(wildcard config/examples/*)

.PHONY: all schemas run test test-unit test-e2e test-browser test-docs corpus gallery tidy lint format clean
all: build/gestus build/web/index.html build/libonnxruntime.so.1

# With no network it still serves, and Flite speaks. A folder of the user's own gets no download.
run: build/gestus build/web/index.html
	-@[ -z "$${GESTUS_VOICES-usual}" ] || $(MAKE) -s build/libonnxruntime.so.1
	-@[ -n "$${GESTUS_VOICES+own}" ] || [ ! -e build/libonnxruntime.so.1 ] || build/gestus voices get
	@build/gestus serve $(ARGS)

# ---- Set-up ----

build/setup/%: scripts/setup
	@scripts/setup $*
	@mkdir -p $(@D) && touch $@

# One after another, since two package managers cannot run at once.
build/setup/test: build/setup/build
build/setup/corpus build/setup/lint: build/setup/test

node_modules/.package-lock.json: package-lock.json | build/setup/build
	@scripts/setup node
	npm ci --include=dev --no-audit --no-fund
	@touch $@

build/libonnxruntime.so.1: scripts/get-onnxruntime | build/setup/build
	@scripts/get-onnxruntime $(@D)

# ---- C: each flavour has its own objects, engine library and program ----

# The tables take some limits from the engine's headers.
build/defaults.c: $(LIBRARY_FILES) $(wildcard config/settings/*) $(call sources,bml,*.h) scripts/embed-config.js \
                  | build/setup/build
	@scripts/setup node
	@node scripts/embed-config.js $(LIBRARY_FILES) > $@

build/lip_weights.c: bml/speech/lips/weights.bin
	@mkdir -p $(@D)
	@{ echo '#include "bml/speech/lips/network.h"'; echo "_Static_assert(sizeof(Weights) == $$(wc -c < $<), \"$<\");"; \
	   echo 'const union WeightFile WEIGHT_FILE = {{'; od -An -v -tu1 $< | sed 's/[0-9][0-9]*/&,/g'; echo '}};'; } > $@

schemas: node_modules/.package-lock.json
	node scripts/schemas.js

build/piper/onnx.pb-c.c: server/piper/onnx.proto | build/setup/build
	@mkdir -p $(@D)
	@protoc-c --proto_path=$(<D) --c_out=$(@D) $<

build/tidy/server/piper/graph.ok: build/piper/onnx.pb-c.c

define flavour
$(1)/obj/%.o: %.c | build/setup/build
	@mkdir -p $$(@D)
	@echo "  CC  $$@"
	@$$(CC) $$(C_OPTIONS) $$(WARNINGS) $(2) -MMD -MP -c $$< -o $$@

$(1)/libgestus.a: $$(ENGINE:%.c=$(1)/obj/%.o)
	@rm -f $$@ && $$(AR) qcs $$@ $$^

$(1)/gestus: $$(SERVER:%.c=$(1)/obj/%.o) $(1)/libgestus.a | $(1)/gestus-espeak $(1)/gestus-piper $(1)/gestus-sound $(1)/gestus-draco
	@echo "  LD  $$@"
	@$$(CC) $(2) $$(LDFLAGS) $$^ $$(SERVER_LIBS) -o $$@

# eSpeak NG is under the GPL, so it gets a program that shares no code with the rest.
$(1)/gestus-espeak: $(1)/obj/server/espeak/main.o
	@echo "  LD  $$@"
	@$$(CC) $(2) $$(LDFLAGS) $$^ -lespeak-ng -o $$@

# Piper reads eSpeak NG's phonemes. Every flavour's program finds ONNX Runtime in build/.
$(1)/obj/server/piper/graph.o: build/piper/onnx.pb-c.c
$(1)/gestus-piper: $$(PIPER:%.c=$(1)/obj/%.o) $(1)/obj/build/piper/onnx.pb-c.o
	@echo "  LD  $$@"
	@$$(CC) $(2) $$(LDFLAGS) $$^ -lespeak-ng -lprotobuf-c -lcjson -licuuc -lm -o $$@ \
	    -Wl,-rpath,'$$$$ORIGIN$(if $(filter build,$(1)),,/..)',--disable-new-dtags

# FFmpeg gets a program too: it may be built under the GPL, and its many libraries would slow every start.
$(1)/gestus-sound: $$(SOUND:%.c=$(1)/obj/%.o)
	@echo "  LD  $$@"
	@$$(CC) $(2) $$(LDFLAGS) $$^ $$(SOUND_LIBS) -o $$@

# Draco's decoder limits its own address space, which no sanitizer can run in.
$(1)/gestus-draco: server/draco/main.cc | build/setup/build
	@mkdir -p $$(@D)
	@echo "  CXX $$@"
	@$$(CXX) -std=c++17 -Wall -Wextra $$(WERROR) $$(CXXFLAGS) $$(LDFLAGS) $$< -ldraco -o $$@
endef
$(eval $(call flavour,build,$$(CFLAGS)))
$(eval $(call flavour,build/asan,$$(SANITIZE)))
-include $(call sources,build/obj build/asan/obj,*.d)

# ---- The viewer, which the program serves from the folder "web" beside it ----

build/web/index.html: $(shell find clients/web clients/js/src -type f 2>/dev/null) $(EXAMPLES) node_modules/.package-lock.json
	node clients/web/build.js build/web

build/asan/web: | build/web/index.html
	@mkdir -p $(@D) && ln -sfn ../web $@

# ---- Tests ----

# Tests hear Flite, whatever voices the user has. Those of Piper name the user's folder themselves.
ifneq ($(filter test% corpus tsan fuzz% bench gallery thumbnails,$(MAKECMDGOALS)),)
export GESTUS_VOICES =
endif

$(patsubst %.c,build/asan/obj/%.o,$(UNIT_TESTS) $(TEST_SUPPORT)): | build/setup/test

build/asan/libtests.a: $(patsubst %.c,build/asan/obj/%.o,$(TEST_SUPPORT) $(filter-out server/main.c,$(SERVER)))
	@rm -f $@ && $(AR) qcs $@ $^

build/asan/tests/unit/%: build/asan/obj/tests/unit/%.o build/asan/libtests.a build/asan/libgestus.a
	@mkdir -p $(@D)
	@$(CC) $(SANITIZE) $(LDFLAGS) $^ -lcmocka $(SERVER_LIBS) -o $@

UNIT_PROGRAMS := $(UNIT_TESTS:%.c=build/asan/%)
UNDER_TEST = build/asan/gestus build/asan/web build/setup/test
node_tests = GESTUS=build/asan/gestus node --test --test-reporter=spec $(call sources,$(1),*.test.js)

# The suites run in turn: those with a live server should not compete for the processor.
SUITES = test-unit test-e2e test-browser test-docs
test:
	@for suite in $(filter-out $(SKIP_SUITES),$(SUITES)); do $(MAKE) $$suite || exit 1; done

test-unit: $(UNIT_PROGRAMS)
	@$(MAKE) --keep-going --output-sync $(^:=.run)

build/asan/tests/unit/%.run: build/asan/tests/unit/%
	@$<

test-e2e: $(UNDER_TEST) build/libonnxruntime.so.1
	$(call node_tests,tests/e2e)

test-browser: $(UNDER_TEST)
	$(call node_tests,tests/browser)

test-docs: all $(UNDER_TEST)
	$(call node_tests,tests/docs)

# Two files at a time even on two cores, since some only wait for long blocks to end.
corpus: all build/setup/corpus
	GESTUS=build/gestus node --test --test-concurrency=2 --test-reporter=spec $(call sources,tests/corpus,*.test.js)

gallery: all build/setup/test
	scripts/gallery.js

# ---- Style ----

SCRIPT_FILES = config/settings clients tests scripts '*.js'

build/tidy/%.ok: %.c $(filter %.h,$(C_FILES)) .clang-tidy | build/setup/lint
	@clang-tidy --quiet $< -- $(C_OPTIONS) $(WARNINGS) 2>/dev/null
	@mkdir -p $(@D) && touch $@

tidy: $(patsubst %.c,build/tidy/%.ok,$(filter %.c,$(C_FILES)))

lint: tidy node_modules/.package-lock.json
	@clang-format --dry-run --Werror $(C_FILES)
	shellcheck .ci/run scripts/setup scripts/get-onnxruntime
	npx prettier --log-level warn --check $(SCRIPT_FILES)
	npx eslint .
	npx tsc -p clients/web
	@for linter in $(LINTERS); do $(MAKE) $$linter || exit 1; done

format: build/setup/lint node_modules/.package-lock.json
	@clang-format -i $(C_FILES)
	npx prettier --log-level warn --write $(SCRIPT_FILES)

clean:
	rm -rf build

# Each may add to SUITES and LINTERS.
include $(wildcard mk/*.mk)
