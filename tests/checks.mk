# The long checks: see docs/testing.md.
FUZZ_CC ?= clang
FUZZ_SECONDS ?= 600

FUZZ_SOURCES := $(filter-out %/fuzzer.c %_test.c,$(wildcard tests/fuzz/*.c))
CONFINE = $(shell sed -nE 's/^(WRAP|FORBID).(\w+).*/-Wl,--wrap=\2/p' tests/fuzz/confine.c)

.PHONY: fuzz

fuzz:
	@$(MAKE) --no-print-directory -j$(JOBS) $(BUILD)/fuzz/fuzzer $(BUILD)/cases
	@tests/fuzz/run $(BUILD) $(FUZZ_SECONDS) $(FUZZ_TARGETS)

$(BUILD)/fuzz/%.o: %.c
	@mkdir -p $(@D)
	@$(FUZZ_CC) $(SOURCE_FLAGS) -MMD -MP $(SANITIZE) -D__SANITIZE_ADDRESS__ -fsanitize=fuzzer-no-link \
		-c -o $@ $<

$(BUILD)/fuzz/fuzzer: $(BUILD)/embedded.o \
		$(call objects,fuzz,$(SOURCES) $(FUZZ_SOURCES) tests/fuzz/fuzzer.c tests/support/folder.c)
	@$(FUZZ_CC) $(SANITIZE) -fsanitize=fuzzer $(CONFINE) -o $@ $^ $(LIBS)

$(BUILD)/asan/tests/fuzz/replay_test: $(call objects,asan,$(FUZZ_SOURCES))
$(BUILD)/asan/tests/fuzz/replay_test: private LDFLAGS += $(CONFINE)
