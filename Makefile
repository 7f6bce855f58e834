BUILD ?= build
CFLAGS ?= -O2 -ftree-vectorize -flto=auto -g
JOBS := $(shell nproc)

LIBRARIES := ncursesw readline jansson libcurl libpcre2-8
WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 \
	-Wvla -Wwrite-strings -Wundef -Wimplicit-fallthrough
SANITIZE := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer

# glibc's checks need the optimizer, and a distribution's own level of them stands.
OPTIMIZED = $(filter-out -O0,$(lastword $(filter -O%,$(CFLAGS))))
FORTIFY = $(if $(findstring _FORTIFY_SOURCE,$(CPPFLAGS) $(CFLAGS)),,-U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2)
HARDEN = -fPIE -fstack-protector-strong -fstack-clash-protection $(if $(OPTIMIZED),$(FORTIFY))
HARDEN_LINK := -pie -Wl,-z,relro,-z,now,-z,noexecstack

# Expanded on use, so that `make deps run` sees the libraries that deps has just installed.
SOURCE_FLAGS = -std=c11 -D_GNU_SOURCE -I. $(shell pkg-config --cflags $(LIBRARIES))
COMPILE = $(CC) $(SOURCE_FLAGS) $(WARNINGS) $(if $(WERROR),-Werror) $(CPPFLAGS) -pthread -MMD -MP
LIBS = $(LDFLAGS) -Wl,--as-needed $(shell pkg-config --libs $(LIBRARIES)) -lm -pthread

find = $(sort $(shell find $(1) 2>/dev/null))
MAIN := tui/main.c
SOURCES := $(filter-out $(MAIN),$(call find,core views tui -name '*.c'))
EMBEDDED := $(call find,themes examples -type f) $(call find,core -name '*.conf' -o -name '*.txt') \
	tui/eyrie.1.in
TEST_SUPPORT := $(call find,tests/support -name '*.c')
UNIT_TESTS := $(call find,tests -name '*_test.c')
SCRIPT_TESTS := $(call find,tests -name '*_test.sh')
THREAD_TESTS := plan/forecast plan/session plan/sweep plan/why source/console source/reading source/rest \
	tui/console tui/why_lint tui/workbench
C_FILES := $(call find,core views tui tests -name '*.[ch]')

# The same sources build twice: optimized under obj/, sanitized under asan/.
objects = $(patsubst %.c,$(BUILD)/$(1)/%.o,$(2))
OPTIMIZED_PROGRAM = $(BUILD)/eyrie
TEST_PROGRAMS := $(patsubst %.c,$(BUILD)/asan/%,$(UNIT_TESTS))

.PHONY: all deps run bench test test-live test-threads soak test-programs lint lint-format lint-layers lint-python lint-tidy \
	format screenshots clean FORCE
.SECONDARY:

all:
	@$(MAKE) --no-print-directory -j$(JOBS) $(BUILD)/eyrie

deps:
	tools/install-deps

run: all
	$(BUILD)/eyrie --demo campus

test:
	@$(MAKE) --no-print-directory -j$(JOBS) test-programs
	@EYRIE=$(abspath $(BUILD)/asan/eyrie) EYRIE_CASES=$(abspath $(BUILD)/cases) \
		EYRIE_OPTIMIZED=$(abspath $(OPTIMIZED_PROGRAM)) \
		tests/run $(TEST_PROGRAMS) $(SCRIPT_TESTS)

# Needs HTCondor's daemons and tools on PATH.
test-live: all
	python3 -B tests/live/real_pool.py $(BUILD)/eyrie

# Fails if memory grows. SOAK passes days and refreshes on: make soak SOAK="3 100"
soak:
	@$(MAKE) --no-print-directory -j$(JOBS) $(BUILD)/soak
	@tests/soak/run $(BUILD)/soak $(SOAK)

# The tests that start threads, in a build of their own under ThreadSanitizer.
test-threads:
	@$(MAKE) --no-print-directory test BUILD=$(BUILD)/threads SANITIZE='-O1 -g -fsanitize=thread' \
		OPTIMIZED_PROGRAM= UNIT_TESTS='$(wildcard $(THREAD_TESTS:%=tests/%_test.c))' \
		SCRIPT_TESTS='$(wildcard $(THREAD_TESTS:%=tests/%_test.sh))'

test-programs: $(TEST_PROGRAMS) $(BUILD)/asan/eyrie $(OPTIMIZED_PROGRAM) $(BUILD)/cases

# BENCH passes options on: make bench BENCH="--seed 7 site"
bench:
	@$(MAKE) --no-print-directory -j$(JOBS) $(BUILD)/eyrie $(BUILD)/measure $(BUILD)/cases
	@PYTHONPATH=tools/cases tools/bench/bench --build $(BUILD) $(BENCH)

lint:
	@$(MAKE) --no-print-directory -k -j$(JOBS) lint-format lint-layers lint-python lint-tidy

lint-format:
	@clang-format --dry-run --Werror $(C_FILES)

lint-layers:
	@tools/check-layers

lint-python:
	@tools/lint-python

lint-tidy: $(patsubst %.c,$(BUILD)/tidy/%.ok,$(filter %.c,$(C_FILES)))

format:
	clang-format -i $(C_FILES)

screenshots: all
	EYRIE=$(abspath $(BUILD)/eyrie) tools/screenshots docs/screenshots

clean:
	rm -rf $(BUILD)

$(BUILD)/eyrie: $(call objects,obj,$(MAIN))
$(BUILD)/measure: $(call objects,obj,tests/bench/measure.c)
$(BUILD)/soak: $(call objects,obj,tests/soak/soak.c)
$(BUILD)/eyrie $(BUILD)/measure $(BUILD)/soak: $(call objects,obj,$(SOURCES)) $(BUILD)/embedded.o
	@echo "LINK $@"
	@$(CC) $(HARDEN_LINK) $(CFLAGS) -o $@ $^ $(LIBS)

$(BUILD)/asan/libeyrie.a: $(call objects,asan,$(SOURCES) $(TEST_SUPPORT)) $(BUILD)/embedded.o
	@rm -f $@ && $(AR) qcsT $@ $^

$(BUILD)/asan/eyrie: $(call objects,asan,$(MAIN)) $(BUILD)/asan/libeyrie.a
	@$(CC) $(SANITIZE) -o $@ $^ $(LIBS)

$(BUILD)/asan/%_test: $(BUILD)/asan/%_test.o $(BUILD)/asan/libeyrie.a
	@$(CC) $(SANITIZE) -o $@ $(filter %.o,$^) $(filter %.a,$^) $(LIBS) $(shell pkg-config --libs cmocka)

$(BUILD)/cases: $(wildcard tests/cases/*.tar.xz tests/recipes/*.tar.xz)
	@rm -rf $@ && mkdir -p $@ && for archive in $^; do tar -xmJf $$archive -C $@ || exit; done

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D) && echo "CC   $<"
	@$(COMPILE) $(HARDEN) $(CFLAGS) -c -o $@ $<

$(BUILD)/asan/%.o: %.c
	@mkdir -p $(@D)
	@$(COMPILE) $(SANITIZE) -c -o $@ $<

$(BUILD)/tidy/%.ok: %.c .clang-tidy
	@mkdir -p $(@D)
	@clang-tidy --quiet $< -- $(SOURCE_FLAGS) 2>/dev/null
	@$(CC) $(SOURCE_FLAGS) -MM -MP -MT $@ -MF $(@:.ok=.d) $< && touch $@

# Rewritten only when the set of files changes, so that a removed file leaves the binary too.
$(BUILD)/embedded.list: FORCE
	@mkdir -p $(@D) && echo $(EMBEDDED) | cmp -s - $@ || echo $(EMBEDDED) >$@

$(BUILD)/embedded.o: tools/embed $(BUILD)/embedded.list $(EMBEDDED)
	@tools/embed $(EMBEDDED) | $(CC) -fPIE -I. -x c -c -o $@ -

include packaging/install.mk
include tests/checks.mk

-include $(call find,$(BUILD) -name '*.d')
