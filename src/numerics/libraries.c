#include "numerics/libraries.h"

#include <cblas.h>
#include <gsl/gsl_errno.h>
#include <gsl/gsl_version.h>

void tvbo_numerics_start(void)
{
    openblas_set_num_threads(1);
    gsl_set_error_handler_off();
}

const char *tvbo_blas_version(void)
{
    return openblas_get_config();
}

const char *tvbo_blas_kernel(void)
{
    return openblas_get_corename();
}

const char *tvbo_gsl_version(void)
{
    return gsl_version;
}
