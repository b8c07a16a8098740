# `make install`, `make uninstall` and `make dist`. Programs find the library by a relative path, so
# only the pkg-config file and the module file name the prefix.

# $(call destination,PATH): where a path of the build folder is installed, quoted for the shell.
destination = "$(DESTDIR)$(folder_of_$(call top,$1))/$(patsubst $(call top,$1)/%,%,$1)"
top = $(firstword $(subst /, ,$1))
folder_of_bin = $(bindir)
folder_of_lib = $(libdir)
folder_of_include = $(includedir)
folder_of_share = $(datarootdir)

obj/src/tools/run/command.o: Makefile
obj/src/tools/run/command.o: MT_CPPFLAGS += \
	-DMT_LIBDIR_FROM_BINDIR='"$(shell realpath -sm --relative-to='$(bindir)' '$(libdir)')"'

PKG_CONFIG_FILE := lib/pkgconfig/memtrace.pc
MODULE_FILE := share/modulefiles/memtrace/$(VERSION)
DOC_FOLDER := share/doc/memtrace
MANUAL = $(patsubst $(srcdir)/%,%,$(wildcard $(addprefix $(srcdir)/,README* LICENSE docs/*/*.*)))

# $(call fill,TEMPLATE,FUNCTION): a command that prints the template, with each folder's path as
# $(call FUNCTION,NAME) gives it.
for_sed = $(subst |,\|,$(subst &,\&,$(subst \,\\,$1)))
fill = sed $(foreach name,bin lib include share,-e 's|@$(name)@|$(call for_sed,$(call $2,$(name)))|') \
	-e 's|@VERSION@|$(VERSION)|' -e 's|@LIBS@|$(call for_sed,$(strip $(LDFLAGS) $(LIBRARY_LIBS)))|' \
	$(srcdir)/src/install/$1
space := $() $()
installed_folder = $(folder_of_$1)
installed_word = $(subst $(space),\$(space),$(folder_of_$1))
built_word = $(subst $(space),\$(space),$(CURDIR)/$1)
# The files and links that INSTALLED names, which may be folders.
built_files = $(shell find $(INSTALLED) ! -type d)

all: $(PKG_CONFIG_FILE)
$(PKG_CONFIG_FILE): $(srcdir)/src/install/memtrace.pc.in Makefile
	$(call step,GEN) $(call fill,memtrace.pc.in,built_word) >$@

# install(1) replaces a file, so a job that has the old library mapped runs on.
.PHONY: install uninstall dist distcheck
install: all
	@set -e; $(PUT); $(foreach file,$(built_files),put $(file) $(call destination,$(file));)
	@set -e; $(PUT); $(foreach file,$(MANUAL),put $(srcdir)/$(file) $(call destination,$(DOC_FOLDER)/$(file));)
	@$(call fill,memtrace.pc.in,installed_word) | install -D -m 644 /dev/stdin $(call destination,$(PKG_CONFIG_FILE))
	@$(call fill,modulefile.in,installed_folder) | install -D -m 644 /dev/stdin $(call destination,$(MODULE_FILE))
	@echo "Installed in $(DESTDIR)$(prefix)."
PUT = put() { \
	if [ -L "$$1" ] && [ "$${1\#lib/}" != "$$1" ]; then \
		install -d "$${2%/*}"; ln -sf "$$(readlink "$$1")" "$$2"; \
	else \
		install -D -m "$$([ -x "$$1" ] && echo 755 || echo 644)" "$$1" "$$2"; \
	fi; }

uninstall: all
	@rm -f $(foreach file,$(built_files) $(MANUAL:%=$(DOC_FOLDER)/%) $(PKG_CONFIG_FILE) $(MODULE_FILE),$(call destination,$(file)))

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

# A tarball of binaries for glibc 2.28 and later (docs/user/install.md).
TOOL_LIBS += $(TOOL_RPATH)
.PHONY: binary-dist
binary-dist: dist
	@$(srcdir)/src/install/packages/build-binaries '$(TARBALL)' '$(ZYDIS_SOURCE)' portable
