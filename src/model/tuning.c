#include "model/tuning.h"

struct mt_tuning mt_tuning = {
#define TUNE(name, value) .name = (value),
#include "model/tuning.def"
};
