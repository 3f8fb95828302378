/* What each column of an edge list means. */
#pragma once

#include "readers/edge_header.h"

typedef enum tvbo_weighting { TVBO_UNWEIGHTED, TVBO_BY_COLUMN, TVBO_BY_ATTRIBUTE } tvbo_weighting;

typedef struct tvbo_edge_columns {
    tvbo_edge_header header;
    size_t width;
    tvbo_weighting weighting;
    size_t weight; /* the column of the weights or the attributes */
} tvbo_edge_columns;

/* Moves `rows` from the first row to the first that is no header. */
tvbo_status tvbo_find_edge_columns(const tvbo_graph_reading *reading, tvbo_rows *rows,
                                   tvbo_edge_columns *columns, tvbo_error *err);
