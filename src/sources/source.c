#include "sources/source.h"

enum mt_source mt_source_in_use(void)
{
#ifdef HAVE_ZYDIS
    return mt_settings.source == MT_SOURCE_NONE ? MT_SOURCE_NONE : MT_SOURCE_SOFT;
#else
    return MT_SOURCE_NONE;
#endif
}

const struct mt_transport *mt_source_transport(void)
{
    return NULL;
}
