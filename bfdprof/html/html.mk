# The HTML report's page, style and scripts are built into the memtrace program.
ifeq ($(HAVE_TOOLS),yes)
TOOL_OBJECTS += obj/bfdprof/html/assets.o
HTML_SCRIPTS := $(patsubst %,$(srcdir)/bfdprof/html/%.js,elements figures table charts source \
	locality sections)

obj/bfdprof/html/page.js: $(HTML_SCRIPTS)
	$(call step,CAT) cat $^ >$@
obj/bfdprof/html/assets.o: obj/bfdprof/html/page.js $(srcdir)/bfdprof/html/page.html \
	$(srcdir)/bfdprof/html/page.css
endif
