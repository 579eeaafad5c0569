/* Compares a secret with an all-zero guess, and stops at the first byte that differs. */
#include "ctopt.h"

static const uint8_t guess[32];
volatile int sink;

static int equal(const uint8_t *a, const uint8_t *b, size_t length) {
    for (size_t i = 0; i < length; i++)
        if (a[i] != b[i]) return 0;
    return 1;
}

void ctopt_operation(const uint8_t *secret, size_t length) {
    sink = length == sizeof guess ? equal(secret, guess, length) : 0;
}
