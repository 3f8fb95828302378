#include "base/version.h"

const char tvbo_source_hash[] = TVBO_SOURCE_HASH;
