/* The client sends three messages, and then tells the server over
 * TCP how that went. The server compares it with what arrived. */
#include "sender.h"

enum { CLIENT, SERVER };

static struct pair end;
enum ibv_qp_type type = IBV_QPT_RC;
int length = 8;

static void run_client(void)
{
    enum ibv_wc_status status = send_all(&end);
    tell_status(&end, status);
}

static void run_server(void)
{
    enum ibv_wc_status status;

    pair_hear(&end, &status, sizeof status);
    int arrived = read_messages(&end);
    if (status != IBV_WC_SUCCESS)
        lab_fail("a SEND fails with \"%s\", and the server has %d of "
            "the 3 messages", ibv_wc_status_str(status), arrived);
    lab_require(arrived == MESSAGES, "the client reports success, "
        "and the server has %d of the 3 messages", arrived);
    lab_done();
}

int main(void)
{
#ifdef UNRELIABLE
    type = lab_input("transport");
    length = lab_input("length");
#endif
    set_up(&end, type, length);
    lab_begin();
    if (lab_host() == CLIENT)
        run_client();
    else
        run_server();
    pair_close(&end);
    return 0;
}
