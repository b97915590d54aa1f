/* The QP attributes that each kind of conn_param leaves on both sides (depths are powers of two). */
#include "rig_stages.h"

int main(int argc, char **argv)
{
    ip = local_ip(argc, argv);
    trial("given: client 2, 4, 5, 6; server 4, 2, 3, 2", PARAM(2, 4, 5, 6), PARAM(4, 2, 3, 2));
    trial("the server grants less", PARAM(4, 4, 5, 6), PARAM(2, 1, 3, 2));
    trial("both zeroed", PARAM(0, 0, 0, 0), PARAM(0, 0, 0, 0));
    trial("only the client may read", PARAM(0, 2, 7, 7), PARAM(2, 0, 7, 7));
    trial("only the server may read", PARAM(2, 0, 7, 7), PARAM(0, 2, 7, 7));
    trial("the server is zeroed", PARAM(2, 4, 5, 6), PARAM(0, 0, 0, 0));
    trial("the server passes NULL", PARAM(2, 4, 5, 6), NULL);
    trial("both pass NULL", NULL, NULL);
    trial("retry counts above 7", PARAM(1, 1, 9, 10), PARAM(1, 1, 11, 12));
    return 0;
}
