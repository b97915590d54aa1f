extern char *optarg;
extern int optind, opterr, optopt;
