#include "cli/options.h"

#include <getopt.h>

const char tvbo_help[] =
    "Usage: [mpirun -np N] tvbo_mc [OPTION]... JOB.cfg\n"
    "Run a Monte Carlo regret study of time-varying Bayesian optimization.\n"
    "\n"
    "  -o, --output FILE      the result file; by default [study] output, else JOB.h5\n"
    "                         in the working directory\n"
    "      --set KEY=VALUE    override a key, as in study.n=500 or time.NAME.lengthscale=2\n"
    "      --overwrite        discard an existing result file\n"
    "      --quiet            print no progress\n"
    "      --help, --version\n"
    "\n"
    "Progress and messages go to standard error, the summary table to standard output.\n"
    "Exit status: 0 complete, 1 a failure while running, 2 bad usage or a bad job.\n";

enum { SET = 256, OVERWRITE, QUIET, VERSION };

static const struct option options[] = {{"output", required_argument, NULL, 'o'},
                                        {"set", required_argument, NULL, SET},
                                        {"overwrite", no_argument, NULL, OVERWRITE},
                                        {"quiet", no_argument, NULL, QUIET},
                                        {"help", no_argument, NULL, 'h'},
                                        {"version", no_argument, NULL, VERSION},
                                        {NULL, 0, NULL, 0}};

tvbo_status tvbo_parse_options(tvbo_arena *arena, int argc, char **argv, tvbo_action *action,
                               tvbo_request *request, tvbo_error *err)
{
    *action = TVBO_RUN;
    *request = (tvbo_request){.overrides = TVBO_NEW(arena, const char *, (size_t)argc),
                              .table = stdout,
                              .messages = stderr,
                              .progress = stderr};
    TVBO_TRY(tvbo_arena_check(arena, err));
    for (int option; (option = getopt_long(argc, argv, ":o:h", options, NULL)) != -1;) {
        switch (option) {
        case 'o':
            request->output = optarg;
            break;
        case SET:
            request->overrides[request->override_count++] = optarg;
            break;
        case OVERWRITE:
            request->overwrite = true;
            break;
        case QUIET:
            request->progress = NULL;
            break;
        case 'h':
        case VERSION:
            *action = option == VERSION ? TVBO_SHOW_VERSION : TVBO_SHOW_HELP;
            return TVBO_OK;
        case ':':
            return tvbo_refuse(err, "", "%s needs a value; see --help", argv[optind - 1]);
        default:
            if (optopt > 0 && optopt < SET && optopt != 'h')
                return tvbo_refuse(err, "", "unknown option -%c; see --help", optopt);
            return tvbo_refuse(err, "", "unknown option %s; see --help", argv[optind - 1]);
        }
    }
    if (argc - optind != 1)
        return tvbo_refuse(err, "", "expected one job file, not %d; see --help", argc - optind);
    request->job_path = argv[optind];
    return TVBO_OK;
}
