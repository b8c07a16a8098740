#include "unit.h"

#include "bfdprof/symbols/names.h"

#include <stdlib.h>

static void assert_demangles(const char *name, enum mt_demangling how, const char *expected)
{
    char *plain = mt_demangle(name, how, mt_decode_cxx);
    assert_string_equal(plain, expected);
    free(plain);
}

TEST(cxx_names_come_with_or_without_their_arguments)
{
    assert_demangles("_ZN2ns1fEid", MT_DEMANGLE_NAMES, "ns::f");
    assert_demangles("_ZN2ns1fEid", MT_DEMANGLE_ARGUMENTS, "ns::f(int, double)");
    assert_demangles("_ZN2ns1fEid.cold", MT_DEMANGLE_OFF, "_ZN2ns1fEid.cold");
}

TEST(copies_and_openmp_bodies_join_their_function)
{
    assert_demangles("_ZN2ns1fEid.isra.0.cold", MT_DEMANGLE_NAMES, "ns::f");
    assert_demangles("memcpy@@GLIBC_2.14", MT_DEMANGLE_NAMES, "memcpy");
    assert_demangles("_Z1fv._omp_fn.1", MT_DEMANGLE_NAMES, "f");
    assert_demangles("f.omp_outlined.3", MT_DEMANGLE_NAMES, "f");
    assert_demangles("relax.12", MT_DEMANGLE_NAMES, "relax");
    assert_demangles("relax12", MT_DEMANGLE_NAMES, "relax12");
    assert_demangles("main.func1", MT_DEMANGLE_NAMES, "main.func1");
}

TEST(fortran_module_procedures_of_three_compilers)
{
    assert_demangles("__grid_MOD_relax", MT_DEMANGLE_NAMES, "grid::relax");
    assert_demangles("grid_mp_relax_", MT_DEMANGLE_NAMES, "grid::relax");
    assert_demangles("_QMgridPrelax", MT_DEMANGLE_NAMES, "grid::relax");
}

TEST(other_names_are_left_alone)
{
    static const char *const names[] = {"", "i", "main", "_Zbroken", "__MOD_", "a_mp_b", ".cold"};
    for (size_t i = 0; i < MT_LENGTH(names); i++)
        assert_demangles(names[i], MT_DEMANGLE_NAMES, names[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cxx_names_come_with_or_without_their_arguments),
        cmocka_unit_test(copies_and_openmp_bodies_join_their_function),
        cmocka_unit_test(fortran_module_procedures_of_three_compilers),
        cmocka_unit_test(other_names_are_left_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
