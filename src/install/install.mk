# `make install`, `make uninstall` and `make dist`. Programs find the library beside themselves, so
# only the pkg-config file and the module file name the prefix.
TARGET = $(DESTDIR)$(prefix)
PKG_CONFIG_FILE := lib/pkgconfig/memtrace.pc
MODULE_FILE := share/modulefiles/memtrace/$(VERSION)
DOC_FOLDER := share/doc/memtrace
MANUAL = $(patsubst $(srcdir)/%,%,$(wildcard $(addprefix $(srcdir)/,README* LICENSE docs/*/*.*)))

# $(call fill,TEMPLATE,PREFIX): a command that prints the template, filled in.
fill = sed -e 's|@PREFIX@|$(subst |,\|,$(subst &,\&,$(subst \,\\,$2)))|' -e 's|@VERSION@|$(VERSION)|' \
	-e 's|@MPICC@|$(MPICC)|' -e 's|@LIBS@|$(strip $(LDFLAGS) $(LIBRARY_LIBS))|' $(srcdir)/src/install/$1
space := $() $()
fill_pkg_config = $(call fill,memtrace.pc.in,$(subst $(space),\$(space),$1))
# The files and links that INSTALLED names, which may be folders.
built_files = $(shell find $(INSTALLED) ! -type d)

all: $(PKG_CONFIG_FILE)
$(PKG_CONFIG_FILE): $(srcdir)/src/install/memtrace.pc.in Makefile
	$(call step,GEN) $(call fill_pkg_config,$(CURDIR)) >$@

# install(1) replaces a file, so a job that has the old library mapped runs on.
.PHONY: install uninstall dist distcheck
install: all
	@set -e; for file in $(built_files); do \
		if [ -L $$file ]; then \
			install -d "$(TARGET)/$${file%/*}"; ln -sf "$$(readlink $$file)" "$(TARGET)/$$file"; \
		else \
			install -D -m $$([ -x $$file ] && echo 755 || echo 644) $$file "$(TARGET)/$$file"; \
		fi; done
	@set -e; for file in $(MANUAL); do \
		install -D -m 644 $(srcdir)/$$file "$(TARGET)/$(DOC_FOLDER)/$$file"; done
	@$(call fill_pkg_config,$(prefix)) | install -D -m 644 /dev/stdin "$(TARGET)/$(PKG_CONFIG_FILE)"
	@$(call fill,modulefile.in,$(prefix)) | install -D -m 644 /dev/stdin "$(TARGET)/$(MODULE_FILE)"
	@echo "Installed in $(TARGET)."

uninstall: all
	@for file in $(built_files) $(MANUAL:%=$(DOC_FOLDER)/%) $(PKG_CONFIG_FILE) $(MODULE_FILE); do \
		rm -f "$(TARGET)/$$file"; done

TARBALL = memtrace-$(VERSION).tar.gz
DISTRIBUTED := configure configure.ac Makefile.in setup README* LICENSE .ci .clang-* .flake8 \
	.gitignore src bfdprof hpmprof ctx nvtx tests docs
dist:
	@tar -C $(srcdir) --sort=name --owner=0 --group=0 --numeric-owner --mode=a+rX,go-w \
		--exclude=__pycache__ --exclude='*~' --transform='s,^,memtrace-$(VERSION)/,S' \
		-czf '$(TARBALL)' \
		$(patsubst $(srcdir)/%,%,$(wildcard $(addprefix $(srcdir)/,$(DISTRIBUTED))))
	@echo "Wrote $(TARBALL)."

distcheck: dist
	@$(TEST_ENV) $(srcdir)/tests/programs/reports/distcheck '$(TARBALL)'
