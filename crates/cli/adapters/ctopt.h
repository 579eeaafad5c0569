/* An adapter for ctopt. Include it first, and define ctopt_operation:
 *
 *     #include "ctopt.h"
 *     volatile uint8_t sink;  // A result that goes nowhere is optimised away.
 *     void ctopt_operation(const uint8_t *secret, size_t length) { sink = yours(secret, length); }
 *
 * Build with -g and the options that you deploy with, then run: ctopt check [--taint] -- ./a.out */
#ifndef _POSIX_C_SOURCE
#define _POSIX_C_SOURCE 200809L
#endif
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#if __has_include(<valgrind/memcheck.h>)
#include <valgrind/memcheck.h>
#define ctopt_secret(p, n) (VALGRIND_MAKE_MEM_UNDEFINED(p, n), VALGRIND_PRINTF("ctopt: marked a secret\n"))
#define ctopt_public(p, n) VALGRIND_MAKE_MEM_DEFINED(p, n) /* For what you reveal on purpose. */
#else
#define ctopt_secret(p, n) ((void)0)
#define ctopt_public(p, n) ((void)0)
#endif

void ctopt_operation(const uint8_t *secret, size_t length);

static int64_t ctopt_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

/* With no branch: one would train the predictor on the secret, just before the clock starts. */
static int ctopt_digit(char hex) { return (hex & 15) + 9 * (hex >> 6); }

int main(void) {
    static char line[2 * 65536 + 2];
    static uint8_t secret[65536];
    /* The compiler can't see through this pointer, so it moves no work past the clock. */
    void (*volatile operation)(const uint8_t *, size_t) = ctopt_operation;
    while (fgets(line, sizeof line, stdin)) {
        if (strchr(line, ' ')) return fputs("ctopt.h takes only --inputs bytes\n", stderr), 2;
        size_t length = strlen(line) / 2;
        for (size_t i = 0; i < length; i++)
            secret[i] = (uint8_t)(ctopt_digit(line[2 * i]) << 4 | ctopt_digit(line[2 * i + 1]));
        ctopt_secret(secret, length);
        int64_t start = ctopt_now();
        operation(secret, length);
        printf("%lld\n", (long long)(ctopt_now() - start));
        fflush(stdout);
    }
    return 0;
}
