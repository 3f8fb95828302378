#include "study/tasks.h"

tvbo_rows tvbo_rows_of(const tvbo_message *message, const tvbo_layout *layout)
{
    return (tvbo_rows){.layout = layout,
                       .scope = (tvbo_scope)message->kind,
                       .count = message->rows.count,
                       .buffer = message->payload};
}

tvbo_list tvbo_curves_in(const tvbo_message *result, const tvbo_layout *layout)
{
    tvbo_list curves = tvbo_curves_create(NULL, layout->extent[TVBO_AXIS_STEP]);
    curves.items = result->attachments[TVBO_CURVES].data;
    curves.count = curves.capacity = result->attachments[TVBO_CURVES].bytes / curves.item_size;
    return curves;
}

void tvbo_attach_curves(tvbo_message *result, const tvbo_list *curves)
{
    result->attachments[TVBO_CURVES] =
        (tvbo_attachment){.bytes = curves->count * curves->item_size, .data = curves->items};
}

size_t tvbo_spectrum_inputs_bytes(const tvbo_cell *cell, size_t count)
{
    return (cell->pace.most_steps + count) * sizeof(double) +
           count * (cell->clock.ticks * sizeof(int32_t) + sizeof(int8_t));
}

tvbo_spectrum_inputs tvbo_spectrum_inputs_of(const tvbo_message *task, const tvbo_cell *cell)
{
    const size_t n = cell->pace.most_steps;
    double *reals = (double *)task->payload + task->input_start / sizeof(double);
    int32_t *choices = (int32_t *)(reals + n + task->rows.count);
    return (tvbo_spectrum_inputs){reals, reals + n, choices,
                                  (int8_t *)(choices + task->rows.count * cell->clock.ticks)};
}
