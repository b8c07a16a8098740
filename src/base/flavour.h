/* Which of the four libraries this is. They hold the same code and differ in their defaults. */
#ifndef MT_BASE_FLAVOUR_H
#define MT_BASE_FLAVOUR_H

enum mt_flavour {
    MT_FLAVOUR_memtrace,
    MT_FLAVOUR_mpitrace,
    MT_FLAVOUR_mpihpm,
    MT_FLAVOUR_hpmprof,
};

extern const enum mt_flavour mt_flavour;

#endif
