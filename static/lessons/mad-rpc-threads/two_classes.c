/* Another agent of the port has chosen its own TID, with the lower half that question 0 will have. */
#include "judge.h"

#define SWITCH_LID 255

const struct question questions[MOST_QUESTIONS] = {{NODE_INFO, SWITCH}};

int main(void)
{
    struct port port;
    struct packet request = {.mad = {1, LID_ROUTED_SMP, 1, GET, [17] = SWITCH_INFO}};

    port_open(&port);
    struct port other = {port.fd, umad_register(port.fd, LID_ROUTED_SMP, 1, 0, NULL)};
    request.words[1] = htobe64(0x1001);
    umad_set_addr(&request, SWITCH_LID, 0, 0, 0);
    start_clock();
    lab_begin();
    mad_send_via(&other, &request); /* Nobody comes back for its reply. */
    discover(&port, 1);
    require_reported(1);
    lab_done();
    return 0;
}
