/* HDF5 keeps text in heaps that have no checksum, and spins or crashes on a damaged one. So a child
 * process reads a file's text before this one does, under a limit on processor time, and compares
 * it with the file's own checksums. */
#pragma once

#include "base/timing.h"

/* The frame of a file is all but its header and the rows of its cells: the cells' attributes,
 * scales and other fixed datasets, and the summary. Its job can always make it again. */
typedef enum tvbo_soundness { TVBO_UNSOUND, TVBO_SOUND_HEADER, TVBO_SOUND_FRAME } tvbo_soundness;

/* Finds how much of a file is sound, looking no further than is `wanted`. A file that is no result
 * of a known format counts as sound, and is left for the caller to refuse. */
tvbo_status tvbo_inspect(const char *path, tvbo_soundness wanted, tvbo_poll poll,
                         tvbo_soundness *found, tvbo_error *err);

/* This is the child's side, which main calls first. It returns unless the arguments are a
 * child's. */
void tvbo_inspect_if_asked(int argc, char **argv);
