/* The registers of an interrupted thread: see mt_context_pc and mt_context_sp in cpu.h. */
#ifndef MT_ARCH_CONTEXT_H
#define MT_ARCH_CONTEXT_H

#include "arch/cpu.h"
#include "base/compiler.h"

#endif
