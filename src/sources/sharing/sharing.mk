LIBRARY_OBJECTS += $(call objects,src/sources/sharing/*.c)
