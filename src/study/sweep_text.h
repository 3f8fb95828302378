/* A summary row's `sweep` lists its swept keys as KEY=VALUE, with blanks between. */
#pragma once

#include "study/columns.h"

/* Cuts the next KEY=VALUE off a row's `sweep`. */
bool tvbo_next_swept(const char **rest, char key[TVBO_FIELD_BYTES], char value[TVBO_FIELD_BYTES]);

/* Gives a key's value in a row's `sweep`, which is empty if the key is absent. */
const char *tvbo_swept_value(const char *rest, const char *wanted, char value[TVBO_FIELD_BYTES]);
