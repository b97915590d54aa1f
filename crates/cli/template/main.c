/* Both hosts run this. It connects them, and judges the result. */
#include "note.h"

#define TEXT "meet at noon"

enum { CLIENT, SERVER };

char note[32];
static struct pair end;

int main(void)
{
    pair_open(&end, .peer = !lab_host(), .memory = note, .size = sizeof note);
    pair_connect(&end);
    if (lab_host() == CLIENT)
        strcpy(note, TEXT);
    lab_begin();

    if (lab_host() == CLIENT) {
        deliver(&end);
    } else {
        pair_meet(&end);
        lab_require(strcmp(note, TEXT) == 0,
            "the server is told that the note is there, and reads \"%s\"", note);
        lab_done();
    }
    pair_close(&end);
    return 0;
}
