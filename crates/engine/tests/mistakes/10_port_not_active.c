/* The port is not active. The mistake is in the settings. */
#include "pair.h"

int main(int argc, char **argv)
{
    prepare(argc, argv);
    connect_qp();
    return converse(64);
}
