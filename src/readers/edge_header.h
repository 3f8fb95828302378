/* Tells an edge list's header from its first edge. */
#pragma once

#include "readers/graph_formats.h"
#include "readers/rows.h"

#define TVBO_WEIGHT_NAMES "weight weights"

typedef struct tvbo_edge_header {
    tvbo_row names;   /* empty if the file has no header */
    bool indexed;     /* the first column names the rows */
    bool commented;   /* the names stand in a comment */
    bool maybe_prose; /* and they are plain words, none of them known */
    size_t from, to;  /* the columns of an edge's ends */
} tvbo_edge_header;

/* Moves `rows` from the first row to the first that is no header. */
tvbo_status tvbo_find_edge_header(const tvbo_graph_reading *reading, tvbo_rows *rows,
                                  tvbo_edge_header *header, tvbo_error *err);
