# make train-lips   train the viseme recogniser again, on speech from the built-in voices (ARGS="--help" passes flags)
.PHONY: train-lips

LIP_VOICES = en_US-ljspeech-medium en_US-john-medium en_GB-cori-high
LIP_WEIGHTS ?= bml/speech/lips/weights.bin
LIP_PYTHON = OPENBLAS_NUM_THREADS=1 build/lips/python/bin/python -B

build/lips/python/ready: scripts/lips/requirements.txt | build/setup/bench
	python3 -m venv $(@D) && $(@D)/bin/pip install --quiet --requirement $<
	@touch $@

build/lips/engine.so: bml/speech/lips/filterbank.c bml/speech/ipa.c bml/base/memory.c bml/speech/lips/filterbank.h \
                      | build/setup/build
	@mkdir -p $(@D)
	@$(CC) $(C_OPTIONS) -O2 -fPIC -shared $(filter %.c,$^) -lkissfft-float -lm -o $@

train-lips: build/gestus build/libonnxruntime.so.1 build/lips/python/ready build/lips/engine.so
	@build/gestus voices get $(LIP_VOICES)
	$(LIP_PYTHON) scripts/lips/speak.py build/gestus build/lips/speech
	$(LIP_PYTHON) scripts/lips/train.py build/lips/speech $(LIP_WEIGHTS) $(ARGS)
