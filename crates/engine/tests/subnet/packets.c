/* Two limited members of one partition. The second sends MADs of each kind, and then one to the first. */
#include "mads.h"

int main(int argc, char **argv)
{
    open_port();
    if (!strcmp(argv[1], "host01"))
        return sleep(5);
    if (!strcmp(argv[1], "host04"))
        return sleep(2), field(ask(agent, directed(PORT_INFO, 1, "")), 110, 2) != 1;

    for (int attribute = DESCRIPTION; attribute <= 0x12; attribute++)
        ask(agent, directed(attribute, 1, "1"));
    ask(agent, directed(0x19, 1, "1"));
    ask(agent, directed(PKEYS, 1, "14"));
    ask(umad_register(port, LID_ROUTED, 1, 0, NULL), request(LID_ROUTED, PORT_INFO, 1, 4));

    void *query = request(SA, PATH, 1, 1);
    put(query, 48, 8, 0x30), put(query, 96, 2, 2), put(query, 98, 2, 5);
    ask(umad_register(port, SA, 2, 0, NULL), query);

    void *greeting = request(VENDOR, 1, 1, 4);
    umad_set_pkey(greeting, 1);
    return umad_status(ask(umad_register(port, VENDOR, 1, 0, NULL), greeting)) != ETIMEDOUT;
}
