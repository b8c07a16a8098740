LIBRARY_OBJECTS += $(filter-out $(if $(filter yes,$(HAVE_PAPI)),%/papi_absent.o,%/papi.o), \
	$(call objects,hpmprof/*.c))
TOOL_OBJECTS += obj/hpmprof/histogram_file.o
