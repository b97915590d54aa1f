#include <stdio.h>
#include <stdlib.h>

enum { LIMIT = 2000000, ROUNDS = 5 };

int main(void)
{
    char *composite = malloc(LIMIT);
    int primes = 0;

    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < LIMIT; i++)
            composite[i] = 0;
        for (int i = 2; i < LIMIT; i++) {
            if (composite[i])
                continue;
            primes++;
            for (int j = 2 * i; j < LIMIT; j += i)
                composite[j] = 1;
        }
    }
    printf("%d\n", primes);
    free(composite);
}
