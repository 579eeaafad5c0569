/* Compares a secret with an all-zero guess, and reads every byte whatever they hold. */
#include "ctopt.h"

static const uint8_t guess[32];
volatile int sink;

static int equal(const uint8_t *a, const uint8_t *b, size_t length) {
    unsigned differences = 0;
    for (size_t i = 0; i < length; i++) differences |= a[i] ^ b[i];
    return ((differences - 1) >> 8) & 1;
}

void ctopt_operation(const uint8_t *secret, size_t length) {
    sink = length == sizeof guess ? equal(secret, guess, length) : 0;
}
