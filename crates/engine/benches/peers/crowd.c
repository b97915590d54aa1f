/* The IPoIB lesson's scenario "two-fills" with PEERS peers, each with a worker of its own. ipoib.pml is the same. */
#include <stdio.h>
#include <lab/harness.h>
#include "ipoib.h"

#define BYTES 5000

static const char *const peers[] = {"peer1", "peer2", "peer3", "peer4", "peer5", "peer6", "peer7"};

int main(void)
{
    struct lab_ipoib driver = {
        set_up, fill_ring, handle_packet,
        .workers = PEERS,
        .napi_cpu = lab_input("napi") ? PEERS : 0,
        .audits_posts = true,
    };
    lab_ipoib_up(&driver);
    for (int i = 0; i < PEERS; i++) {
        lab_ipoib_resolve(peers[i]);
        lab_settle();
    }
    lab_begin();
    for (int i = 0; i < PEERS; i++)
        lab_ipoib_send(peers[i], 1, BYTES);
    lab_settle();
    for (int i = 0; i < PEERS; i++) {
        lab_ipoib_send(peers[i], RING_SIZE, BYTES);
        lab_settle();
    }
    for (int i = 0; i < PEERS; i++)
        lab_require(!lab_ipoib_missing(peers[i]), "a packet from %s is missing", peers[i]);
    lab_done();
    return 0;
}
