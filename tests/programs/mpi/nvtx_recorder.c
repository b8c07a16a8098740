/* Stands in for a GPU profiler: NVTX loads it through NVTX_INJECTION64_PATH, and it writes each
 * push and pop to ranges.txt. Named libcuda.so.1, it also stands in for the driver's profiler
 * calls. */
#if HAVE_NVTX
#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>
#include <stdio.h>

static int record(const char *verb, const char *name)
{
    FILE *file = fopen("ranges.txt", "a");
    fprintf(file, "%s%s\n", verb, name);
    return fclose(file);
}

static int push(const char *name)
{
    return record("push ", name);
}

static int pop(void)
{
    return record("pop", "");
}

int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get_table)
{
    const NvtxExportTableCallbacks *callbacks = get_table(NVTX_ETID_CALLBACKS);
    NvtxFunctionTable functions;
    unsigned count;
    if (!callbacks || !callbacks->GetModuleFunctionTable(NVTX_CB_MODULE_CORE, &functions, &count))
        return 0;
    *functions[NVTX_CBID_CORE_RangePushA] = (NvtxFunctionPointer)push;
    *functions[NVTX_CBID_CORE_RangePop] = (NvtxFunctionPointer)pop;
    return 1;
}

int cuProfilerStart(void)
{
    return record("start", "");
}

int cuProfilerStop(void)
{
    return record("stop", "");
}
#endif
