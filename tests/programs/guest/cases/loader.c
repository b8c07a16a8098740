/* Libraries that come and go. PLUGIN_1 to PLUGIN_3 in the environment are builds of plugin.c. */
#include "cases.h"

#include <dlfcn.h>
#include <iconv.h>
#include <link.h>

static const char *plugin_path(int value)
{
    return getenv(value == 1 ? "PLUGIN_1" : value == 2 ? "PLUGIN_2" : "PLUGIN_3");
}

static void use_and_close(void *plugin, int value)
{
    CHECK(plugin);
    long (*sum)(int) = (long (*)(int))dlsym(plugin, "plugin_sum");
    for (int i = 0; i < 20; i++)
        CHECK(sum(200) == 200L * value);
    CHECK(dlclose(plugin) == 0);
}

CASE(a_constructor_may_wait_for_a_thread)
{
    use_and_close(dlopen(plugin_path(3), RTLD_NOW), 3);
}

CASE(dlerror_keeps_its_message)
{
    CHECK(!dlopen("/no/such/library", RTLD_NOW));
    compute_ms(20);
    free(malloc(1 << 20));
    sigset_t none = set_of(SIGUSR1);
    pselect(0, NULL, NULL, NULL, &(struct timespec){0}, &none);
    CHECK(dlerror());
}

CASE(another_library_takes_the_same_address)
{
    FOR_MS(100)
        for (int value = 1; value <= 2; value++)
            use_and_close(dlopen(plugin_path(value), RTLD_LAZY), value);
}

static void *reload(void *value)
{
    FOR_MS(200)
        use_and_close(dlopen(plugin_path(*(int *)value), RTLD_LAZY), *(int *)value);
    return NULL;
}

CASE(two_threads_reload_at_once)
{
    pthread_t thread = start_thread(reload, &(int){1});
    reload(&(int){2});
    join(thread);
}

CASE(libraries_in_a_namespace_of_their_own)
{
    for (int round = 0; round < 6; round++) {
        int value = 1 + round % 2;
        use_and_close(dlmopen(LM_ID_NEWLM, plugin_path(value), RTLD_NOW), value);
        use_and_close(dlopen(plugin_path(value), RTLD_NOW | RTLD_DEEPBIND), value);
    }
}

static int compute_under_lock(struct dl_phdr_info *object, size_t size, void *unused)
{
    (void)object, (void)size, (void)unused;
    compute(100);
    free(malloc(1 << 20));
    return 0;
}

CASE(ticks_land_while_the_loader_is_locked)
{
    FOR_MS(40)
        dl_iterate_phdr(compute_under_lock, NULL);
}

/* The C library loads and unloads these converters itself. */
CASE(character_sets_are_converted)
{
    static const struct {
        const char *name, *letter;
    } sets[] = {{"ISO-8859-2", "\xc4\x85"},
                {"ISO-8859-5", "\xd0\x91"},
                {"ISO-8859-3", "\xc4\xa7"},
                {"ISO-8859-4", "\xc4\x85"},
                {"CP1251", "\xc2\xb1"}};
    FOR_MS(60)
        for (size_t i = 0; i < sizeof sets / sizeof *sets; i++) {
            iconv_t converter = iconv_open("UTF-8", sets[i].name);
            char text[8] = "", *in = (char[]){"\xb1"}, *out = text;
            if (converter == (iconv_t)-1)
                continue;
            iconv(converter, &in, &(size_t){1}, &out, &(size_t){sizeof text});
            iconv_close(converter);
            CHECK(strcmp(text, sets[i].letter) == 0);
        }
}
