/* Edges as a file lists them, and the undirected graph that they make. */
#pragma once

#include "readers/list.h"
#include "readers/readers.h"

/* Adds to a list of tvbo_edge. Refuses a weight that is negative or not finite. */
tvbo_status tvbo_list_edge(tvbo_list *listed, tvbo_edge edge, tvbo_error *err);

/* Sets the graph's edges. A pair's weight is the mean of all that are listed for it, in either
 * direction. Self-loops and pairs of weight 0 are dropped. Overwrites the list. */
tvbo_status tvbo_join_edges(tvbo_arena *arena, tvbo_list *listed, tvbo_graph *graph,
                            tvbo_remarks *remarks, tvbo_error *err);
