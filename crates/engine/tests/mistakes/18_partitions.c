/* Silence across partitions. Both hosts are limited members of the one at index 0. */
#include "pair.h"

int main(int argc, char **argv)
{
    prepare(argc, argv);
    attr.pkey_index = 1;
#if BOTH_LIMITED
    attr.pkey_index = 0;
#elif WRONG_INDEX
    attr.pkey_index = is_server;
    attr.timeout = 0;
#endif
    connect_qp();
    return converse(64);
}
