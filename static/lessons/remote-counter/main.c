/* Each client takes one ticket. The server only lends its memory. */
#include "ticket.h"

enum { SERVER };

int main(void)
{
    struct counter counter = set_up();

    lab_begin();
    if (lab_host() == SERVER)
        judge();
    else
        report(take_ticket(&counter));
    return 0;
}
