# The long checks: see docs/testing.md.
FUZZ_CC ?= clang
FUZZ_SECONDS ?= 600

FUZZ_SOURCES := $(filter-out %/fuzzer.c %_test.c,$(wildcard tests/fuzz/*.c))
CONFINE = $(shell sed -nE 's/^(WRAP|FORBID).(\w+).*/-Wl,--wrap=\2/p' tests/fuzz/confine.c)

.PHONY: fuzz coverage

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

# The tests again, on a build of their own that counts lines in place of sanitizing.
COVERAGE = $(BUILD)/coverage

coverage: all
	@mkdir -p $(COVERAGE) && find $(COVERAGE) -name '*.gcda' -delete
	@$(MAKE) --no-print-directory BUILD=$(COVERAGE) OPTIMIZED_PROGRAM=$(BUILD)/eyrie \
		SANITIZE='-Og --coverage' test
	@tools/coverage $(COVERAGE)/asan
