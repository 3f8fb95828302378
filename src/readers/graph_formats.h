/* Each format gives the graph its vertices, and lists the edges as the file has them. */
#pragma once

#include "readers/edges.h"

typedef struct tvbo_graph_reading {
    tvbo_arena *arena, *scratch;
    tvbo_file file;
    const char *weight_column;
    tvbo_graph *graph;
    tvbo_list listed; /* of tvbo_edge */
    tvbo_remarks *remarks;
} tvbo_graph_reading;

bool tvbo_is_matrix_market(tvbo_file file);
tvbo_status tvbo_read_matrix_market(tvbo_graph_reading *reading, tvbo_error *err);

tvbo_status tvbo_read_edge_list(tvbo_graph_reading *reading, tvbo_error *err);
