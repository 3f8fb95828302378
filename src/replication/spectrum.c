#include "replication/spectrum.h"

#include "spectra/prediction.h"

static tvbo_design design_of(const tvbo_simulation *simulation, const int32_t *choice)
{
    return (tvbo_design){.space = simulation->space,
                         .time = simulation->cell->time,
                         .delta = simulation->cell->delta,
                         .n = simulation->cell->n,
                         .choice = choice};
}

static void put(const tvbo_rows *rows, tvbo_field_id field, size_t row, double value)
{
    *(double *)tvbo_row(rows, field, row) = value;
}

tvbo_status tvbo_measure_time_spectrum(const tvbo_simulation *simulation, const tvbo_solver *solver,
                                       const tvbo_rows *rows, tvbo_error *err)
{
    const tvbo_design design = design_of(simulation, NULL);
    double *exact = tvbo_row(rows, TVBO_TIME_EIGENVALUES, 0),
           *density = tvbo_row(rows, TVBO_TIME_DENSITY, 0);
    double *plain = tvbo_row(rows, TVBO_TIME_PREDICTION, 0),
           *folded = tvbo_row(rows, TVBO_FOLDED_PREDICTION, 0);
    TVBO_TRY(tvbo_eigenvalues(&design, TVBO_K_TIME, &simulation->plan->routes[TVBO_K_TIME], solver,
                              exact, err));
    if (density)
        tvbo_sample_density(&design, density);
    if (plain) {
        TVBO_TRY(tvbo_predict_plain(&design, plain, err));
        put(rows, TVBO_TIME_PREDICTION_ERROR, 0, tvbo_relative_error(design.n, plain, exact));
    }
    TVBO_TRY(tvbo_predict_folded(&design, folded, err));
    put(rows, TVBO_FOLDED_PREDICTION_ERROR, 0, tvbo_relative_error(design.n, folded, exact));
    return TVBO_OK;
}

tvbo_status tvbo_measure_spectrum(const tvbo_simulation *simulation, const tvbo_solver *solver,
                                  const tvbo_spectrum_input *input, const tvbo_rows *rows,
                                  size_t row, tvbo_error *err)
{
    const tvbo_design design = design_of(simulation, input->choice);
    const tvbo_route *routes = simulation->plan->routes;
    double *exact = tvbo_row(rows, TVBO_EIGENVALUES, row),
           *in_space = tvbo_row(rows, TVBO_SPACE_EIGENVALUES, row);
    double *products = tvbo_row(rows, TVBO_PRODUCTS, row);
    TVBO_TRY(tvbo_eigenvalues(&design, TVBO_K, &routes[TVBO_K], solver, exact, err));
    TVBO_TRY(tvbo_eigenvalues(&design, TVBO_K_SPACE, &routes[TVBO_K_SPACE], solver, in_space, err));
    TVBO_TRY(tvbo_predict_products(design.n, in_space, input->time_eigenvalues, products,
                                   tvbo_row(rows, TVBO_PRODUCT_SPACE_RANK, row),
                                   tvbo_row(rows, TVBO_PRODUCT_TIME_RANK, row), err));
    const double noise = tvbo_true_noise(simulation->cell);
    const double information = tvbo_spectral_information(design.n, products, noise);
    const double gained = tvbo_has_true_posterior(simulation->cell)
                              ? input->information
                              : tvbo_spectral_information(design.n, exact, noise);
    put(rows, TVBO_PRODUCT_ERROR, row, tvbo_relative_error(design.n, products, exact));
    put(rows, TVBO_SPECTRAL_INFORMATION, row, information);
    put(rows, TVBO_SPECTRAL_INFORMATION_ERROR, row, information / gained - 1);
    return TVBO_OK;
}
