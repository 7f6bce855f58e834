# Installing and packaging; docs/install.md describes the targets.
PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
MANDIR ?= $(PREFIX)/share/man
DOCDIR ?= $(PREFIX)/share/doc/eyrie
BASHDIR ?= $(PREFIX)/share/bash-completion/completions
ZSHDIR ?= $(PREFIX)/share/zsh/site-functions

VERSION = $(shell sed -n 's/.*define EYRIE_VERSION "\(.*\)"/\1/p' tui/options.h)
DOCS = $(wildcard README.md CHANGELOG.md) $(call find,docs -type f)

.PHONY: install uninstall dist deb

# An earlier `sudo make install` leaves a page that only root can write to.
install: all
	@rm -f $(BUILD)/eyrie.1 && $(BUILD)/eyrie --man >$(BUILD)/eyrie.1
	install -D -m 755 $(BUILD)/eyrie "$(DESTDIR)$(BINDIR)/eyrie"
	install -D -m 644 $(BUILD)/eyrie.1 "$(DESTDIR)$(MANDIR)/man1/eyrie.1"
	install -D -m 644 packaging/eyrie.bash "$(DESTDIR)$(BASHDIR)/eyrie"
	install -D -m 644 packaging/eyrie.zsh "$(DESTDIR)$(ZSHDIR)/_eyrie"
	@for page in $(DOCS); do install -D -m 644 $$page "$(DESTDIR)$(DOCDIR)/$$page" || exit; done

# DOCDIR may be shared, so only our pages go, and then those of our folders that are empty.
uninstall:
	rm -f "$(DESTDIR)$(BINDIR)/eyrie" "$(DESTDIR)$(MANDIR)/man1/eyrie.1" \
		"$(DESTDIR)$(BASHDIR)/eyrie" "$(DESTDIR)$(ZSHDIR)/_eyrie"
	@for page in $(DOCS); do rm -f "$(DESTDIR)$(DOCDIR)/$$page" || exit; done
	@for folder in $$(find docs -depth -type d) ''; do \
		rmdir "$(DESTDIR)$(DOCDIR)/$$folder" 2>/dev/null || :; done

dist:
	@test -e .git || { echo "make dist packs the last commit, so it needs a git checkout" >&2; exit 1; }
	@git diff --quiet HEAD || echo "make dist leaves out the changes that are not committed" >&2
	@mkdir -p $(BUILD)
	git archive --prefix=eyrie-$(VERSION)/ -o $(BUILD)/eyrie-$(VERSION).tar.gz HEAD

deb:
	@rm -rf $(BUILD)/deb
	@$(MAKE) --no-print-directory install DESTDIR=$(BUILD)/deb/debian/eyrie PREFIX=/usr \
		ZSHDIR=/usr/share/zsh/vendor-completions
	packaging/make-deb $(BUILD)/deb $(VERSION)
