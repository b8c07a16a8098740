# The HTML report's page, style and scripts are built into the memtrace program.
ifeq ($(HAVE_TOOLS),yes)
TOOL_OBJECTS += obj/src/tools/html/assets.o
HTML_SCRIPTS := $(patsubst %,$(srcdir)/src/tools/html/%.js,elements figures table dialog charts \
	locality_charts matrix source locality time findings loops mpi code data page)

obj/src/tools/html/page.js: $(HTML_SCRIPTS)
	$(call step,CAT) cat $^ >$@
obj/src/tools/html/assets.o: obj/src/tools/html/page.js $(srcdir)/src/tools/html/page.html \
	$(srcdir)/src/tools/html/page.css
endif
