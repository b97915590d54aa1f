/* Status 1 and 9. */
#include "pair.h"

int main(int argc, char **argv)
{
    prepare(argc, argv);
    connect_qp();
    sge.length = 3000;
#if SHORT
    return converse(100);
#else
    return converse(3000);
#endif
}
